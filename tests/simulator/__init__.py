"""A simulated fleet behind the Kubernetes list and watch API, for the demo and the page's tests."""
