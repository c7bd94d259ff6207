"""`laminer tag --ray`: a folder of shards, of which a rerun makes only those that are missing."""

import codecs
import json
import logging
import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from laminer.backends.onnx import check_device
from laminer.errors import LaminerError, needs_extra
from laminer.integrations.ray.batches import BatchTagger
from laminer.integrations.ray.cluster import connected
from laminer.integrations.ray.output import Output
from laminer.integrations.ray.plan import Shard, make_plan
from laminer.integrations.ray.worker import Job, model_digest, tag_shard
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.store.folder import ModelFolder
from laminer.tagging.options import DEFAULT_OPTIONS, TagOptions

logger = logging.getLogger("laminer")

_PROGRESS_SECONDS = 10


def tag_files(
    paths: Sequence[str] | None,
    output: Path | None,
    *,
    address: str | None = None,
    model: str = DEFAULT_MODEL,
    revision: str | None = None,
    options: TagOptions = DEFAULT_OPTIONS,
    format: str | None = None,
    encoding: str = "utf-8",
    column: str | None = None,
    to: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
    unsupported: dict[str, object] | None = None,
) -> None:
    """The arguments are the command's. `unsupported` holds its options that must be unset."""
    with needs_extra("ray"):
        if find_spec("ray") is None:  # it must not be imported before its settings are made
            raise ModuleNotFoundError(name="ray")
    if given := [option for option, value in (unsupported or {}).items() if value]:
        raise LaminerError(f"{given[0]} does not go with --ray. Leave one of them out.")
    if not paths or output is None:
        raise LaminerError("--ray needs files and a folder: laminer tag INPUT -o FOLDER --ray")
    if format not in (None, "jsonl", "parquet"):
        raise LaminerError(f"--ray reads jsonl and parquet, not {format}. Convert the files first.")
    check_device(device)
    for path in paths:
        if output.resolve().is_relative_to(Path(path).resolve()):
            raise LaminerError(f"The output {output} lies in the input {path}. Choose another.")
    encoding = _line_encoding(encoding)

    folder = ModelFolder.open(model, revision)
    if not folder.bundled and folder.commit is None:
        model = str(folder.path.absolute())
    # A wrong model or label is named before Ray starts. A cluster's GPUs may all be elsewhere.
    BatchTagger(model, revision=folder.commit, options=options, device="cpu" if address else device)

    plan = make_plan(paths, format, column or "text")
    if to not in (None, plan.format):
        raise LaminerError(f"--ray writes the input's format, here {plan.format}. Leave --to out.")
    job = Job(
        model=model,
        revision=folder.commit,
        model_digest=model_digest(folder),
        options=options,
        device=device,
        format=plan.format,
        encoding=encoding,
        column=column,
        input_digest=plan.digest,
    )
    results = Output(output)
    with results.claimed(job.identity):
        missing = [shard for shard in plan.shards if not results.has(shard)]
        logger.info(f"Shards to tag: {len(missing):,} of {len(plan.shards):,}.")
        if missing:
            with redirect_stdout(sys.stderr), connected(address, threads):  # Ray prints its news
                _run(missing, job, results, threads)
        _report(results, plan.shards)


def _line_encoding(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name.removesuffix("-sig")
        if "\n".encode(name) == b"\n":
            return name
    except LookupError:
        raise LaminerError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    raise LaminerError(f"--ray cannot cut {encoding} into lines. Save the input as UTF-8.")


def _run(shards: list[Shard], job: Job, output: Output, cores: int | None) -> None:
    """Tasks and not actors: when a node is lost, any free core takes up its shards."""
    import ray.data

    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    outcomes = ray.data.from_items(list(map(asdict, shards)), override_num_blocks=len(shards)).map(
        partial(_outcome, job=job, output=output),
        compute=ray.data.TaskPoolStrategy(size=cores),
        num_cpus=1,
        num_gpus=int(job.device == "cuda"),
        max_calls=0,  # or each task on a GPU would get a new process, and load the model
    )
    reported = time.monotonic()
    try:
        for done, outcome in enumerate(outcomes.iter_rows(), 1):
            if outcome["failure"]:
                raise LaminerError(f"{outcome['failure']} Finished shards are kept for a rerun.")
            if time.monotonic() > reported + _PROGRESS_SECONDS:
                reported = time.monotonic()
                logger.info(f"Tagged {done:,} of {len(shards):,} shards.")
    except ray.exceptions.RayError as error:
        cause = str(error).strip().split("\n")[-1].rstrip(".")
        raise LaminerError(
            f"Ray gave up: {cause}. Finished shards are kept for a rerun."
        ) from error


def _outcome(shard: dict[str, Any], job: Job, output: Output) -> dict[str, str]:
    """A mistake travels as a value, because Ray would bury an exception in tracebacks."""
    try:
        tag_shard(Shard(**shard), job, output)
    except LaminerError as error:
        return {"failure": str(error)}
    return {"failure": ""}


def _report(output: Output, shards: list[Shard]) -> None:
    totals = output.finish(shards)
    if totals["errors"]:
        with output.errors.open("rb") as file:
            first = json.loads(file.readline())
        unit = "line" if "line" in first else "row"
        listed = (
            f"Bad records: {totals['errors']:,}, listed in {output.errors}. The first is "
            f"{first['file']}, {unit} {first[unit]}: {first['error']}"
        )
        if not totals["documents"]:
            raise LaminerError(f"Nothing could be tagged. {listed}")
        logger.warning(listed)
    logger.info(f"Documents in {output.folder}: {totals['documents']:,}.")
