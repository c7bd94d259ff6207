"""Loading from the hub with its real client, against a small stand-in on loopback."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest
from huggingface_hub import constants
from toy import assert_same_entities, run

import laminer
from laminer import LaminerError
from laminer.store.folder import ModelFolder

STORED = Path(__file__).parent.parent / "stored"
FILES = {path.name: path.read_bytes() for path in (STORED / "format-1").iterdir()}
OLD, NEW = "a" * 40, "b" * 40


def with_manifest(edit):
    manifest = json.loads(FILES["model.json"])
    edit(manifest)
    return FILES | {"model.json": json.dumps(manifest).encode()}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        hub.requests.append(name)
        commit = hub.refs.get(unquote(revision), revision)
        if repository != "acme/ner":
            return self.answer(404, {"X-Error-Code": "RepoNotFound"})
        if commit not in hub.commits:
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        if name in hub.refused:
            return self.answer(403, {})
        if (content := hub.commits[commit].get(name)) is None:
            return self.answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        headers = {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha1(content).hexdigest()}"'}
        return self.answer(200, headers, content)

    do_GET = do_HEAD

    def answer(self, status, headers, content=b""):
        self.send_response(status)
        for header in (headers | {"Content-Length": len(content)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content if self.command == "GET" else b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    renamed = with_manifest(lambda m: m.update(labels=[f"OLD-{name}" for name in m["labels"]]))
    server.commits = {OLD: renamed, NEW: FILES | {"setup.py": b"raise SystemExit"}}
    server.refs, server.requests, server.refused = {"main": NEW, "v/1": OLD}, [], set()
    url, home = f"http://127.0.0.1:{server.server_port}", tmp_path / "home"
    server.environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")}
    server.environment |= {"HF_ENDPOINT": url, "HF_HOME": str(home)}
    for name, value in {
        "ENDPOINT": url,
        "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_TOKEN_PATH": str(home / "token"),
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.chdir(tmp_path)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_hub_model_tags_and_then_needs_no_network(hub):
    expected = laminer.read(STORED / "format-1.jsonl")
    laminer.load("acme/ner")
    assert set(hub.requests) - {""} == set(FILES) - {"README.md"}
    hub.requests.clear()
    for tagged, stored in zip(laminer.load("acme/ner").tag_many(expected), expected, strict=True):
        assert_same_entities(tagged, stored)
    assert hub.requests == []


def test_the_cached_folder_is_a_model_too(hub):
    folder = ModelFolder.open("acme/ner")
    assert folder.commit == NEW
    assert (folder.path / "word.onnx").is_symlink()
    assert laminer.load(folder.path).labels == folder.manifest.labels


@pytest.mark.parametrize("revision", ["v/1", OLD])
def test_revisions_are_kept_apart(hub, revision):
    for _ in range(2):
        hub.requests.clear()
        assert laminer.load("acme/ner", revision=revision).labels[0].startswith("OLD-")
        assert not laminer.load("acme/ner").labels[0].startswith("OLD-")
    assert hub.requests == []


def test_a_broken_download_goes_on_at_the_same_commit(hub):
    hub.refused = {"word.onnx"}
    with pytest.raises(LaminerError, match="Cannot load acme/ner"):
        laminer.load("acme/ner")
    hub.refused, hub.refs["main"], hub.requests = set(), OLD, []
    assert ModelFolder.open("acme/ner").commit == NEW
    assert set(hub.requests) == {"word.onnx"}


@pytest.mark.parametrize(
    ("name", "revision", "message"),
    [
        ("acme/other", None, "no such model"),
        ("acme/ner", "v9", "'v9': the hub has no such revision"),
        ("acme/a--b", None, "Cannot load acme/a--b"),
        ("english", "main", "Only a model on the hub"),
    ],
)
def test_wrong_names(hub, name, revision, message):
    with pytest.raises(LaminerError, match=message):
        laminer.load(name, revision=revision)


def test_another_librarys_model(hub):
    hub.commits[NEW] = {"pytorch_model.bin": b""}
    with pytest.raises(LaminerError, match=r"it has no model\.json"):
        laminer.load("acme/ner")


def test_offline_before_the_first_time(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(LaminerError, match="not in the cache"):
        laminer.load("acme/ner")


def test_a_manifest_cannot_order_other_downloads(hub):
    hub.commits[NEW] |= with_manifest(lambda m: m["checksums"].update({"setup.py": 1}))
    hub.commits[OLD] = with_manifest(lambda m: m["checksums"].update({"../../x": 1}))
    laminer.load("acme/ner")
    with pytest.raises(LaminerError, match="wrong checksums"):
        laminer.load("acme/ner", revision=OLD)
    assert set(hub.requests) <= {"", *FILES}


def test_a_slip_in_a_local_path_does_not_go_to_the_hub(hub):
    Path("acme").mkdir()
    for name in ("acme/ner", "./other/ner", Path("other/ner")):
        with pytest.raises(LaminerError, match="no such folder"):
            laminer.load(name)
    assert hub.requests == []
    assert ModelFolder.open("acme/ner", "main").commit == NEW


@pytest.mark.slow
def test_the_commands_take_a_revision(hub):
    text = next(d.text for d in laminer.read(STORED / "format-1.jsonl") if d.entities)
    arguments = "--model", "acme/ner", "--revision", "v/1", "--text", text
    record = json.loads(run("tag", *arguments, env=hub.environment).stdout)
    assert record["entities"][0]["label"].startswith("OLD-")
    scored = run("evaluate", STORED / "format-1.jsonl", *arguments[:4], env=hub.environment)
    assert "OLD-" in scored.stdout
    missing = "--model", "acme/ner", "--revision", "v2", "--text", text
    assert "no such revision" in run("explain", *missing, env=hub.environment).stderr


@pytest.mark.slow
def test_compare_takes_a_revision_for_each_model_on_the_hub(hub, tmp_path):
    laminer.write(laminer.read(STORED / "format-1.jsonl") * 10, gold := tmp_path / "gold.jsonl")
    arguments = "compare", gold, "acme/ner", "acme/ner", "--json", "--revision", "v/1"
    assert "one --revision for each" in run(*arguments, env=hub.environment).stderr
    result = json.loads(run(*arguments, "--revision", "main", env=hub.environment).stdout)
    assert (result["a"]["f1"], result["b"]["f1"]) == (0, 1)
