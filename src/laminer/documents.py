"""Documents and entities: frozen values whose offsets index the text exactly as given."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from laminer.errors import LaminerError, shorten

MAX_CHARACTERS = 20_000_000

Span = tuple[int, int]
Sentences = tuple[tuple[Span, ...], ...]


@dataclass(frozen=True, slots=True)
class Entity:
    """`text[start:end]` of a document, with a label.

    `score` is the model's probability of exactly this span and label; gold entities have none.
    `repaired` marks an entity read from tags that break their scheme, such as `O I-PER` in IOB2.
    `line` is where its file states it, if that is not where the document starts.
    """

    start: int
    end: int
    label: str
    text: str = field(default="", kw_only=True)
    score: float | None = field(default=None, kw_only=True)
    repaired: bool = field(default=False, kw_only=True, compare=False, repr=False)
    line: int | None = field(default=None, kw_only=True, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Source:
    """Where a document starts in its file."""

    path: str
    line: int
    unit: str = "line"  # a binary file has rows instead
    token_lines: Sequence[int] = field(default=(), compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.path}, {self.unit} {self.line}"


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its entities, which may overlap and are ordered by (start, -end, label).

    `sentences` holds the offsets of each sentence's tokens if the text came tokenized.
    `annotated` is False while nobody has looked for entities, which differs from finding none.
    `labels` names the labels that were looked for; None means all of them.
    """

    text: str
    entities: tuple[Entity, ...] = ()
    id: str | int | None = field(default=None, kw_only=True)
    meta: Mapping[str, Any] = field(default_factory=dict, kw_only=True, hash=False)
    sentences: Sentences | None = field(default=None, kw_only=True, repr=False)
    annotated: bool = field(default=True, kw_only=True, repr=False)
    labels: frozenset[str] | None = field(default=None, kw_only=True, repr=False)
    source: Source | None = field(default=None, kw_only=True, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise LaminerError(f"A document's text must be a str, not {type(self.text).__name__}.")
        if len(self.text) > MAX_CHARACTERS:
            raise too_long(self.place)
        entities = sorted(map(self._quoted, self.entities), key=_entity_order)
        object.__setattr__(self, "entities", tuple(entities))
        previous_end, length = 0, len(self.text)
        for sentence in self.sentences or ():
            for start, end in sentence:
                if not previous_end <= start < end <= length:
                    raise LaminerError(
                        f"{self.place}: the token at {start}-{end} is empty, out of order or "
                        f"outside the text ({len(self.text)} characters)."
                    )
                previous_end = end

    @classmethod
    def from_tokens(cls, sentences: Iterable[Iterable[str]], **fields: Any) -> Self:
        """Join tokens with spaces and sentences with line breaks. Tagging keeps these tokens."""
        text, spans = join_tokens(sentences)
        return cls(text, sentences=spans, **fields)

    @classmethod
    def _derived(cls, **fields: Any) -> Self:
        """From all fields, where code made the offsets from the text: they need no check."""
        document = object.__new__(cls)
        for name, value in fields.items():
            object.__setattr__(document, name, value)
        if len(document.text) > MAX_CHARACTERS:
            raise too_long(document.place)
        return document

    @property
    def place(self) -> str:
        """How a message names this document."""
        if self.source is not None:
            return str(self.source)
        return f"Document {shorten(self.text) if self.id is None else repr(self.id)}"

    def place_of(self, entity: Entity) -> Source | str:
        """Where a message should send the user to mend one of its entities."""
        if self.source is None:
            return self.place
        return Source(self.source.path, entity.line or self.source.line, self.source.unit)

    def places_at(self, offsets: Iterable[int]) -> list[Source | str]:
        """Likewise for offsets. In a file with a token on each line, they have lines too."""
        source = self.source
        if source is None or not source.token_lines:
            return [source or self.place for _ in offsets]
        ends = [end for sentence in self.sentences or () for _, end in sentence][:-1]
        return [Source(source.path, source.token_lines[bisect_right(ends, o)]) for o in offsets]

    def _repr_html_(self) -> str:
        from laminer.reports.highlight import notebook_html

        return notebook_html(self)

    def _quoted(self, entity: Entity) -> Entity:
        """Check an entity against the text, and fill in its own text if it has none."""
        start, end = entity.start, entity.end
        if not 0 <= start < end <= len(self.text):
            raise LaminerError(
                f"{self.place}: the entity at {start}-{end} is empty or outside the text "
                f"({len(self.text)} characters). Offsets count from 0 and exclude the end."
            )
        if not entity.label:
            raise LaminerError(f"{self.place}: the entity at {start}-{end} has no label.")
        found = self.text[start:end]
        if entity.text == found:
            return entity
        if entity.text:
            raise LaminerError(
                f"{self.place}: the entity {shorten(entity.text)} has offsets {start}-{end}, where "
                f"the text reads {shorten(found)}. Offsets count code points and exclude the end."
            )
        return replace(entity, text=found)


def _entity_order(entity: Entity) -> tuple[int, int, str]:
    return entity.start, -entity.end, entity.label


def too_long(place: str) -> LaminerError:
    return LaminerError(
        f"{place}: a document may have at most {MAX_CHARACTERS:,} characters. Split it; for a "
        "text file, --documents paragraph or --documents line does so."
    )


def join_tokens(sentences: Iterable[Iterable[str]]) -> tuple[str, Sentences]:
    """Make a text for tokens that came without one, and give their offsets in it."""
    lines, spans, offset = [], [], 0
    for sentence in sentences:
        if isinstance(sentence, str):
            raise LaminerError('Give a list of sentences, each a list of tokens: [["Hi", "."]].')
        # A blank token needs a character, or it would have no offsets of its own.
        if words := [word or " " for word in sentence]:
            lines.append(" ".join(words))
            spans.append(tuple([(offset, (offset := offset + len(w) + 1) - 1) for w in words]))
    return "\n".join(lines), tuple(spans)
