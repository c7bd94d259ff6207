"""Tag schemes: between per-token tags such as `B-PER` and labelled ranges of tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from laminer.errors import LaminerError

# Each scheme's prefixes for the first, an inner, the last, and the only token of an entity.
# IOB1 alone depends on context: it writes B where an entity follows another of its label.
SCHEMES = {
    "IO": "IIII",
    "IOB1": "IIII",
    "IOB2": "BIIB",
    "BIOES": "BIES",
    "BILOU": "BILU",
    "BMES": "BMES",
}
_ALIASES = {"BIO": "IOB2", "IOBES": "BIOES", "BILUO": "BILOU"}
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}


class Chunk(NamedTuple):
    """Tokens `start` to `end` (exclusive) form an entity."""

    start: int
    end: int
    label: str


def scheme_named(name: str) -> str:
    scheme = _ALIASES.get(name.upper(), name.upper())
    if scheme not in SCHEMES:
        raise LaminerError(f"There is no tag scheme {name!r}. Choose from {', '.join(SCHEMES)}.")
    return scheme


def has_prefix(tag: str) -> bool:
    return len(tag) > 2 and tag[1] == "-" and tag[0] in _ROLES


@lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str]:
    """Prefix and label. A bare label, such as `PER`, counts as `I-PER`."""
    return (tag[0], tag[2:]) if has_prefix(tag) else ("I", tag)


def decode_tags(tags: Sequence[str]) -> list[Chunk]:
    """Read tags of any scheme as conlleval does: a tag that cannot go on starts an entity."""
    chunks = []
    start, open_label = 0, None
    for index, tag in enumerate(tags):
        if tag == "O" and open_label is None:
            continue
        prefix, label = split_tag(tag)
        role = "O" if tag == "O" else _ROLES[prefix]
        if open_label is not None and (role in "OBS" or label != open_label):
            chunks.append(Chunk(start, index, open_label))
            open_label = None
        if role != "O" and open_label is None:
            start, open_label = index, label
        if role in "ES":
            chunks.append(Chunk(start, index + 1, label))
            open_label = None
    if open_label is not None:
        chunks.append(Chunk(start, len(tags), open_label))
    return chunks


def encode_tags(chunks: Iterable[Chunk], length: int, scheme: str) -> list[str]:
    """Tags for chunks that are in order and do not overlap."""
    tags = ["O"] * length
    previous = None
    for chunk in chunks:
        prefixes = _prefixes(chunk, previous, scheme)
        tags[chunk.start : chunk.end] = [f"{prefix}-{chunk.label}" for prefix in prefixes]
        previous = chunk
    return tags


def well_formed(tags: Sequence[str], chunks: Sequence[Chunk], scheme: str) -> list[bool]:
    """For each chunk decoded from `tags`, whether the scheme would have written it that way."""
    return [
        _prefixes(chunk, previous, scheme)
        == "".join(split_tag(tag)[0] for tag in tags[chunk.start : chunk.end])
        for previous, chunk in zip([None, *chunks], chunks, strict=False)
    ]


def detect_scheme(
    sentences: Iterable[tuple[Sequence[str], Sequence[Chunk]]], counts: Iterable[int] | None = None
) -> str:
    """The scheme that explains most of the decoded entities; IOB2 wins a tie.

    `counts` says how often each sequence occurs, if not once.
    """
    shapes: Counter[tuple[str, bool]] = Counter()
    for (tags, chunks), count in zip(sentences, counts or repeat(1), strict=False):
        for previous, chunk in zip([None, *chunks], chunks, strict=False):
            prefixes = "".join(split_tag(tag)[0] for tag in tags[chunk.start : chunk.end])
            shapes[prefixes, touches(previous, chunk)] += count

    def explained(scheme: str) -> int:
        return sum(
            count
            for (prefixes, touching), count in shapes.items()
            if prefixes == _spell(len(prefixes), touching, scheme)
        )

    return max(["IOB2", "IO", "IOB1", "BIOES", "BILOU", "BMES"], key=explained)


def touches(previous: Chunk | None, chunk: Chunk) -> bool:
    """Whether a chunk directly follows one of its label, which IO tags cannot show."""
    return previous is not None and (previous.end, previous.label) == (chunk.start, chunk.label)


def _prefixes(chunk: Chunk, previous: Chunk | None, scheme: str) -> str:
    return _spell(chunk.end - chunk.start, touches(previous, chunk), scheme)


def _spell(length: int, touching: bool, scheme: str) -> str:
    first, inner, last, only = list(SCHEMES["IOB2" if scheme == "IOB1" and touching else scheme])
    return only if length == 1 else first + inner * (length - 2) + last
