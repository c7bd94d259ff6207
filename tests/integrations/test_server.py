import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from toy import assert_one_error, run

from laminer import Document, TagOptions
from laminer.integrations.server.schemas import Options
from laminer.tagging.options import OPTION_NAMES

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

    labels = ()

    def __init__(self, tagger=None):
        self.tagger, self.batches, self.opened = tagger, [], threading.Event()

    def tag_many(self, texts, options):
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
        (b'{"texts": [], "options": []}', 422, "The options are labels,"),
        (b'{"texts": [], "options": {"\\ud800": 1}}', 422, "The options are labels,"),
        (b'{"texts": [], "options": {"min_score": 50}}', 422, "options.min_score"),
        (b'{"texts": [], "options": {"labels": ["CITY"]}}', 422, "no label 'CITY'"),
        pytest.param(
            json.dumps({"texts": [], "options": {"phrases": {"a " * 200: "X"}}}),
            422,
            "at most 300",
            id="long phrase",
        ),
        pytest.param(json.dumps({"texts": [""] * 10_001}), 413, "10,000 texts", id="many"),
        pytest.param([b" " * 100_001] * 2, 413, "200,000 bytes", id="chunked"),
    ],
)
def test_a_wrong_body_is_explained(url, body, status, phrase):
    given, answer = ask(url, "POST", "/tag", body)
    assert given == status
    assert phrase in answer["detail"]


def test_a_request_replaces_the_servers_options_one_by_one(serving, english):
    def found(**options):
        body = {"texts": ["Mara Voss took aspirin in Oslo."], "options": options}
        [record] = ask(url, "POST", "/tag", json.dumps(body))[1]["documents"]
        return [entity["text"] for entity in record["entities"]]

    defaults = TagOptions(labels=["DRUG", "LOC"], phrases={"aspirin": "DRUG"})
    requests = [{}, {"labels": None}, {"phrases": {"took": "DRUG"}}] * 8
    expected = [["aspirin", "Oslo"], ["Mara Voss", "aspirin", "Oslo"], ["took", "Oslo"]] * 8
    with serving(english, options=defaults) as url, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda options: found(**options), requests)) == expected
    assert {*Options.model_fields, "patterns"} == {*OPTION_NAMES}


def test_a_large_request_does_not_hold_up_a_small_one(serving, until):
    class HoldingLarge(Gate):
        def tag_many(self, texts, options):
            texts = list(texts)
            return super().tag_many(texts, options) if texts != ["Oslo"] else [Document("Oslo")]

    gate = HoldingLarge()
    with serving(gate) as url:
        large = send(url, "so on " * 30_000)
        until(lambda: gate.batches)
        assert tag(url, "Oslo")[0] == 200
        assert not select.select([large.sock], [], [], 0)[0]
        gate.opened.set()
        assert large.getresponse().status == 200


def test_idle_connections_are_closed_and_busy_ones_are_not(serving, until):
    gate = Gate()
    with serving(gate, idle_seconds=0.5) as url:
        busy = send(url, "Oslo")
        idle = [socket.create_connection(("127.0.0.1", urlsplit(url).port), 60) for _ in range(3)]
        idle[1].sendall(b"POST /tag HTTP/1.1\r\nHo")
        idle[2].sendall(b"GET /health HTTP/1.1\r\nHost: a\r\n\r\nGET /hea")
        assert [each.makefile("rb").read()[:12] for each in idle] == [b"", b"", b"HTTP/1.1 200"]
        gate.opened.set()
        assert busy.getresponse().status == 200


@pytest.mark.slow
def test_idle_connections_cannot_use_up_the_file_descriptors(serve_command):
    process, url = serve_command
    psutil.Process(process.pid).rlimit(psutil.RLIMIT_NOFILE, (128, 128))
    with ExitStack() as stack:
        for number in range(300):
            idle = socket.create_connection(("127.0.0.1", urlsplit(url).port))
            stack.enter_context(idle).sendall(b"POST /tag HT" * (number % 2))
        assert ask(url, "GET", "/health")[0] == 200
        assert tag(url, "Oslo", Authorization="Bearer secret")[0] == 200
    process.terminate()
    assert (process.wait(60), process.stderr.read()) == (0, "")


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_command_names_its_mistakes():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_one_error(run("serve", "--port", port), f"port {port}", "in use")
    assert_one_error(run("serve", env=os.environ | {"LAMINER_TOKEN": ""}), "LAMINER_TOKEN is empty")


@pytest.mark.slow
def test_schemathesis_finds_nothing(serving, english, tmp_path):
    options = ["--checks=all", "--max-examples=40", "--seed=0", "-HAuthorization: Bearer secret"]
    # No schema can list the valid labels, as a request's phrases add to them.
    options.append("--exclude-checks=positive_data_acceptance")
    with serving(english, token="secret") as url:
        result = subprocess.run(
            [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 4" in result.stdout
