"""`laminer serve` under 32 clients on loopback for a minute, beside the library in the same run.

    python benchmarks/server.py CORPORA

Each request is one BBC article. Both sides have seen all the articles before they are timed, and
have the same number of threads. Every answer is compared with the library's. A run of another
length is printed but not stored.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import NamedTuple

import psutil
from measuring import store

import laminer

CLIENTS, ARTICLES, SECONDS = 32, 500, 60


class Answer(NamedTuple):
    article: int
    seconds: float
    body: bytes | None  # None if the request failed


def library_speed(tagger: laminer.Tagger, texts: list[str], seconds: float) -> float:
    words, started = 0, time.perf_counter()
    while time.perf_counter() < started + seconds:
        list(tagger.tag_many(texts))
        words += sum(len(text.split()) for text in texts)
    return words / (time.perf_counter() - started)


def post(connection: HTTPConnection, body: bytes) -> bytes | None:
    try:
        connection.request("POST", "/tag", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        content = response.read()
    except (OSError, HTTPException):
        connection.close()
        return None
    return content if response.status == 200 else None


def load(
    address: str, texts: list[str], seconds: float, server: psutil.Process
) -> tuple[list[Answer], list[int]]:
    """The answers, and the server's memory in MB after each sixth of the time."""
    bodies = [json.dumps({"texts": [text]}).encode() for text in texts]
    turns, end = itertools.cycle(range(len(texts))), time.perf_counter() + seconds

    def client() -> list[Answer]:
        answers = []
        with closing(HTTPConnection(address, timeout=30)) as connection:
            while (sent := time.perf_counter()) < end:
                body = post(connection, bodies[article := next(turns)])
                answers.append(Answer(article, time.perf_counter() - sent, body))
                if body is None:
                    time.sleep(0.1)
        return answers

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients, memory = [pool.submit(client) for _ in range(CLIENTS)], []
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(server.memory_info().rss // 2**20)
        return [answer for future in clients for answer in future.result()], memory


def agrees(body: bytes, expected: laminer.Document) -> bool:
    [record] = json.loads(body)["documents"]
    return len(record["entities"]) == len(expected.entities) and all(
        (given["start"], given["end"], given["label"]) == (entity.start, entity.end, entity.label)
        and abs(given["score"] - entity.score) < 1e-4
        for given, entity in zip(record["entities"], expected.entities, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seconds", type=float, default=SECONDS)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    articles = laminer.read(args.corpora / "unlabelled/bbc-news.jsonl.gz")
    texts = [document.text for document in articles[:: len(articles) // ARTICLES][:ARTICLES]]
    tagger = laminer.load(threads=args.threads)
    expected = list(tagger.tag_many(texts))
    library = library_speed(tagger, texts, args.seconds / 6)

    command = [sys.executable, "-m", "laminer", "serve", "--port=0", f"--threads={args.threads}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split("//")[1].strip()
            with closing(HTTPConnection(address, timeout=120)) as connection:
                post(connection, json.dumps({"texts": texts}).encode())
            started = time.perf_counter()
            answers, memory = load(address, texts, args.seconds, psutil.Process(server.pid))
            elapsed = time.perf_counter() - started
        finally:
            server.terminate()
    good = [answer for answer in answers if answer.body is not None]
    served = sum(len(texts[answer.article].split()) for answer in good) / elapsed
    percentiles = statistics.quantiles([1000 * answer.seconds for answer in answers], n=100)
    result = {
        "clients": CLIENTS,
        "threads": args.threads,
        "requests": len(answers),
        "errors": len(answers) - len(good),
        "answers_unlike_the_library": sum(not agrees(a.body, expected[a.article]) for a in good),
        "words_a_second": {"library": round(library), "server": round(served)},
        "share_of_library": round(served / library, 2),
        "milliseconds": {"p50": round(percentiles[49]), "p99": round(percentiles[98])},
        "server_mb_over_time": memory,
    }
    if args.seconds == SECONDS:
        store("server", result)
    else:
        print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
