"""Reads Prometheus' text format."""
import re

_SAMPLE = re.compile(r"([a-zA-Z_:][\w:]*)(?:\{(.*)\})? (\S+)")
_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def _unescape(value):
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], value)


class Metrics:
    """One scrape. samples holds (name, labels, value) for each line."""

    def __init__(self, text):
        self.text, self.samples = text, []
        for line in text.split("\n"):
            if line and not line.startswith("#"):
                match = _SAMPLE.fullmatch(line)
                assert match, f"not a sample: {line!r}"
                labels = {key: _unescape(value) for key, value in _LABEL.findall(match[2] or "")}
                self.samples.append((match[1], labels, float(match[3])))

    def select(self, metric, **labels):
        """The (labels, value) of each sample that has at least these labels."""
        return [(own, value) for name, own, value in self.samples
                if name == metric and labels.items() <= own.items()]

    def value(self, metric, **labels):
        """The sum of the matching samples, or None when there is none."""
        values = [value for _, value in self.select(metric, **labels)]
        return sum(values) if values else None
