"""Sanitizer reports. They go to files, so that none depends on who reads a process's output."""
import os
from pathlib import Path

VARIABLES = ("ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS")


class Reports:
    """Every process that is started from now on, with these variables, reports into folder."""

    def __init__(self, folder):
        self._folder, self._taken = Path(folder), {}
        for name in VARIABLES:
            os.environ[name] = f"{os.environ.get(name, '')}:log_path={self._folder}/report"

    def take(self):
        """What was reported since the last call. A process may report again and again."""
        news = b""
        for path in sorted(self._folder.iterdir()):
            content = path.read_bytes()
            news += content[self._taken.get(path, 0):]
            self._taken[path] = len(content)
        return news.decode(errors="replace")
