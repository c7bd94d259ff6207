"""A spaCy pipeline as a peer, behind the same call as a Tagger."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.tokens import Doc

from laminer import Document, Entity

_BATCH = 32  # faster here than 8, 128 or its default


class SpacyNer:
    """Only its NER runs. Of a tokenized text it reads each sentence, with the given tokens."""

    def __init__(self, name: str, folder: Path | None) -> None:
        """`folder` holds the pipeline's package, unless that is installed."""
        path = next(folder.glob(f"{name}/*/config.cfg")).parent if folder else name
        self._nlp = spacy.load(path, enable=["ner"])

    def tag_many(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        documents = [text if isinstance(text, Document) else Document(text) for text in texts]
        parts = [(doc, (d, start)) for d in documents for start, doc in self._parts(d)]
        found: dict[int, list[Entity]] = {id(document): [] for document in documents}
        for doc, (document, start) in self._nlp.pipe(parts, as_tuples=True, batch_size=_BATCH):
            found[id(document)] += [
                Entity(start + span.start_char, start + span.end_char, span.label_)
                for span in doc.ents
            ]
        return (Document(d.text, tuple(found[id(d)])) for d in documents)

    def _parts(self, document: Document) -> Iterator[tuple[int, Doc | str]]:
        if document.sentences is None:
            yield 0, document.text
        for spans in document.sentences or ():
            gaps = [after - end for (_, end), (after, _) in pairwise(spans)]
            assert set(gaps) <= {0, 1}, "spaCy's offsets would differ from the text's"
            words = [document.text[start:end] for start, end in spans]
            yield spans[0][0], Doc(self._nlp.vocab, words, [*map(bool, gaps), False])
