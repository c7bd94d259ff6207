import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from toy import assert_one_error, run

from laminer import Document

TEXTS = ["Mara Voss flew to Oslo.", "", " \n", "Oslo \ud83c", "a\0Karl Berg", "🎉 Lima won.\u2028"]


def connect(url):
    return closing(HTTPConnection(urlsplit(url).netloc, timeout=60))


def ask(url, method, path, body=None, **headers):
    with connect(url) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read().decode())


def tag(url, *texts, **headers):
    return ask(url, "POST", "/tag", json.dumps({"texts": texts}), **headers)


def begin(connection, length, **headers):
    """Send a request's headers alone."""
    connection.request("POST", "/tag", headers={"Content-Length": length} | headers)


def assert_as_library(record, document):
    entities = [
        {"start": e.start, "end": e.end, "label": e.label, "text": e.text}
        | {"score": pytest.approx(e.score, abs=1e-4)}
        for e in document.entities
    ]
    assert record == {"id": None, "text": document.text, "entities": entities}


class Gate:
    """A tagger that notes its batches, holds them until it is opened, and fails on "fail"."""

    def __init__(self, tagger=None):
        self.tagger, self.batches, self.opened = tagger, [], threading.Event()

    def tag_many(self, texts):
        self.batches.append(texts := list(texts))
        self.opened.wait(60)
        if "fail" in texts:
            raise RuntimeError
        return self.tagger.tag_many(texts) if self.tagger else map(Document, texts)


def send(url, *texts):
    """A request that the server has queued, and whose answer is not read yet."""
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request("POST", "/tag", json.dumps({"texts": texts}).encode())
    for _ in range(2):
        assert ask(url, "GET", "/health") == (200, {"status": "ok"})
    return connection


def test_odd_texts_get_the_librarys_answer(url, english):
    status, answer = tag(url, *TEXTS)
    assert status == 200
    assert [e["text"] for e in answer["documents"][0]["entities"]] == ["Mara Voss", "Oslo"]
    for record, text in zip(answer["documents"], TEXTS, strict=True):
        assert_as_library(record, english.tag(text))
    assert tag(url) == (200, {"documents": []})


@pytest.mark.parametrize(
    ("body", "status", "phrase"),
    [
        (b"", 400, "not JSON"),
        (b'{"texts": ["\xe9"]}', 400, "UTF-8"),
        pytest.param(b"[" * 100_000, 400, "not JSON", id="deep"),
        (b'["Oslo"]', 422, '"texts"'),
        (b'{"texts": "Oslo"}', 422, "no list"),
        (b'{"texts": ["a", NaN]}', 422, "texts[1]"),
        (b'{"texts": [], "\\ud800": 1}', 422, "no key but"),
        pytest.param(json.dumps({"texts": [""] * 10_001}), 413, "10,000 texts", id="many"),
        pytest.param([b" " * 100_001] * 2, 413, "200,000 bytes", id="chunked"),
    ],
)
def test_a_wrong_body_is_explained(url, body, status, phrase):
    given, answer = ask(url, "POST", "/tag", body)
    assert given == status
    assert phrase in answer["detail"]


def test_a_large_body_is_refused_before_it_is_sent(url):
    with connect(url) as connection:
        begin(connection, 200_001)
        assert connection.getresponse().status == 413
    assert ask(url, "POST", "/tag", b'{"texts": []}'.ljust(200_000))[0] == 200


def test_waiting_requests_share_a_batch_but_no_context(serving, english, until):
    texts = ["Jordan signed.", "Mr. Jordan smiled. Jordan left.", "They flew to Jordan."]
    gate = Gate(english)
    with serving(gate) as url:
        first = send(url, "first")
        until(lambda: gate.batches)
        others = [send(url, text) for text in texts]
        gate.opened.set()
        for connection, text in zip([first, *others], ["first", *texts], strict=True):
            [record] = json.load(connection.getresponse())["documents"]
            assert_as_library(record, english.tag(text))
    assert gate.batches == [["first"], texts]


def test_each_of_many_clients_gets_its_own_answer(url):
    requests = [[f"Oslo {client} {n}" for n in range(client % 4)] for client in range(128)]
    with ThreadPoolExecutor(32) as pool:
        answers = pool.map(lambda texts: tag(url, *texts)[1]["documents"], requests)
        assert [[record["text"] for record in answer] for answer in answers] == requests


def test_a_full_queue_refuses_at_once_and_recovers(serving):
    gate = Gate()
    with serving(gate, requests=2) as url, connect(url) as third:
        held = [send(url, "a"), send(url, "b")]
        begin(third, 10)
        refusal = third.getresponse()
        assert (refusal.status, refusal.headers["Retry-After"]) == (503, "1")
        gate.opened.set()
        assert [connection.getresponse().status for connection in held] == [200, 200]
        assert tag(url, "c")[0] == 200


def test_a_failure_or_a_departure_spares_the_other_requests(serving, until):
    gate = Gate()
    with serving(gate) as url:
        first = send(url, "first")
        until(lambda: gate.batches)
        send(url, "gone").close()
        waiting = [first, send(url, "fail"), send(url, "last")]
        gate.opened.set()
        assert [connection.getresponse().status for connection in waiting] == [200, 500, 200]
    assert gate.batches == [["first"], ["fail", "last"], ["fail"], ["last"]]


def test_a_stalled_upload_gives_its_place_back(serving, english):
    with serving(english, requests=1, upload_seconds=0.5) as url, connect(url) as stalled:
        begin(stalled, 10)
        assert stalled.getresponse().status == 408
        assert tag(url, "Oslo")[0] == 200


def test_the_command_wants_its_token_and_finishes_its_requests(serve_command, until):
    process, url = serve_command

    def listening():
        return [c.laddr.ip for c in psutil.Process(process.pid).net_connections() if not c.raddr]

    assert listening() == ["127.0.0.1"]
    for headers in ({}, {"Authorization": "Bearer secre"}, {"Authorization": "Bearer sécret"}):
        assert tag(url, "Oslo", **headers)[0] == 401
    body = json.dumps({"texts": ["Mara Voss flew to Oslo."] * 500}).encode()
    with connect(url) as connection:
        begin(connection, len(body), Authorization="Bearer secret")
        assert ask(url, "GET", "/health")[0] == 200
        process.send_signal(signal.SIGTERM)
        until(lambda: not listening())
        connection.send(body)
        assert len(json.load(connection.getresponse())["documents"]) == 500
    assert (process.wait(60), process.stderr.read()) == (0, "")


def test_the_command_names_its_mistakes():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_one_error(run("serve", "--port", port), f"port {port}", "in use")
    assert_one_error(run("serve", env=os.environ | {"LAMINER_TOKEN": ""}), "LAMINER_TOKEN is empty")


def test_schemathesis_finds_nothing(serving, english, tmp_path):
    options = ["--checks=all", "--max-examples=40", "--seed=0", "-HAuthorization: Bearer secret"]
    with serving(english, token="secret") as url:
        result = subprocess.run(
            [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 2" in result.stdout
