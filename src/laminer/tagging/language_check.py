"""One warning when a bundled model is given a language that it does not know."""

import logging
from collections.abc import Iterator

from laminer.documents import Document
from laminer.store.catalogue import bundled_models
from laminer.store.folder import ModelFolder
from laminer.text.languages import NAMES, OTHER_SCRIPT, guess_language

logger = logging.getLogger(__name__)

# Only samples are read, so that the check costs a small part of what tagging does.
_SAMPLE_CHARACTERS = 500
_FIRST_TEXTS = 8  # of a call
_CHARACTERS_BETWEEN_SAMPLES = 50_000
_FIRST_CALLS = 200
_CALLS_BETWEEN_SAMPLES = 50
# Text in a known language outweighs this many foreign words, such as those of a stray tweet.
_MAX_CREDIT = 30


class LanguageCheck:
    """Only a model that states its languages is checked: a bundled one, or a copy of it."""

    def __init__(self, folder: ModelFolder | None) -> None:
        facts = folder and folder.manifest.facts
        self._name = folder and folder.name
        self._languages = facts.languages if facts else ()
        self._is_over = not self._languages
        self._n_calls = 0

    def watch(self, documents: Iterator[Document]) -> Iterator[Document]:
        """The same documents."""
        self._n_calls += 1
        is_skipped = self._n_calls > _FIRST_CALLS and self._n_calls % _CALLS_BETWEEN_SAMPLES
        return documents if self._is_over else self._watched(documents, bool(is_skipped))

    def _watched(self, documents: Iterator[Document], skips_start: bool) -> Iterator[Document]:
        until_sample = _CHARACTERS_BETWEEN_SAMPLES if skips_start else 0
        n_samples = credit = 0
        for document in documents:
            until_sample -= len(document.text)
            if until_sample < 0:
                n_samples += 1
                until_sample = 0 if n_samples < _FIRST_TEXTS else _CHARACTERS_BETWEEN_SAMPLES
                language, weight = guess_language(_middle(document.text))
                is_known = language in self._languages
                credit = min(credit + (weight if is_known else -weight), _MAX_CREDIT)
                if language and credit < 0 and not self._is_over:
                    self._is_over = True
                    logger.warning(self._warning(language))
            yield document

    def _warning(self, language: str) -> str:
        seen = "is not in the Latin alphabet"
        if language != OTHER_SCRIPT:
            seen = f"seems to be in {NAMES[language]}"
        known = ", ".join(NAMES.get(code, code) for code in self._languages)
        remedy = "No bundled model knows its language; `laminer train` or `distill` makes one."
        for name in bundled_models():
            facts = ModelFolder.open_bundled(name).manifest.facts
            if facts and language in facts.languages:
                remedy = f'Use --model {name}, or laminer.load("{name}").'
                break
        return f"The text {seen}, and the model {self._name} knows only {known}. {remedy}"


def _middle(text: str) -> str:
    """The start of a long text is often a header or a title."""
    start = max(len(text) - _SAMPLE_CHARACTERS, 0) // 2
    return text[start : start + _SAMPLE_CHARACTERS]
