"""Records of no tool in particular: a text or tokens, and spans under any of many names.

SpERT, GLiNER, Rasa, Dataturks and CLUENER are read this way. They differ in what their offsets
count, so each way of counting is tried against the quoted text and the edges of words.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from laminer.documents import Document, Source, Span, join_tokens
from laminer.errors import LaminerError, shorten
from laminer.formats import names
from laminer.formats.columns.token_table import find_words
from laminer.formats.offsets import Mention, is_word_edge, joined_tags, place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import Kind
from laminer.formats.records.fields import is_piece, meta_of, text_key, text_of
from laminer.formats.records.stated import Stated, stated_in
from laminer.text.phrases import PhraseMatcher

COUNTING = Kind("offset-unit", "Look at a few entities with `laminer convert --to html`.")
NAMES_ONLY = Kind(
    "names-without-offsets", "Every occurrence of such a name is taken for an entity."
)
_NOT_ENTITIES = {*names.TOKEN_NAMES, "sents", "sentences", "relations", "comments", "meta"}


class Counting(NamedTuple):
    tokens: bool
    inclusive: bool
    first: int = 0  # the offset at which a text begins

    def __str__(self) -> str:
        unit = "tokens" if self.tokens else "characters from 1" if self.first else "characters"
        return f"count {unit} and {'include' if self.inclusive else 'exclude'} the end"


@dataclass
class Survey:
    """What the first records of a file show, for those that are too short to show it."""

    keys: set[str] = field(default_factory=set)  # that hold spans
    n_spans: int = 0
    n_plain: int = 0  # records from which no annotations were read
    has_quotes: bool = False
    misfits: Counter[Counting] = field(default_factory=Counter)

    def add(self, record: dict[str, Any], key: str, options: ReadOptions) -> None:
        text, tokens, _ = _text_and_tokens(record, options)
        located = [span for span in stated_in(record[key]) or () if span.edges]
        self.n_spans += len(located)
        self.has_quotes |= any(span.quote for span in located)
        for counting in _countings(key, located, record, options) if located else ():
            mentions = (_mention(span, counting, text, tokens) for span in located)
            self.misfits[counting] += sum(not _fits(mention, text) for mention in mentions)


def holders(record: dict[str, Any], options: ReadOptions) -> list[str]:
    """The keys that hold spans. Others count only if none with a usual name does."""
    known, others = [], []
    for key, value in record.items():
        if not value or not isinstance(value, list | dict) or options.layer not in (None, key):
            continue
        name = names.plain(key)
        if key != options.layer and name in _NOT_ENTITIES:
            continue
        if not (found := stated_in(value, first_only=True)):
            continue
        if name in names.SPANS_NAMES or key == options.layer:
            # Without offsets, this may as well be the topic of the text.
            text = "" if found[0].edges else _text_and_tokens(record, options)[0]
            if found[0].edges or any(_name_in(s, text) for s in stated_in(value) or ()):
                known.append(key)
        elif found[0].edges:
            others.append(key)
    return known or others


def _name_in(span: Stated, text: str) -> Stated | None:
    """A span without offsets, if the text has its name. An object may map names to labels."""
    if span.quote and span.quote in text:
        return span
    is_swapped = span.quote and span.quote.isidentifier() and span.label in text
    is_label = (span.quote or "").isupper() or (span.quote or "").lower() in names.USUAL_LABELS
    return Stated(None, span.quote or "", span.label) if is_swapped and is_label else None


def token_key(record: dict[str, Any], options: ReadOptions) -> str | None:
    listed = [k for k, v in record.items() if isinstance(v, list) and v and isinstance(v[0], str)]
    return options.column if options.column in listed else names.find(listed, names.TOKEN_NAMES)


def empty_holder(record: dict[str, Any], survey: Survey) -> str | None:
    """The key at which a record says that it has no entities or, with null, no annotation."""
    for key, value in record.items():
        usual = names.plain(key) in names.SPANS_NAMES
        if key in survey.keys and value in (None, "", "[]", {}):
            return key
        if (usual or key in survey.keys) and stated_in(value, first_only=True) == []:
            return key
    return None


def read_record(record: Any, source: Source, options: ReadOptions, survey: Survey) -> Document:
    keys = holders(record, options)
    key = keys[0] if keys else empty_holder(record, survey) or ""
    text, tokens, used = _text_and_tokens(record, options)
    if used is None:
        text_of(record, source, options)
    sentences = (tokens,) if tokens and isinstance(record.get(used or ""), list) else None
    if options.for_tagging:  # what may be the user's own stays, and annotations would go stale
        keys = [key for key in [*keys, key] if names.plain(key) in names.SPANS_NAMES]
        meta = meta_of(record, options, used, *keys)
        identity = {"id": record.get("id"), "meta": meta, "source": source}
        return Document(text, sentences=sentences, annotated=False, **identity)
    stated = stated_in(record[key]) if keys else []
    if stated is None:
        raise unreadable(record, key, source)
    located = [span for span in stated if span.edges]
    named = [_name_in(span, text) or span for span in stated if not span.edges]
    mentions = list(_found(named, text, source, options))
    if located:
        counting = _counting(_countings(key, located, record, options), survey, source, options)
        other = counting._replace(inclusive=not counting.inclusive)
        undecided = survey.misfits[other] == survey.misfits[counting]
        if counting.tokens and undecided and key not in ("ner", "entities"):
            options.problems.add(COUNTING, source, f"the offsets are taken to {counting}")
        mentions += (_mention(span, counting, text, tokens) for span in located)
        for span, mention in zip(located, mentions[-len(located) :], strict=True):
            if mention.start < 0 and counting.tokens:
                raise LaminerError(
                    f"{source}: the entity at {span.edges} is empty or outside the {len(tokens)} "
                    f"tokens, if its offsets {counting}. Mend it."
                )
    return Document(
        text,
        place(text, joined_tags(text, mentions), source, options.problems, from_browser=True),
        id=record.get("id"),
        meta=meta_of(record, options, used, key, *keys),
        sentences=sentences,
        annotated=record[key] is not None,
        source=source,
    )


def unreadable(record: dict[str, Any], key: str, source: Source) -> LaminerError:
    return LaminerError(
        f'{source}: "{key}" seems to hold entities in a shape that Laminer does not know: '
        f'{shorten(str(record[key]), 100)}. Write them as "entities": '
        '[{"start": 0, "end": 4, "label": "LOC"}], or read the text alone with --format jsonl.'
    )


def _text_and_tokens(
    record: dict[str, Any], options: ReadOptions
) -> tuple[str, tuple[Span, ...], str | None]:
    """The text, the offsets of its tokens if it has some, and the key that the text came from."""
    key, words_key = text_key(record, options), token_key(record, options)
    words = list(map(str, record[words_key])) if words_key else []
    if key is not None:
        return record[key], (words and find_words(record[key], words)) or (), key
    if not words:
        return "", (), names.find((k for k, v in record.items() if v == []), names.TOKEN_NAMES)
    text, [tokens] = join_tokens([words])
    return text, tokens, words_key


def _countings(
    key: str, spans: list[Stated], record: dict[str, Any], options: ReadOptions
) -> list[Counting]:
    """The ways of counting that a record allows, with the custom of its shape first."""
    inclusive = spans[0].includes_end
    by_character = [Counting(False, inclusive), Counting(False, not inclusive)]
    from_one = [Counting(False, True, 1), Counting(False, False, 1)]
    if token_key(record, options) is None and not spans[0].counts_tokens:
        return by_character + from_one
    inclusive = names.plain(key) == "ner"  # GLiNER and DyGIE include the end, and SpERT does not
    by_token = [Counting(True, inclusive), Counting(True, not inclusive)]
    if spans[0].counts_tokens:
        return by_token
    has_text = text_key(record, options) is not None
    return by_character + by_token + from_one if has_text else by_token + by_character


def _counting(
    allowed: list[Counting], survey: Survey, source: Source, options: ReadOptions
) -> Counting:
    """The custom stands unless another way fits far better: some spans do end inside a word."""
    usual = allowed[0]
    best = min(allowed, key=lambda counting: survey.misfits.get(counting, survey.n_spans))
    wrong = survey.misfits[usual]
    enough = 1 if survey.has_quotes or usual.tokens or best.tokens else max(2, survey.n_spans / 2)
    if wrong < enough or survey.misfits[best] > wrong / 10 or best not in survey.misfits:
        return usual
    options.problems.add(COUNTING, source, f"the offsets fit the text only if they {best}")
    return best


def _mention(span: Stated, counting: Counting, text: str, tokens: tuple[Span, ...]) -> Mention:
    assert span.edges
    start, end = span.edges[0] - counting.first, span.edges[1] - counting.first + counting.inclusive
    if counting.tokens:
        inside = 0 <= start < end <= len(tokens)
        start, end = (tokens[start][0], tokens[end - 1][1]) if inside else (-1, -1)
    label, quote, found = span.label, span.quote, text[start:end]
    if quote is not None and quote != found and label == found:  # in a list, either may be first
        label, quote = quote, label
    if quote and is_piece(quote, found):
        quote = found
    return Mention(start, end, label, quote, span.score)


def _fits(mention: Mention, text: str) -> bool:
    start, end = mention.start, mention.end
    if not 0 <= start < end <= len(text):
        return False
    if mention.quote is not None:
        return "".join(mention.quote.split()) == "".join(text[start:end].split()) and (
            not text[end - 1].isspace() or mention.quote[-1:].isspace()
        )
    return is_word_edge(text, start) and is_word_edge(text, end) and not text[end - 1].isspace()


def _found(
    spans: list[Stated], text: str, source: Source, options: ReadOptions
) -> Iterator[Mention]:
    """The occurrences of names that came without offsets, as a language model often gives them."""
    if not spans:
        return
    options.problems.add(NAMES_ONLY, source, "entities are given by name, without offsets")
    labels: dict[str, str] = {}
    for span in spans:
        if labels.setdefault(name := span.quote or "", span.label) != span.label:
            raise LaminerError(
                f"{source}: {shorten(name)} is both {labels[name]} and {span.label}, and has no "
                "offsets to tell which is where. Add them."
            )
    matcher = PhraseMatcher(((name, name) for name in labels), match_case=True)
    for name in sorted(labels.keys() - {name for _, _, name in matcher.find_all(text)}):
        raise LaminerError(
            f"{source}: the entity {shorten(name)} has no offsets, and the text does not hold it "
            "as whole words. Add its start and end."
        )
    yield from (Mention(a, b, labels[name]) for a, b, name in matcher.find(Document(text)))
