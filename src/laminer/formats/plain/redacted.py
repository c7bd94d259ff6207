"""Text with each entity replaced by its label, and nothing else: no id, key, offset or length."""

from collections.abc import Iterable, Iterator

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.formats.format import Format
from laminer.formats.options import WriteOptions
from laminer.formats.plain import text
from laminer.text.alignment import trimmed_span
from laminer.text.phrases import PhraseMatcher


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    return text.write((Document(_redacted(document)) for document in documents), options)


def _redacted(document: Document) -> str:
    if not document.annotated:
        raise LaminerError(
            f"{document.place}: this text is not annotated, so nothing in it would be hidden. "
            "Use laminer tag --to redacted."
        )
    # A name that is hidden in one place would be given away by another where it was missed.
    # Case is ignored, but "US" does not hide "us": only a longer name is hidden in lower case.
    names = [(entity.text, entity.label) for entity in document.entities]
    names += [(name.lower(), label) for name, label in names if len(name.split()) > 1]
    spans = [(*trimmed_span(entity), entity.label) for entity in document.entities]
    spans += PhraseMatcher(names).find_all(document.text)
    pieces, position = [], 0
    for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [document.text[position:start], f"[{label}]"]
        position = max(position, end)
    return "".join([*pieces, document.text[position:]])


FORMAT = Format("redacted", write=write, output_suffixes=(".txt",))
