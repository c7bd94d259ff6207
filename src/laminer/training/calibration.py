"""The CRF's temperature, chosen so that an entity's score is its chance of being right."""

from collections.abc import Sequence

import numpy as np

from laminer.documents import Document
from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.layers.crf import CRF
from laminer.tagging.tagger import Scorer, Tagger
from laminer.text.alignment import trimmed_span
from laminer.text.tokens import TokenRule

_TEMPERATURES = [round(1.15**power, 2) for power in range(-1, 12)]
_MIN_ENTITIES = 100


def fit_temperature(dev: Sequence[Document], rule: TokenRule, scorer: Scorer, crf: CRF) -> float:
    """The one with the least log loss on dev's predictions. It never changes which are made."""
    if sum(len(document.entities) for document in dev) < _MIN_ENTITIES:
        return 1.0
    recorded: list[Floats] = []

    def record(passages: Sequence[Passage]) -> Floats:
        recorded.append(scorer(passages))
        return recorded[-1]

    def log_loss(temperature: float) -> float:
        replay = iter(recorded)
        source = (lambda _: next(replay)) if recorded else record
        chances = []
        tagged = Tagger(rule, source, crf.decoder(temperature)).tag_many(dev)
        for truth, guess in zip(dev, tagged, strict=True):
            right = {(trimmed_span(entity), entity.label) for entity in truth.entities}
            for entity in guess.entities:
                if truth.labels is None or entity.label in truth.labels:
                    score = entity.score or 0
                    is_right = (trimmed_span(entity), entity.label) in right
                    chances.append(score if is_right else 1 - score)
        return float(-np.log(np.maximum(chances, 1e-6)).sum())

    return min([1.0, *_TEMPERATURES], key=log_loss)
