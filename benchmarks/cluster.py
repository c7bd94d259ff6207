"""`laminer tag --ray` on two nodes on loopback, one of them killed midway, beside one process.

    python benchmarks/cluster.py CORPORA

The input is the BBC articles. The cost is in CPU time, which a busy machine changes little.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from measuring import run_laminer, store

import laminer
from laminer.integrations.ray.cluster import private_start


def kill_midway(source: Path, output: Path) -> int:
    """Run the command, and give the number of shards that were done when the node died."""
    with private_start():
        from ray.cluster_utils import Cluster

        cluster = Cluster(True, head_node_args={"num_cpus": 1, "include_dashboard": False})
    try:
        node = cluster.add_node(num_cpus=1)
        raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
        command = [sys.executable, "-m", "laminer", "tag", source, "-o", output]
        run = subprocess.Popen([*command, "--ray-address", cluster.address])
        try:
            while (done := len(list(output.glob("part-*")))) < 4 or not is_writing(raylet):
                if run.poll() is not None:
                    raise SystemExit("The run ended before the second node was seen at work.")
                time.sleep(0.2)
            for process in [raylet, *raylet.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            if run.wait(600):
                raise SystemExit("The run failed.")
        finally:
            run.kill()
        return done
    finally:
        cluster.shutdown()


def is_writing(raylet: psutil.Process) -> bool:
    """Whether a worker of this node is in the middle of a shard."""
    with suppress(psutil.NoSuchProcess):
        files = (file.path for child in raylet.children(True) for file in child.open_files())
        return any(path.endswith(".unfinished") for path in files)
    return False


def spans(document: laminer.Document) -> list[tuple[int, int, str]]:
    return [(entity.start, entity.end, entity.label) for entity in document.entities]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    articles = laminer.read(parser.parse_args().corpora / "unlabelled/bbc-news.jsonl.gz")
    words = sum(len(article.text.split()) for article in articles)
    with tempfile.TemporaryDirectory() as work:
        source, alone, output = (Path(work, name) for name in ("in.jsonl", "alone.jsonl", "out"))
        laminer.write((laminer.Document(a.text, id=n) for n, a in enumerate(articles)), source)
        run_laminer("tag", source, "-o", alone, "--threads", 1)
        one_process = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = kill_midway(source, output)
        shards = sorted(output.glob("part-*"))
        tagged = [document for shard in shards for document in laminer.read(shard)]
        expected = laminer.read(alone)
        on_ray = json.loads((output / "_SUCCESS").read_text())["cpu_milliseconds"] / 1000
    counts, pairs = Counter(d.id for d in tagged), [(d, expected[d.id]) for d in tagged]
    result = {
        "documents": len(articles),
        "words": words,
        "shards": len(shards),
        "shards_done_at_the_kill": done,
        "missing": sum(document.id not in counts for document in expected),
        "repeated": sum(count > 1 for count in counts.values()),
        "unlike_one_process": sum((a.text, spans(a)) != (b.text, spans(b)) for a, b in pairs),
        "largest_score_difference": max(
            round(abs(first.score - second.score), 6)
            for a, b in pairs
            for first, second in zip(a.entities, b.entities, strict=False)
        ),
        "cpu_microseconds_a_word": {
            "one_process": round(1e6 * one_process / words, 1),
            "ray_workers": round(1e6 * on_ray / words, 1),
        },
    }
    store("cluster", result)


if __name__ == "__main__":
    main()
