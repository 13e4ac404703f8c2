#!/usr/bin/python3
"""Writes a synthetic fleet's watch frames, shaped like kube-apiserver's (about 1 KB each).

    tests/support/fleetgen.py DIR --frames 1000000 --clusters 10   # DIR/NAME.jsonl, DIR/truth.json
    tests/support/fleetgen.py - --frames 1000000                   # one cluster, to standard output

The mix: pods that start and stop (Events seen once), crash loops and failing probes (a rising
count), and unschedulable pods (events.k8s.io series). Each frame is ADDED or MODIFIED, so each is
real work; each Event is a series of its own, so merging, relists and DELETED frames are not
exercised. The same seed and --end give the same bytes.
"""
import argparse
import collections
import heapq
import itertools
import json
import random
import sys
import time
from pathlib import Path

SUFFIX = "bcdfghjklmnpqrstvwxz2456789"
APPS = "checkout cart search ledger gateway mailer indexer auth billing ranker media quota".split()
MANAGED = ('"managedFields":[{"manager":"%s","operation":"Update","apiVersion":"v1","time":"%s",'
           '"fieldsType":"FieldsV1","fieldsV1":{"f:count":{},"f:firstTimestamp":{},'
           '"f:involvedObject":{},"f:lastTimestamp":{},"f:message":{},"f:reason":{},'
           '"f:reportingComponent":{},"f:reportingInstance":{},'
           '"f:source":{"f:component":{},"f:host":{}},"f:type":{}}}]')


def stamp(t, micro=False):
    text = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(t))
    return f"{text}.{int(t % 1 * 1e6):06d}Z" if micro else text + "Z"


class Cluster:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.version = 1
        self.by_reason = collections.Counter()
        self.events = 0

    def uid(self):
        h = f"{self.rng.getrandbits(128):032x}"
        return f"{h[:8]}-{h[8:12]}-{h[12:16]}-{h[16:20]}-{h[20:]}"

    def story(self, t):
        """One pod's life, as (time, event, count) rows."""
        rng = self.rng
        team, app = min(int(rng.expovariate(1 / 8)), 39), rng.choice(APPS)
        daily = random.Random(f"{team}{app}{int(t // 86400)}")
        release = "".join(daily.choices("456789bcdf", k=10))
        pod = f"{app}-{release}-{''.join(rng.choices(SUFFIX, k=5))}"
        ns, node, pod_uid = f"team-{team}", f"node-{rng.randrange(200)}", self.uid()
        image = f"registry.example/{ns}/{app}:{release[:7]}"

        def event(kind, reason, message, start, repeats=1, every=0.0, scheduler=False):
            field = "" if scheduler else f',"fieldPath":"spec.containers{{{app}}}"'
            body = (f'"involvedObject":{{"kind":"Pod","namespace":"{ns}","name":"{pod}",'
                    f'"uid":"{pod_uid}","apiVersion":"v1","resourceVersion":"{self.version}"'
                    f'{field}}},"reason":"{reason}","message":{json.dumps(message)},'
                    f'"type":"{kind}"')
            head = (f'"name":"{pod}.{int(start * 1e9) + rng.randrange(1000):x}",'
                    f'"namespace":"{ns}","uid":"{self.uid()}"')
            record = (head, body, start, node, scheduler, reason)
            return [(start + i * every, record, i + 1) for i in range(repeats)]

        fate, rows = rng.random(), []
        if fate < 0.03:
            rows += event("Warning", "FailedScheduling",
                          f"0/200 nodes are available: {rng.randrange(1, 200)} "
                          "Insufficient memory.", t, rng.randrange(2, 6), 1800, True)
            t = rows[-1][0] + 5
        rows += event("Normal", "Scheduled", f"Successfully assigned {ns}/{pod} to {node}", t,
                      scheduler=True)
        if 0.03 <= fate < 0.04:
            return rows + event("Warning", "FailedMount",
                                'MountVolume.SetUp failed for volume "tls" : '
                                f'secret "{app}-tls" not found', t + 1, rng.randrange(5, 60), 120)
        rows += event("Normal", "Pulling", f'Pulling image "{image}"', t + 1)
        rows += event("Normal", "Pulled",
                      f'Successfully pulled image "{image}" in {rng.uniform(.2, 9):.3f}s', t + 4)
        rows += event("Normal", "Created", f"Created container: {app}", t + 5)
        rows += event("Normal", "Started", f"Started container {app}", t + 6)
        if 0.04 <= fate < 0.10:
            rows += event("Warning", "BackOff",
                          f"Back-off restarting failed container {app} in pod "
                          f"{pod}_{ns}({pod_uid})", t + 20, rng.randrange(5, 100), 60)
        elif 0.10 <= fate < 0.25:
            rows += event("Warning", "Unhealthy",
                          f'Readiness probe failed: Get "http://192.0.2.{rng.randrange(255)}'
                          ':8080/healthz": context deadline exceeded',
                          t + 15, rng.randrange(1, 25), 10)
        return rows + event("Normal", "Killing", f"Stopping container {app}",
                            rows[-1][0] + rng.uniform(60, 3600))

    def frame(self, t, record, count):
        head, body, start, node, scheduler, reason = record
        self.version += 1
        self.by_reason[reason] += 1
        self.events += count == 1
        first, last = stamp(start), stamp(t)
        if scheduler:
            series = f'"series":{{"count":{count},"lastObservedTime":"{stamp(t, True)}"}},'
            tail = ('"source":{},"firstTimestamp":null,"lastTimestamp":null,'
                    f'"eventTime":"{stamp(start, True)}",{series if count > 1 else ""}'
                    '"action":"Scheduling","reportingComponent":"default-scheduler",'
                    '"reportingInstance":"default-scheduler-0"')
        else:
            tail = (f'"source":{{"component":"kubelet","host":"{node}"}},'
                    f'"firstTimestamp":"{first}","lastTimestamp":"{last}","count":{count},'
                    f'"eventTime":null,"reportingComponent":"kubelet","reportingInstance":"{node}"')
        managed = MANAGED % ("kube-scheduler" if scheduler else "kubelet", last)
        return (f'{{"type":"{"ADDED" if count == 1 else "MODIFIED"}","object":{{"kind":"Event",'
                f'"apiVersion":"v1","metadata":{{{head},"resourceVersion":"{self.version}",'
                f'"creationTimestamp":"{first}",{managed}}},{body},{tail}}}}}\n')

    def frames(self, total, start, end):
        pending, order, t = [], itertools.count(), start
        for written in range(total):
            due = start + (end - start) * written / total
            while not pending or pending[0][0] > due and t < due:
                t = due
                for when, record, count in self.story(due):
                    heapq.heappush(pending, (when, next(order), record, count))
            when, _, record, count = heapq.heappop(pending)
            yield self.frame(min(when, end),
                             record[:2] + (min(record[2], end),) + record[3:], count)


def generate(folder, frames, clusters=1, days=7, end=None, seed=1):
    """Writes a fleet into folder, and returns what each cluster must count."""
    folder, end, truth = Path(folder), end or int(time.time()), {}
    folder.mkdir(parents=True, exist_ok=True)
    for i in range(clusters):
        name, cluster = f"c{i:03d}", Cluster(seed * 100_000 + i)
        with open(folder / f"{name}.jsonl", "w") as out:
            out.writelines(cluster.frames(frames // clusters, end - days * 86400, end))
        truth[name] = {"occurrences": sum(cluster.by_reason.values()), "events": cluster.events,
                       "by_reason": cluster.by_reason, "resource_version": str(cluster.version)}
    (folder / "truth.json").write_text(json.dumps(truth, indent=1))
    return truth


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--frames", type=int, default=1_000_000, help="shared among the clusters")
    parser.add_argument("--clusters", type=int, default=1)
    parser.add_argument("--days", type=float, default=7)
    parser.add_argument("--end", type=int, default=int(time.time()), help="the latest Unix time")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.folder == "-":
        start = args.end - args.days * 86400
        sys.stdout.writelines(Cluster(args.seed).frames(args.frames, start, args.end))
    else:
        generate(**vars(args))


if __name__ == "__main__":
    main()
