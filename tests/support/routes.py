"""The server's route table, read from its source, so that a test can walk every route."""
import dataclasses
import re

from .paths import ROOT

_ROW = re.compile(r'\{\s*"([A-Z]+)",\s*"(/[^"]*)",\s*NEED_(\w+),(.*?)\},\n', re.DOTALL)


@dataclasses.dataclass(frozen=True)
class Route:
    method: str
    path: str
    need: str
    parameters: frozenset[str]
    takes_filter: bool

    def url(self, **parts):
        """The path with its parts filled in."""
        usual = {"id": "1", "cluster": "prod", "namespace": "shop", "name": "x", "group": "apps",
                 "version": "v1"}
        return self.path.format(**(usual | parts))

    def __str__(self):
        return f"{self.method} {self.path}"


def routes():
    source = (ROOT / "api/routes/routes.c").read_text()
    found = [Route(method, path, need.lower(),
                   frozenset(re.findall(r'"(\w+)"',
                                        rest.replace("PAGING", '"limit" "cursor" "format"'))),
                   bool(re.search(r"\),\s*true", rest)))
             for method, path, need, rest in _ROW.findall(source)]
    assert len(found) == source.count("NEED_"), "a row of the table was not understood"
    return found
