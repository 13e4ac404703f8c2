"""The PostgreSQL back end beside SQLite: the same answers, copying, and what is refused."""
import os
import subprocess

import pytest

from support import BINARY, ROOT, event, fleetgen, run
from support.answers import answers
from support.postgres import PASSWORD

# Every unit test that opens a store, but for those of the SQLite file.
STORE_TESTS = [path.stem for path in sorted(ROOT.glob("tests/unit/**/test_*.c"))
               if "store/fixture.h" in path.read_text() and path.stem != "test_file"]


@pytest.mark.parametrize("program", STORE_TESTS)
def test_the_stores_own_tests_pass_on_postgresql(postgres, program):
    done = subprocess.run([BINARY.parent / "tests" / program], capture_output=True, text=True,
                          env=os.environ | {"TIDEMARK_TEST_POSTGRES": postgres.new_database()})
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.sqlite_only
def test_a_history_is_copied_there_and_back(serve, postgres, tmp_path):
    truth = fleetgen.generate(tmp_path, 3000, clusters=2, days=2, end=1_700_000_000)
    first = serve()
    for name in truth:
        run("import", "--cluster", name, "--server", first.url, tmp_path / f"{name}.jsonl")
    for count, message in enumerate(["Größe überschritten", "O'Brien: 100% full"], 1):
        first.ingest("c000", event("odd", count=count, message=message, first=1_600_000_000))
    wanted = answers(first)
    occurrences = sum(cluster["occurrences"] for cluster in truth.values()) + 2

    url, back = postgres.new_database(), tmp_path / "back.db"
    assert f"{occurrences} occurrences of 2 clusters" in run(
        "copy", "--from", first.database, "--to", url).stdout
    second = serve(database=url)
    assert answers(second) == wanted
    assert len(second.series(q="GRÖSSE o'brien")) == 1
    refusal = run("copy", "--from", first.database, "--to", url, status=1).stderr
    assert "already holds a history" in refusal and PASSWORD not in refusal

    run("copy", "--from", url, "--to", back)
    run("backup", "--db", url, tmp_path / "backup.db")
    for server in second, serve(database=back), serve(database=tmp_path / "backup.db"):
        assert answers(server) == wanted
        reply = server.ingest("c000", event("odd", count=3, first=1_600_000_000), event())
        assert reply["new"] == 2
        assert server.total() == occurrences + 2


@pytest.mark.parametrize("script, cause", [
    ("CREATE SCHEMA tidemark; CREATE TABLE tidemark.recipes ()", "not Tidemark's"),
    ("CREATE SCHEMA tidemark; CREATE TABLE tidemark.meta AS"
     " SELECT 99 AS schema_version, 1 AS pattern_version", "newer Tidemark"),
])
def test_a_foreign_or_newer_database_is_refused_untouched(postgres, script, cause):
    url = postgres.new_database()
    postgres.sql(url, script)
    refusal = run("serve", "--no-watch", "--listen", "127.0.0.1:0", "--db", url, status=1)
    assert cause in refusal.stderr
    tables = postgres.sql(url, "SELECT count(*) FROM pg_tables WHERE schemaname = 'tidemark'")
    assert tables == ["1"]


@pytest.mark.parametrize("url, status", [
    ("postgresql://tidemark:wrong-hunter2@127.0.0.1:{port}/postgres", 1),
    ("postgresql://tidemark:a@hunter2@127.0.0.1:{port}/postgres", 2),
    ("postgresql://tidemark:a/hunter2@127.0.0.1:{port}/postgres", 2),
    ("postgresql://tidemark:hunter2%zz@127.0.0.1:{port}/postgres", 2),
    ("postgressql://tidemark:hunter2@127.0.0.1:{port}/postgres", 2),
])
def test_the_password_is_in_no_message(postgres, url, status):
    done = run("serve", "--no-watch", "--listen", "127.0.0.1:0", "--db",
               url.format(port=postgres.port), status=status)
    assert done.stderr and "hunter2" not in done.stderr
