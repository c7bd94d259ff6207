"""laminer explain"""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer import formats
from laminer.cli.shared import options
from laminer.cli.shared.reading import Reading, reads_text
from laminer.cli.shared.streams import write_standard_output
from laminer.documents import Document
from laminer.errors import LaminerError, printable, shorten
from laminer.formats.options import ReadOptions
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.tagging.explanation import Explanation
from laminer.tagging.loading import load

_CONTEXT_CHARACTERS = 25


@reads_text
def explain(
    path: Annotated[Path | None, Argument(help="A file that holds the document.")] = None,
    text: Annotated[str | None, Option(help="The document itself.")] = None,
    number: Annotated[int, Option(min=1, help="Which of the file's documents.")] = 1,
    model: options.Model = DEFAULT_MODEL,
    revision: options.Revision = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Show what the model weighed in finding each entity of one document."""
    if (path is None) == (text is None):
        raise LaminerError("Give either a file or --text.")
    document: Document | None = Document(text or "")
    if path is not None:
        read = formats.stream(path, ReadOptions(**reading, for_tagging=True))
        document = next(islice(read, number - 1, None), None)
    if document is None:
        raise LaminerError(f"{path} has fewer than {number} document(s).")
    explanation = load(model, revision=revision).explain(document)
    lines = [json.dumps(explanation.to_dict(), indent=2)] if as_json else _lines(explanation)
    write_standard_output(printable(line) + "\n" for line in lines)


def _lines(explanation: Explanation) -> Iterator[str]:
    document = explanation.document
    if weights := explanation.fusion_weights:
        yield "Fusion weights: " + ", ".join(f"{name} {w:.2f}" for name, w in weights.items())
    if not document.entities:
        yield "No entities were found."
    for entity, evidence in zip(document.entities, explanation.evidence, strict=True):
        yield f"{shorten(entity.text)} {entity.label} {entity.score:.2f} at {entity.start}"
        for kind, sources in sorted(evidence.items()):
            yield f"  {kind.replace('_', ' ')}:"
            for source in sources:
                shown = source.text
                if kind == "mentions":
                    before = document.text[
                        max(source.start - _CONTEXT_CHARACTERS, 0) : source.start
                    ]
                    shown = f"{before}[{shown}]{document.text[source.end :][:_CONTEXT_CHARACTERS]}"
                yield f"    {source.weight:.2f}  {shorten(' '.join(shown.split()), 90)}"
