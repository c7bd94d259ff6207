"""Two processes under torchrun, on loopback."""

import socket
import subprocess
import sys

import pytest
import toy

import laminer


@pytest.mark.slow
def test_two_processes_learn_together_and_write_one_model(tmp_path):
    laminer.write(toy.corpus(300), tmp_path / "a.jsonl")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launcher += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    arguments = ["train", tmp_path / "a.jsonl", "-o", tmp_path / "model", "--epochs", 6]
    command = [*launcher, *toy.command(*arguments, *toy.set_options(toy.TINY))[1:]]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    for line in ("annotated document(s)", "in 2 processes", "held out", "Epoch 6/6"):
        assert result.stderr.count(line) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "model"]
    gold = toy.corpus(40, seed=1)
    assert laminer.evaluate(gold, laminer.load(tmp_path / "model").tag_many(gold)).f1 > 0.85
