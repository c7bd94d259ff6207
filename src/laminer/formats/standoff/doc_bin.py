"""spaCy's DocBin, the binary training data of version 3."""

import zlib
from collections.abc import Iterator

from laminer.documents import Document, Source
from laminer.errors import LaminerError, needs_extra
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NOT_ENTITIES
from laminer.formats.records.tools.spacy_json import with_unknown


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    with needs_extra("spacy"):
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab

    try:
        stored = DocBin().from_bytes(file.bytes())
    except (ValueError, LookupError, TypeError, zlib.error):
        raise LaminerError(f"{file.name} is not a whole DocBin. Save it again.") from None
    for number, doc in enumerate(stored.get_docs(Vocab()), 1):
        source = Source(file.name, number, "document")
        group = options.layer or ("sc" if "sc" in doc.spans and not doc.ents else None)
        for name in doc.spans.keys() - {group}:
            options.problems.add(
                NOT_ENTITIES, source, f"the span group {name} needs --layer {name}"
            )
        spans = doc.spans.get(group, ()) if group else doc.ents
        mentions = [Mention(span.start_char, span.end_char, span.label_) for span in spans]
        entities = place(doc.text, mentions, source, options.problems)
        unknown = sum(token.ent_iob == 0 for token in doc)
        if group:
            unknown = 0 if group in doc.spans else len(doc)
        document = Document(doc.text, entities, source=source)
        yield with_unknown(document, unknown, len(doc), options)


FORMAT = Format("docbin", read, (".spacy",))
