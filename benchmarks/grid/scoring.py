"""What is stored of a trained network: its scores, and its answers to the papers' case studies."""

import dataclasses
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

from measuring import percent

from laminer import Document, Tagger, evaluate
from laminer.analysis.mistakes import name_key

AMFF_CASE = "Washington University, which is located in Missouri, is named after George Washington."
# Chen et al.'s Table 7 quotes these from CoNLL-2003's test set.
CONTEXT_CASES = ("LITTLE TO MISS CAMPESE FAREWELL", "play at the Melbourne Cricket Ground")


def scores(tagger: Tagger, gold: Sequence[Document], names: Container[int]) -> dict[str, Any]:
    """`names` are those of the training data."""
    tagged = list(tagger.tag_many(gold))
    recurring = evaluate(*(recurring_unseen(side, names) for side in (gold, tagged)))
    return {
        "f1": percent(evaluate(gold, tagged).f1),
        "token_f1": percent(evaluate(gold, tagged, token_level=True).f1),
        "recurring_f1": percent(recurring.f1),
        "recurring_names": sum(len(d.entities) for d in recurring_unseen(gold, names)),
    }


def recurring_unseen(documents: Iterable[Document], names: Container[int]) -> Iterator[Document]:
    """Only the entities whose name is not among `names`, and stands twice in the document."""
    for document in documents:
        text = _spaced(document.text)
        unseen = (e for e in document.entities if name_key(e.text) not in names)
        kept = tuple(entity for entity in unseen if text.count(_spaced(entity.text)) > 1)
        yield dataclasses.replace(document, entities=kept)


def _spaced(text: str) -> str:
    """Each token between spaces of its own, so that only whole tokens match."""
    return "".join(f" {token} " for token in text.casefold().split())


def case_studies(tagger: Tagger, english_test: Sequence[Document]) -> dict[str, list[str]]:
    cases = {AMFF_CASE: Document(AMFF_CASE)}
    cases |= {q: next(d for d in english_test if q in d.text) for q in CONTEXT_CASES}
    return {quote: _found(tagger, document, quote) for quote, document in cases.items()}


def _found(tagger: Tagger, document: Document, quote: str) -> list[str]:
    start = document.text.index(quote)
    entities = tagger.tag(document).entities
    return [f"{e.text} {e.label}" for e in entities if 0 <= e.start - start < len(quote)]
