"""The output folder. A shard is either whole under its name, or absent.

    part-000000.jsonl ...   the documents, in the input's order
    _errors.jsonl           the bad records, if there are any
    _SUCCESS                the totals, once all is done
    .laminer/               what the run is, a receipt for each shard, and unfinished files

Readers of data sets pass over names that begin with _ or a full stop.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from laminer.errors import LaminerError, file_errors
from laminer.formats.io.outputs import replacing
from laminer.integrations.ray.plan import Shard


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.errors = self.folder / "_errors.jsonl"
        self._success = self.folder / "_SUCCESS"
        self._own = self.folder / ".laminer"
        self._run = self._own / "run.json"

    @contextmanager
    def claimed(self, run: dict[str, Any]) -> Iterator[None]:
        """Begin or resume. `run` is all that decides the result, so two runs never mix."""
        with file_errors("write", self.folder):
            if self.folder.exists() and not self._own.is_dir() and any(self.folder.iterdir()):
                raise LaminerError(
                    f"{self.folder} holds other files. Choose a new or empty folder."
                )
            self._own.mkdir(parents=True, exist_ok=True)
            try:
                lock = FileLock(self._own / "lock", blocking=False).acquire()
            except Timeout:
                raise LaminerError(
                    f"Another run is writing to {self.folder}. Wait, or choose another folder."
                ) from None
        with lock:
            self._record(run)
            yield

    def _record(self, run: dict[str, Any]) -> None:
        with file_errors("write", self.folder):
            for attempts in self._own.glob("*.attempts"):
                attempts.unlink()
            if self._run.exists() and any(self._own.glob("*.receipt")):
                earlier = json.loads(self._run.read_bytes())
                if changed := [key for key in run if run[key] != earlier.get(key)]:
                    raise LaminerError(
                        f"{self.folder} holds the results of a run that differs in "
                        f"{' and '.join(changed)}. Repeat that run, or choose another folder."
                    )
            self._success.unlink(missing_ok=True)
        with self._replacing(self._run) as file:
            file.write(json.dumps(run).encode())

    def check_shared(self, run: dict[str, Any]) -> None:
        """A node that wrote to a disk of its own would lose its shards without a word."""
        with file_errors("read", self._run):
            if not self._run.exists() or json.loads(self._run.read_bytes()) != run:
                raise LaminerError(
                    f"A node does not see this run's {self.folder}. The input, the output and a "
                    "model folder must be on a file system that all nodes share, at one path."
                )

    def has(self, shard: Shard) -> bool:
        return self._receipt(shard).exists() and (self.folder / shard.name).exists()

    def count_attempt(self, shard: Shard) -> int:
        """How often this run has begun the shard. A worker that dies can report nothing else."""
        path = self._receipt(shard).with_suffix(".attempts")
        with file_errors("write", path), path.open("ab") as file:
            return file.tell() + file.write(b".")

    @contextmanager
    def writing(self, shard: Shard, receipt: dict[str, Any]) -> Iterator[IO[bytes]]:
        """`receipt` is read when the block ends. A second attempt replaces the first."""
        with self._replacing(self.folder / shard.name) as file:
            yield file
            with self._replacing(self._receipt(shard)) as receipt_file:
                receipt_file.write(json.dumps(receipt).encode())

    def finish(self, shards: Sequence[Shard]) -> Counter[str]:
        """Gather the receipts into the errors file and the totals."""
        totals: Counter[str] = Counter(documents=0, errors=0, cpu_milliseconds=0)
        with self._replacing(self.errors) as file:
            for shard in shards:
                receipt = json.loads(self._receipt(shard).read_bytes())
                file.writelines(json.dumps(error).encode() + b"\n" for error in receipt["errors"])
                totals.update(receipt | {"errors": len(receipt["errors"])})
        with file_errors("write", self.folder):
            if not totals["errors"]:
                self.errors.unlink()
            for litter in [*self._own.glob("*.unfinished"), *self._own.glob("*.attempts")]:
                litter.unlink(missing_ok=True)
        if totals["documents"] or not totals["errors"]:
            with self._replacing(self._success) as file:
                file.write(json.dumps(totals).encode() + b"\n")
        return totals

    def _receipt(self, shard: Shard) -> Path:
        return self._own / f"{Path(shard.name).stem}.receipt"

    @contextmanager
    def _replacing(self, target: Path) -> Iterator[IO[bytes]]:
        with file_errors("write", target):
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target, self._own) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())  # or a lost node could leave a name without its data
