"""Documents and entities: frozen values whose offsets index the text exactly as given."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import index
from typing import Any, Self

from laminer.errors import LaminerError, shorten

MAX_CHARACTERS = 20_000_000

Span = tuple[int, int]
Sentences = tuple[tuple[Span, ...], ...]


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled span of a document's text.

    Attributes:
        start: The index of its first character.
        end: The index after its last character.
        label: Its type, such as "PER".
        text: `document.text[start:end]`. A `Document` fills this in.
        score: The model's probability of exactly this span and label. Gold entities have none.
        repaired: Whether its tags broke their scheme, as `O I-PER` does in IOB2.
        line: Where its file states it, if that is not where the document starts.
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
    """A text and its entities, as in `Document("Oslo won.", [(0, 4, "LOC")])`. It is immutable.

    Attributes:
        text: The text, exactly as given.
        entities: They may overlap, and are ordered by start, the longest first. Each may be given
            as an `Entity`, as `(start, end, label)`, or as a dict with those three keys.
        id: The identifier that its file or its maker gave it.
        meta: Any other fields, which tagging keeps.
        sentences: The offsets of each sentence's tokens, if the text came tokenized.
        annotated: False while nobody has looked for entities, which differs from finding none.
        labels: The labels that were looked for. None means all of them.
        source: The file and line that it was read from.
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
        if isinstance(self.entities, str | Mapping) or not isinstance(self.entities, Iterable):
            raise self._misshapen(self.entities)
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
    def from_tokens(
        cls, sentences: Iterable[Iterable[Any]], tags: Iterable[Any] | None = None, **fields: Any
    ) -> Self:
        """Make a document of text that is already tokenized. Tagging keeps these tokens.

        Its text has spaces between the tokens and line breaks between the sentences.

        Args:
            sentences: A list of tokens for each sentence, or a list of `(token, tag)` pairs.
            tags: A list of tags such as "B-LOC" for each sentence, in any scheme. With tags, a
                single sentence needs no outer list.
            **fields: Other attributes of the document, such as `id`.
        """
        from laminer.text.tagged_tokens import entities_of_tags, tokens_and_tags

        tokens, tags = tokens_and_tags(sentences, tags)
        text, spans = join_tokens(tokens)
        if tags is not None:
            if "entities" in fields:
                raise LaminerError("Give either tags or entities, not both.")
            fields["entities"] = entities_of_tags(tags, spans)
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

    def _tagged(self, entities: Iterable[Entity], labels: frozenset[str] | None) -> Self:
        """With entities that were made from its text, so that they need no check."""
        if type(self) is not Document:  # a subclass may have fields and checks of its own
            return replace(self, entities=tuple(entities), annotated=True, labels=labels)
        return self._derived(
            text=self.text,
            entities=tuple(sorted(entities, key=_entity_order)),
            id=self.id,
            meta=self.meta,
            sentences=self.sentences,
            annotated=True,
            labels=labels,
            source=self.source,
        )

    @property
    def place(self) -> str:
        """How a message names this document."""
        if self.source is not None:
            return str(self.source)
        return f"Document {shorten(self.text) if self.id is None else repr(self.id)}"

    def place_of(self, entity: Entity) -> Source | str:
        """Where a message should send the user to fix one of its entities."""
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

    def _misshapen(self, given: object) -> LaminerError:
        return LaminerError(
            f'{self.place}: give its entities as a list such as [(0, 4, "LOC")], of whole numbers '
            f"and a label, not {given!r:.60}."
        )

    def _converted(self, given: Any) -> Entity:
        try:
            if isinstance(given, Entity):
                return replace(given, start=index(given.start), end=index(given.end))
            if isinstance(given, Mapping):
                quoted = {key: given[key] for key in ("text", "score") if key in given}
                start, end, label = given["start"], given["end"], given["label"]
            else:
                (start, end, label), quoted = given, {}
            if isinstance(label, str) and isinstance(quoted.get("text", ""), str):
                return Entity(index(start), index(end), label, **quoted)
        except (TypeError, ValueError, KeyError):
            pass
        raise self._misshapen(given)

    def _quoted(self, entity: Entity) -> Entity:
        """Check an entity against the text, and fill in its own text if it has none."""
        if not (isinstance(entity, Entity) and type(entity.start) is type(entity.end) is int):
            entity = self._converted(entity)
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
        # A blank token needs a character, or it would have no offsets of its own.
        if words := [word or " " for word in sentence]:
            lines.append(" ".join(words))
            spans.append(tuple([(offset, (offset := offset + len(w) + 1) - 1) for w in words]))
    return "\n".join(lines), tuple(spans)
