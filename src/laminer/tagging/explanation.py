"""What a network weighed in finding each entity of a document.

Weights show where information could flow. They do not prove that it decided the label.
"""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from laminer.backends.onnx import OnnxBackend
from laminer.documents import Document, Entity, Span
from laminer.features.batches import WindowSettings
from laminer.features.passages import Passage
from laminer.features.vectors import Arrays
from laminer.formats import entity_to_json
from laminer.text.tokens import TokenizerSettings, tokenize

# Keeps the mean of no occurrences at zero, and that of a few doubtful ones small.
MEMORY_PRIOR = 0.1
_MOST_SOURCES = 5

# For one token: the kind of evidence, then the first and last token of a source, and its weight
_Weights = Iterator[tuple[str, int, int, float]]


@dataclass(frozen=True)
class Evidence:
    start: int
    end: int
    text: str
    weight: float  # from 0 to 1, the mean over the entity's tokens


@dataclass(frozen=True)
class Explanation:
    """`evidence` has an entry for each of the document's entities: its heaviest sources, by kind.

    The kinds are "mentions", "character_attention", "word_attention", "word_pooling" and
    "sentence_attention", as far as the preset has them.
    """

    document: Document
    fusion_weights: Mapping[str, float]
    evidence: tuple[Mapping[str, list[Evidence]], ...]

    def to_dict(self) -> dict[str, Any]:
        entities = [
            entity_to_json(entity)
            | {"evidence": {k: list(map(dataclasses.asdict, v)) for k, v in evidence.items()}}
            for entity, evidence in zip(self.document.entities, self.evidence, strict=True)
        ]
        weights = dict(self.fusion_weights)
        return {"text": self.document.text, "fusion_weights": weights, "entities": entities}


@dataclass(frozen=True)
class Explainer:
    tokenizer: TokenizerSettings
    window_settings: WindowSettings
    backend: OnnxBackend
    fusion_weights: Mapping[str, float]

    def evidence(self, document: Document) -> list[dict[str, list[Evidence]]]:
        """For each of the document's entities, its heaviest sources by kind."""
        tokens = tokenize(document, self.tokenizer)
        whole, owners = Passage.of(tokens), dict[int, list[tuple[Entity, int]]]()
        for entity in document.entities:
            own = range(*tokens.starts.searchsorted([entity.start, entity.end]))
            for token in own:
                owners.setdefault(token, []).append((entity, len(own)))
        sums: defaultdict[Entity, defaultdict[str, Counter[Span]]]
        sums = defaultdict(lambda: defaultdict(Counter))
        for shift, start, end, read_end in self.window_settings.passages(whole):
            if not (wanted := [t for t in range(start, end) if t in owners]):
                continue
            features = self.backend.features([whole.part(shift, read_end)])
            notes = features | self.backend.attention(features)
            for token in wanted:
                for kind, first, last, weight in _weights(notes, token - shift):
                    span = tokens.starts.item(shift + first), tokens.ends.item(shift + last)
                    for entity, length in owners[token]:
                        sums[entity][kind][span] += weight / length  # type: ignore[assignment]

        def heaviest(weights: Counter[Span]) -> list[Evidence]:
            top = weights.most_common(_MOST_SOURCES)
            return [Evidence(a, b, document.text[a:b], round(w, 4)) for (a, b), w in top]

        return [{k: heaviest(w) for k, w in sums[e].items()} for e in document.entities]


def _weights(notes: Arrays, token: int) -> _Weights:
    if "memory_gates" in notes:
        same = np.flatnonzero(notes["mentions"] == notes["mentions"][token])
        others = same[same != token]
        gates = notes["memory_gates"][others, 0]
        shares = gates / (gates.sum() + MEMORY_PRIOR)
        for other, share in zip(others.tolist(), shares.tolist(), strict=True):
            yield "mentions", other, other, share
    if "rows" in notes:
        yield from _attention(notes, token)


def _attention(notes: Arrays, token: int) -> _Weights:
    row, rows, lengths = notes["row_ids"][token], notes["rows"], notes["row_lengths"]
    places = {"character_attention": token, "word_attention": token, "word_pooling": row}
    for kind in places.keys() & notes.keys():
        weights = notes[kind][places[kind], : lengths[row]].tolist()
        for other, weight in zip(rows[row].tolist(), weights, strict=False):
            yield kind, other, other, weight
    between = notes.get("sentence_pooling", [None])[0]  # one for the whole passage
    if "sentence_attention" in notes:
        between = notes["sentence_attention"][0, row]
    for other, weight in enumerate([] if between is None else between.tolist()):
        yield "sentence_attention", rows.item(other, 0), rows.item(other, -1), weight
