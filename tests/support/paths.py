"""Where the things under test are."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TIDEMARK_BIN") or ROOT / "build" / "tidemark").resolve()
FIXTURES = ROOT / "tests" / "fixtures"
# Optional dumps of real clusters. Tests that read them carry the needs_dumps marker.
DUMPS = ROOT.parent / "shared" / "dumps"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tidemark"
