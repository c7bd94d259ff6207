"""laminer tag"""

import signal
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer import formats
from laminer.cli.shared import options
from laminer.cli.shared.reading import Reading, reads_text
from laminer.cli.shared.streams import (
    as_they_arrive,
    check_files,
    protect_inputs,
    write_standard_output,
)
from laminer.cli.shared.tag_flags import TagFlags, read_tag_options, rule_files, takes_tag_options
from laminer.documents import Document
from laminer.formats import mirror
from laminer.formats.io.inputs import STANDARD_INPUT
from laminer.formats.options import ReadOptions
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.tagging.loading import load


@reads_text
@takes_tag_options
def tag(
    paths: Annotated[
        list[str] | None, Argument(help="Files or folders to tag. By default standard input.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to tag; may be repeated.")] = None,
    model: options.Model = DEFAULT_MODEL,
    revision: options.Revision = None,
    to: options.To = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file, or a folder that mirrors the input.")
    ] = None,
    scheme: options.SchemeToWrite = "IOB2",
    threads: options.Threads = None,
    device: options.Device = "cpu",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Do again the files that an output folder has.")
    ] = False,
    ray: Annotated[
        bool, Option("--ray", help="Tag JSON lines or Parquet on Ray, into the folder -o.")
    ] = False,
    ray_address: Annotated[
        str | None, Option(help="A Ray cluster's HOST:PORT, or auto. By default a local Ray.")
    ] = None,
    *,
    flags: TagFlags,
    reading: Reading,
) -> None:
    """Find the entities in text. On a terminal they are highlighted."""
    protect_inputs(output, to, rule_files(flags), model)
    chosen = read_tag_options(flags, reading["encoding"])
    if ray or ray_address:
        from laminer.integrations.ray.bulk import tag_files

        unsupported = {
            "--text": text,
            "--documents": reading["documents"],
            "--overwrite": overwrite,
        }
        tag_files(
            paths,
            output,
            address=ray_address,
            model=model,
            revision=revision,
            options=chosen,
            format=reading["format"],
            encoding=reading["encoding"],
            column=reading["column"],
            to=to,
            threads=threads,
            device=device,
            unsupported=unsupported,
        )
        return
    paths = paths or ([] if text else [STANDARD_INPUT])
    check_files(paths, output, to, advice=" To tag a text itself, use --text.")
    tagger = load(model, threads=threads, device=device, revision=revision)
    tagger.check_options(chosen)
    if to == "redacted":
        print("To hide e-mail addresses and numbers too, use laminer anonymize.", file=sys.stderr)
    tag_many = partial(tagger.tag_many, options=chosen)

    def from_files(paths: Sequence[str]) -> Iterator[Document]:
        for path in paths:
            read_options = ReadOptions(**reading, for_tagging=True)
            yield from formats.stream(path, read_options)

    def results(*paths: str) -> Iterator[Document]:
        yield from tag_many(text or [])
        if all(p != STANDARD_INPUT and (Path(p).is_file() or Path(p).is_dir()) for p in paths):
            yield from tag_many(from_files(paths))
        else:
            for group in as_they_arrive(from_files(paths)):
                yield from tag_many(group)

    if output is not None:  # so that finished documents are kept, as they are after Ctrl-C
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if output is not None and not text and mirror.is_wanted(paths, output):
        mirror.write(paths, output, results, format=to, scheme=scheme, overwrite=overwrite)
    elif output is not None:
        formats.write(results(*paths), output, format=to, scheme=scheme)
    elif to is None and sys.stdout.isatty():
        from laminer.reports.terminal import print_documents

        print_documents(results(*paths))
    else:
        write_standard_output(formats.render(results(*paths), to or "jsonl", scheme))
