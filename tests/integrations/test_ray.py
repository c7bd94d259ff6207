"""One small Ray, started as `laminer tag --ray` starts it. benchmarks/cluster.py loses a node."""

import ipaddress
import json
import os
import socket
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import psutil
import pyarrow as pa
import pytest
from toy import assert_one_error, assert_same_entities, command, run

import laminer
from laminer import LaminerError
from laminer.integrations.ray import BatchTagger, bulk, local_ray

pytestmark = [pytest.mark.xdist_group("ray"), pytest.mark.slow]
ROWS = [{"id": 1, "text": "it rained"}, {"id": 2, "text": None}, {"id": 3, "text": "Oslo won."}]
# Every Python process of this Ray runs this first. It notes and stops each look-up of another host.
GUARD = """
import os, sys

def guard(event, arguments):
    host = None
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    if host not in (None, "", "localhost", "127.0.0.1", "::1", os.uname().nodename):
        with open(os.path.join(os.path.dirname(__file__), "hosts"), "a") as file:
            print(host, file=file)
        raise OSError("stopped by the test")

sys.addaudithook(guard)
if any(argument.endswith("dashboard.py") for argument in sys.orig_argv):
    open(os.path.join(os.path.dirname(__file__), "dashboard guarded"), "w").close()
"""


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    (folder / "sitecustomize.py").write_text(GUARD)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield folder


@pytest.fixture(scope="module")
def ray(guarded):
    before = psutil.Process().children(recursive=True)
    with local_ray(1) as ray:
        ray.own_processes = set(psutil.Process().children(recursive=True)).difference(before)
        yield ray


def assert_tagged(rows):
    assert [(row["id"], row["text"]) for row in rows] == [(r["id"], r["text"]) for r in ROWS]
    assert (rows[0]["entities"], rows[1]["entities"]) == ([], None)
    [oslo] = rows[2]["entities"]
    assert oslo | {"score": 1} == {"start": 0, "end": 4, "label": "LOC", "text": "Oslo", "score": 1}
    assert [bool(row["laminer_error"]) for row in rows] == [False, True, False]


def test_the_callable_takes_every_batch_format():
    tagger, table = BatchTagger(), pa.Table.from_pylist(ROWS)
    arrays = {name: table[name].to_numpy() for name in table.column_names}
    for batch in (table, pd.DataFrame(ROWS), arrays):
        assert_tagged(pa.table(tagger(batch)).to_pylist())
    assert tagger(table[:0]).schema == tagger(table).schema
    with pytest.raises(LaminerError, match="no column 'text', only id"):
        tagger(table.select(["id"]))


def test_map_batches(ray):
    tagged = ray.data.from_items(ROWS, override_num_blocks=3).map_batches(
        BatchTagger,
        batch_size=1,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=1),
    )
    tagged = tagged.materialize()
    assert len({block["entities"].type for block in ray.get(tagged.to_arrow_refs())}) == 1
    assert_tagged(sorted(tagged.take_all(), key=lambda row: row["id"]))


def test_the_command_is_killed_and_run_again(ray, file, tmp_path, english, until):
    texts = [f"Mara Voss flew to Oslo {n} times. " * 30 for n in range(60)]
    records = ({"id": n, "text": t, "padding": "x" * 50_000} for n, t in enumerate(texts))
    path, out = file("\n".join(map(json.dumps, records)), "in.jsonl"), tmp_path / "out"
    arguments = "tag", path, "-o", out, "--ray-address", ray.get_runtime_context().gcs_address
    with subprocess.Popen(command(*arguments)) as first:
        until(lambda: list(out.glob("part-*")) or first.poll() is not None)
        first.kill()
    done = {shard: shard.stat().st_mtime_ns for shard in out.glob("part-*")}
    assert 0 < len(done) < 6

    again = run(*arguments)
    assert (again.returncode, again.stdout) == (0, "")
    assert again.stderr.splitlines()[-1] == f"Documents in {out}: 60."
    assert {shard: shard.stat().st_mtime_ns for shard in done} == done
    tagged = [d for shard in sorted(out.glob("part-*")) for d in laminer.read(shard)]
    assert [document.id for document in tagged] == list(range(60))
    for document, expected in zip(tagged, english.tag_many(texts), strict=True):
        assert_same_entities(document, expected)


def test_a_shard_that_kills_its_worker_is_named(ray, file, tmp_path, monkeypatch):
    outcome = bulk._outcome

    def dying(shard, job, output):
        from laminer.integrations.ray import worker

        real, worker._tag_lines = worker._tag_lines, lambda *arguments: os._exit(1)
        try:
            return outcome(shard, job, output)
        finally:
            worker._tag_lines = real

    monkeypatch.setattr(bulk, "connected", lambda *arguments: nullcontext())
    path = str(file('{"text": "Oslo"}', "in.jsonl"))
    with monkeypatch.context() as patch:
        patch.setattr(bulk, "_outcome", dying)
        with pytest.raises(LaminerError, match=r"died 4 times on part-000000.*in.jsonl, line 1"):
            bulk.tag_files([path], tmp_path / "out")
    bulk.tag_files([path], tmp_path / "out")
    assert (tmp_path / "out/_SUCCESS").exists()


def test_the_local_ray_keeps_to_loopback_and_asks_no_host(ray, guarded, until):
    processes = [process for process in ray.own_processes if process.is_running()]
    sockets = [c for process in processes for c in process.net_connections("inet")]
    hosts = {end.ip.removeprefix("::ffff:") for c in sockets for end in (c.laddr, c.raddr) if end}
    assert hosts
    assert all(ipaddress.ip_address(host).is_loopback for host in hosts)
    # Ray would ask for the cloud provider just before it logs this.
    log = Path(ray.init(ignore_reinit_error=True).address_info["session_dir"], "logs/dashboard.log")
    until(lambda: "Usage reporting is disabled" in log.read_text())
    assert (guarded / "dashboard guarded").exists()
    assert not (guarded / "hosts").exists()
    assert ray.get(ray.remote(lambda: Path.home()).remote()) == Path.home()


def test_a_ray_that_was_imported_too_early_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", raising=False)
    with pytest.raises(LaminerError, match="already imported"), local_ray():
        pass


def test_a_wrong_address_fails_at_once(file, tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        path = file('{"text": ""}', "in.jsonl")
        result = run("tag", path, "-o", tmp_path / "out", "--ray-address", address)
    assert_one_error(result, f"Cannot join Ray at {address}")
