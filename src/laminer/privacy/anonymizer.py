"""The Anonymizer: a string in and a string out, and back again."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from laminer.documents import Entity
from laminer.errors import LaminerError, PathLike
from laminer.privacy.detection import Detector
from laminer.privacy.edits import Edit, edited, undoing
from laminer.privacy.fields import Field
from laminer.privacy.key import Key, KeyFile
from laminer.privacy.mentions import Mentions
from laminer.privacy.restoring import Restorer
from laminer.privacy.stand_ins import IRREVERSIBLE, STYLES, StandIns, Style
from laminer.tagging.loading import load
from laminer.tagging.options import TagOptions
from laminer.tagging.tagger import Tagger

PERSONAL_DATA = "personal-data"

Replaced = list[tuple[Entity, str]]  # the items of a text, each with its stand-in


class Anonymizer:
    """Replaces the personal data in a text by stand-ins, and puts it back afterwards.

    It remembers every value that it has hidden, and `restore` gives any of them to whoever writes
    its stand-in. So use one for each user or conversation; they can share a loaded `Tagger`.
    Threads may share an anonymizer.

    Args:
        model: A model as for `load`, or a `Tagger`. The validated patterns are added to any.
        replace: "numbered" for `[PERSON_1]`, "hash" for `[PERSON_5f0c2ab91d3e]`, "fake" for a
            realistic value, "label" for `[PERSON]`, or "mask" for asterisks. The last two cannot
            be restored.
        key: A file that keeps the stand-ins from run to run, and is made if it is missing. It
            holds the hidden values. Without one they are kept in memory.
        keep: Labels to leave visible.
        allow: Words and phrases to leave visible, in any letter case.
        patterns: Maps regular expressions to labels. Their matches are hidden too.
        phrases: Maps phrases to labels. They are always hidden.
        min_score: Hide every span that has this probability. By default the model decides.
    """

    def __init__(
        self,
        model: PathLike | Tagger = PERSONAL_DATA,
        replace: Style = "numbered",
        key: PathLike | Key | None = None,
        keep: Collection[str] = (),
        allow: Collection[str] = (),
        *,
        patterns: Mapping[str, str] | None = None,
        phrases: Mapping[str, str] | None = None,
        min_score: float = 0,
    ) -> None:
        if replace not in STYLES:
            raise LaminerError(f"replace is one of {', '.join(STYLES)}, not {replace!r:.60}.")
        options = TagOptions(patterns=patterns, phrases=phrases, min_score=min_score)
        tagger = model if isinstance(model, Tagger) else load(model)
        self._detector = Detector(tagger, options, _strings(keep, "keep"), _strings(allow, "allow"))
        self._style, self._lock = replace, threading.Lock()
        self._file = None if key is None or isinstance(key, Key) else KeyFile(key)
        self._use(self._file.read() if self._file else key if isinstance(key, Key) else Key())

    def anonymize(self, text: str) -> str:
        """The text with a stand-in in place of each item of personal data."""
        return self.anonymize_many([text])[0]

    def anonymize_many(self, texts: Iterable[str]) -> list[str]:
        """Anonymise several texts at once, which is faster and writes the key file only once."""
        if isinstance(texts, str):
            raise LaminerError("anonymize_many takes several texts. For one, call anonymize.")
        given, results = list(map(_checked, texts)), []
        with self._updating():
            found = self._detector.detect(given, [""] * len(given), self._known)
            for text, items in zip(given, found, strict=True):
                edits = self._stand_ins.edits(text, items)
                results.append(result := edited(text, edits))
                if edits and self._style not in IRREVERSIBLE:
                    undo = undoing(text, edits)
                    is_plain = self._style != "fake" and self._restorer.is_plain(text, result, undo)
                    self._key.set_spellings(result, None if is_plain else undo)
        return results

    def find(self, text: str) -> list[Entity]:
        """The items that `anonymize` would replace, in order. The key does not change.

        An item has no score if it was found only as another occurrence of a hidden value.
        """
        with self._lock:
            return self._detector.detect([_checked(text)], [""], self._known, learns=False)[0]

    def restore(self, text: str) -> str:
        """The text with the real value in place of each stand-in that the key knows.

        A text that is just as `anonymize` returned it comes back character for character. In any
        other, each value has one spelling, which for a person is the fullest name.
        """
        with self._lock:
            return self._current_restorer().restore(_checked(text))

    def restore_stream(self, chunks: Iterable[str]) -> Iterator[str]:
        """Restore a text that arrives in pieces, which may cut a stand-in anywhere."""
        with self._lock:
            return Restorer(self._current_restorer().key).restore_stream(map(_checked, chunks))

    def _anonymize_fields(
        self, content: str, fields: Sequence[Field]
    ) -> tuple[str, list[Replaced]]:
        """For `privacy.files`: a file's content with only its fields changed."""
        edits: list[Edit] = []
        replaced: list[Replaced] = []
        with self._updating():
            texts, headings = [f.text for f in fields], [f.heading for f in fields]
            found = self._detector.detect(texts, headings, self._known)
            for field, items in zip(fields, found, strict=True):
                own = self._stand_ins.edits(field.text, items)
                edits += field.in_file(own)
                replaced.append([(item, edit.text) for item, edit in zip(items, own, strict=True)])
            result = edited(content, edits)
            if edits and self._style not in IRREVERSIBLE:
                self._key.set_spellings(result, undoing(content, edits))
        return result, replaced

    @contextmanager
    def _updating(self) -> Iterator[None]:
        with self._lock, self._file.updating() if self._file else nullcontext(self._key) as key:
            if key is not self._key:
                self._use(key)
            yield

    def _current_restorer(self) -> Restorer:
        if self._file and (key := self._file.read()) is not self._key:
            self._use(key)
        return self._restorer

    def _use(self, key: Key) -> None:
        self._key, self._restorer, self._known = key, Restorer(key), Mentions()
        self._stand_ins = StandIns(key, self._style)
        for entry in key.entries:
            self._known.add_if_distinctive(entry.value, entry.label)


def _checked(text: Any) -> str:
    if not isinstance(text, str):  # its content may be personal, so only its type is named
        raise LaminerError(f"A text must be a str, not {type(text).__name__}.")
    return text


def _strings(given: Any, name: str) -> list[str]:
    strings = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(string, str) for string in strings):
        raise LaminerError(f"{name} is a list of strings, not {given!r:.60}.")
    return strings
