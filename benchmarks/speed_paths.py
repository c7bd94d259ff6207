"""For speed.py: the ways to a model other than the library, each on one thread."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import psutil
from measuring import run_laminer
from server import load

import laminer

_SERVER_SECONDS = 10


def command_line(model: str, corpora: Path) -> dict:
    """All BBC articles four times over, from JSON lines to JSON lines, start-up included"""
    texts = 4 * [d.text for d in laminer.read(corpora / "unlabelled/bbc-news.jsonl.gz")]
    shares = []
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        for number in range(3):
            tagger, started = laminer.load(model, threads=1), time.perf_counter()
            for _ in tagger.tag_many(texts):
                pass
            library, output = time.perf_counter() - started, Path(folder, f"{number}.jsonl")
            run = run_laminer("tag", source, "-o", output, "--model", model, "--threads=1")
            shares.append(round(library / run["seconds"], 2))
    return {"json_lines_share_of_library": sorted(shares)}


def start_up(model: str) -> dict:
    arguments = "tag", "--model", model, "--text", "Mara Voss flew to Oslo."
    runs = [run_laminer(*arguments, stdout=subprocess.DEVNULL)["seconds"] for _ in range(9)]
    return {"one_sentence_seconds": sorted(runs)}


def large_document(model: str, texts: list[str]) -> dict:
    """The peak is read in the process itself, as a child's rusage starts at its parent's size."""
    script = (
        "import atexit, sys; from laminer.cli.main import main; atexit.register(lambda: "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])); main()"
    )
    with tempfile.TemporaryDirectory() as folder:
        with (source := Path(folder, "large.txt")).open("wb") as file:
            for text in cycle(texts):
                if file.write(text.encode() + b"\n\n") and file.tell() > 10_000_000:
                    break
        arguments = ["tag", source, "-o", Path(folder, "large.jsonl"), "--model", model]
        peak = subprocess.check_output([sys.executable, "-c", script, *arguments])
    return {"ten_mb_document_peak_mb": round(int(peak) / 1024)}


def served(model: str, texts: list[str]) -> dict:
    """32 clients, each sending one article at a time"""
    command = [
        sys.executable,
        "-m",
        "laminer",
        "serve",
        "--port=0",
        "--threads=1",
        "--model",
        model,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address, started = server.stderr.readline().split("//")[1].strip(), time.perf_counter()
            answers, _ = load(address, texts, _SERVER_SECONDS, psutil.Process(server.pid))
            elapsed = time.perf_counter() - started
        finally:
            server.terminate()
    words = sum(len(texts[a.article].split()) for a in answers if a.body is not None)
    return {
        "words_per_second": round(words / elapsed),
        "errors": sum(answer.body is None for answer in answers),
        "median_ms": round(1000 * statistics.median(answer.seconds for answer in answers)),
    }
