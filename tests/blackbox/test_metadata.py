"""Workloads and labels, learned from the real controllers' objects."""
from support import event, wait_until
from support.scripted import Scripted
from support.watching import await_total


def pod(namespace, name, **labels):
    return {"apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": name, "namespace": namespace, "labels": labels},
            "spec": {"containers": [{"name": "main", "image": "none"}]}}


def about(body, **fields):
    metadata = body["metadata"]
    return event(namespace=metadata["namespace"], kind=body["kind"], object_name=metadata["name"],
                 object_uid=metadata["uid"], **fields)


def workloads(server, **filters):
    return [series["workload"] and tuple(series["workload"][key] for key in
                                         ("kind", "name", "inferred"))
            for series in server.series(**filters)]


def test_pods_are_traced_to_their_workloads_and_that_outlives_them(busy_cluster, busy_namespace,
                                                                   serve):
    def kubectl(*arguments):
        busy_cluster.kubectl("-n", busy_namespace, *arguments)

    server = serve("--namespace", busy_namespace, kubeconfig=busy_cluster.kubeconfig)
    kubectl("label", "namespace", busy_namespace, "team=payments", "app=overridden")
    kubectl("create", "deployment", "cart", "--image=none", "--replicas=2")
    kubectl("create", "cronjob", "report", "--image=none", "--schedule=0 0 1 1 *")
    kubectl("create", "job", "by-hand", "--from=cronjob/report")
    expected = [("CronJob", "report", False)] + [("Deployment", "cart", False)] * 2
    pods = dict(kind="Pod", reason="FailedScheduling")
    wait_until(lambda: sorted(filter(None, workloads(server, **pods))) == expected)
    wait_until(lambda: len(server.series(label="team=payments,app=cart", **pods)) == 2)
    wait_until(lambda: set(workloads(server, kind="ReplicaSet")) == {("Deployment", "cart", False)})

    kubectl("delete", "deployment", "cart")
    wait_until(lambda: len(busy_cluster.get(
        f"/api/v1/namespaces/{busy_namespace}/pods")["items"]) == 1)
    server.restart().sync("busy")
    busy_cluster.create(event(namespace=busy_namespace, object_name="unseen"))
    wait_until(lambda: server.series(name="unseen", label="team=payments"))
    assert sorted(workloads(server, **pods)) == expected
    assert len(server.series(label="app=cart", **pods)) == 2


def test_labels_follow_changes_but_not_another_uid(cluster, namespace, serve):
    server = serve("--namespace", namespace, kubeconfig=cluster.kubeconfig)
    body = cluster.create(pod(namespace, "solo-7d9c8b6f5d-x2x4z", tier="web"))
    cluster.create(about(body))
    cluster.create(about(body, reason="Earlier") | {"involvedObject": about(body)["involvedObject"]
                                                    | {"uid": "of-an-earlier-pod"}})
    server.sync("plain")
    wait_until(lambda: server.series(label="tier=web"))
    assert workloads(server, reason="BackOff") == [None], "it has no owner, whatever its name says"
    cluster.patch(body, metadata={"labels": {"tier": "api"}})
    wait_until(lambda: server.series(label="tier=api"))
    assert [series["reason"] for series in server.series(label="tier")] == ["BackOff"]
    assert workloads(server, reason="Earlier") == [("Deployment", "solo", True)]


def test_other_kinds_are_discovered_and_a_selector_narrows(cluster, namespace, serve):
    server = serve("--namespace", namespace, "--metadata-selector", "tier in (web)",
                   kubeconfig=cluster.kubeconfig)
    for tier in ("api", "web"):
        metadata = pod(namespace, tier, tier=tier)["metadata"]
        account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}
        cluster.create(about(cluster.create(account)))
    wait_until(lambda: server.series(label="tier=web"))
    assert len(server.series(label="tier")) == 1


def test_only_what_events_need_is_watched_and_never_secrets(tmp_path, serve):
    with Scripted(tmp_path, ["on", "off"]) as api:
        servers = [serve("--context", "on", "--metadata-namespace", "default",
                         kubeconfig=api.kubeconfig),
                   serve("--context", "off", "--no-metadata", kubeconfig=api.kubeconfig)]
        assert api.clusters["on"].seen("other") == []
        for server, upstream in zip(servers, api.clusters.values()):
            for kind in ("Secret", "ConfigMap", "Pod", "Pod"):
                upstream.put(event(kind=kind))
            upstream.put(event(kind="Job", namespace="elsewhere"))
            upstream.put(event(involvedObject={"kind": "X", "name": "x", "apiVersion": "../v1"}))
            await_total(server, 6)
        wait_until(lambda: servers[0].log.count("going without the owners") == 2)
        asked = api.clusters["on"].seen("other")
        assert sorted(request.path for request in asked) == [
            "/api/v1/namespaces", "/api/v1/namespaces/default/pods"]
        assert all("as=PartialObjectMetadataList" in request.headers["Accept"] for request in asked)
        assert api.clusters["off"].seen("other") == []
