"""A `fast` network in the compiled core, which goes from text to entities in one call."""

from collections.abc import Callable
from typing import Any

import numpy as np

from laminer import core
from laminer.backends.forking import fork_barrier
from laminer.documents import Document, Entity
from laminer.features.batches import WindowSettings
from laminer.features.lexicon import Lexicon, phrase_keys
from laminer.features.vectors import Arrays, WholeWordVectors, WordVectors
from laminer.features.vocabulary import Vocabulary, memory_key
from laminer.text.normalization import normal_form
from laminer.text.tokens import TokenizerSettings, compiled_tokenizer

_CACHE_BYTES = 80_000_000
_LARGEST_WINDOW = 2**30  # more tokens than any document has


def can_run(weights: Arrays, window_settings: WindowSettings) -> bool:
    """Whether the core is there and this is a network of the `fast` family, with no encoder."""
    is_fast = "sentence_lstm.separator" in weights and "from_encoder.weight" not in weights
    return is_fast and not window_settings.by_sentence and core.kernels() is not None


class NativeNetwork:
    """`weights` are the network's `state_dict` as arrays. Threads may share it."""

    def __init__(
        self,
        weights: Arrays,
        labels: tuple[str, ...],
        tokenizer: TokenizerSettings,
        vocabulary: Vocabulary,
        lexicon: Lexicon | None = None,
        window_settings: WindowSettings = WindowSettings(),  # noqa: B008
        temperature: float = 1.0,
    ) -> None:
        self.labels, self.n_layers = labels, len(weights["crf.start"])
        self._vocabulary = vocabulary
        kernels, sizes = core.kernels(), window_settings
        assert kernels is not None
        row, passage, sentences = (
            min(size or 0, _LARGEST_WINDOW)
            for size in (sizes.row_tokens, sizes.passage_tokens, sizes.passage_sentences)
        )
        words = core.extension.Vocabulary(
            vocabulary.characters,
            vocabulary.frequent_words,
            vocabulary.lower_case,
            _compiled_vectors(vocabulary.vectors),
        )
        phrases = None
        if lexicon is not None:
            phrases = core.extension.Lexicon(lexicon.table.values, len(lexicon.phrases))
        self._model = core.extension.Model(
            kernels,
            weights,
            compiled_tokenizer(tokenizer),
            words,
            phrases,
            (row, passage, sentences),
            temperature,
            _CACHE_BYTES,
        )

    def tag(
        self, documents: list[Document], min_score: float, check: Callable[[], object]
    ) -> list[list[Entity]]:
        """`check` is called many times a second in a long call, which it may end by raising."""
        with fork_barrier:
            return self._model.tag(documents, min_score, self.labels, Entity, self._describe, check)

    def _describe(self, words: list[str]) -> dict[str, Any]:
        """For the new words that the core cannot describe itself; see native/words/vocabulary.h."""
        keys = [memory_key(normal_form(word)) for word in words]
        arrays = self._vocabulary.encode(words)
        return arrays | {"memory_keys": keys, "phrase_keys": phrase_keys(words)}


def _compiled_vectors(vectors: WordVectors) -> "core.extension.WordVectors | None":
    if not isinstance(vectors, WholeWordVectors):
        return None
    arrays = vectors.arrays
    if "rows" in arrays:
        numbers, codes = arrays["rows"].astype(np.float32), np.zeros((0, 0), np.uint8)
    else:
        numbers, codes = arrays["centroids"], arrays["codes"]
    return core.extension.WordVectors(vectors.width, arrays["keys"], numbers, codes)
