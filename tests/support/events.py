"""Builds Events as producers write them. Times are Unix seconds, or text that is passed as is."""
import datetime
import time
import uuid


def timestamp(when=None, micro=False):
    """RFC 3339 for a Unix time (default: now); micro gives the six digits that eventTime needs."""
    if isinstance(when, str):
        return when
    moment = datetime.datetime.fromtimestamp(time.time() if when is None else when,
                                             datetime.timezone.utc)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ" if micro else "%Y-%m-%dT%H:%M:%SZ")


def parse_time(text):
    """Unix seconds for RFC 3339."""
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def event(name=None, *, namespace="default", kind="Pod", object_name="web-0", type="Warning",
          reason="BackOff", message="Back-off restarting failed container", count=1, first=None,
          last=None, source="kubelet", host="node-1", uid=None, object_uid=None, **fields):
    """A core/v1 Event. The name is unique unless given; fields replace top-level ones.

    With neither first nor last, both are now; with one, the other is the same.
    """
    last = next(when for when in (last, first, time.time()) if when is not None)
    involved = {"apiVersion": "v1", "kind": kind, "name": object_name,
                "uid": object_uid or str(uuid.uuid5(uuid.NAMESPACE_URL,
                                                    f"{kind}/{namespace}/{object_name}"))}
    if kind != "Node":
        involved["namespace"] = namespace
    metadata = {"name": name or f"{object_name}.{uuid.uuid4().hex[:16]}", "namespace": namespace}
    return {
        "apiVersion": "v1", "kind": "Event", "metadata": metadata | ({"uid": uid} if uid else {}),
        "involvedObject": involved, "type": type, "reason": reason, "message": message,
        "count": count, "firstTimestamp": timestamp(last if first is None else first),
        "lastTimestamp": timestamp(last), "source": {"component": source, "host": host},
    } | fields


def new_style_event(name=None, *, count=1, first=None, last=None, source="default-scheduler",
                    action="Scheduling", **rest):
    """An events.k8s.io/v1 Event, with `series` once count is over 1. Takes what event() takes."""
    last = next(when for when in (last, first, time.time()) if when is not None)
    body = event(name, **rest)
    for old in ("count", "firstTimestamp", "lastTimestamp", "source"):
        del body[old]
    body = {"reportingController": source, "reportingInstance": f"{source}-0", "action": action,
            "eventTime": timestamp(last if first is None else first, micro=True)} | body
    body.update(apiVersion="events.k8s.io/v1", regarding=body.pop("involvedObject"),
                note=body.pop("message"))
    if count > 1:
        body["series"] = {"count": count, "lastObservedTime": timestamp(last, micro=True)}
    return body


def event_list(events):
    """What `kubectl get events -o json` prints."""
    return {"apiVersion": "v1", "kind": "List", "metadata": {}, "items": list(events)}
