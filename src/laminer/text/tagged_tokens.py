"""Tokens and tags in the shapes that `Document.from_tokens` takes."""

from collections.abc import Iterable, Sequence
from typing import Any

from laminer.errors import LaminerError
from laminer.text.schemes import decode_tags

Rows = list[list[str]]  # one for each sentence

_TOKENS = 'Give a list of sentences, each a list of tokens: [["Hi", "."]].'
_TAGS = 'Give a list of tags for each sentence: [["B-LOC", "O"]]. For numbers, give their names.'


def tokens_and_tags(sentences: Any, tags: Any) -> tuple[Rows, Rows | None]:
    sentences = _listed(sentences, _TOKENS)
    if tags is not None:
        tags = _listed(tags, _TAGS)
        if sentences and _are_strings(sentences) and _are_strings(tags):
            sentences, tags = [sentences], [tags]
        tags = [_listed(row, _TAGS) for row in tags]
    rows = [_listed(sentence, _TOKENS) for sentence in sentences]
    if tags is None and any(rows) and all(_is_pair(item) for row in rows for item in row):
        rows, tags = ([[pair[side] for pair in row] for row in rows] for side in (0, 1))
    if not all(map(_are_strings, rows)):
        raise LaminerError(_TOKENS)
    if tags is not None:
        if not all(_are_strings(row) and all(row) for row in tags):
            raise LaminerError(_TAGS)
        if len(tags) != len(rows):
            raise LaminerError(f"There are {len(rows)} sentence(s), and tags for {len(tags)}.")
        for number, (row, own) in enumerate(zip(rows, tags, strict=True), 1):
            if len(row) != len(own):
                raise LaminerError(f"Sentence {number} has {len(row)} token(s), {len(own)} tag(s).")
    return rows, tags


def entities_of_tags(
    tags: Rows, sentences: Iterable[Sequence[tuple[int, int]]]
) -> list[tuple[int, int, str]]:
    """`sentences` holds the tokens' offsets, and has no entry for an empty sentence."""
    return [
        (spans[chunk.start][0], spans[chunk.end - 1][1], chunk.label)
        for own, spans in zip(filter(None, tags), sentences, strict=True)
        for chunk in decode_tags(own)
    ]


def _listed(items: Any, advice: str) -> list[Any]:
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise LaminerError(advice)
    return list(items)


def _are_strings(items: Iterable[Any]) -> bool:
    return all(isinstance(item, str) for item in items)


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2
