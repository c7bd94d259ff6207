"""Passages to the arrays that a network reads.

Tokens are one flat list. For the BiLSTMs, rows of whole sentences are laid end to end in lanes of
nearly equal length, with a RESET between rows that clears the state. So there is almost no
padding, and a row reads the same whatever shares its lane.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, count
from math import ceil

import numpy as np

from laminer.features.lexicon import Lexicon
from laminer.features.passages import Passage, Window
from laminer.features.sentence_rows import lay_out_sentences
from laminer.features.vectors import Arrays
from laminer.features.vocabulary import memory_key
from laminer.text.normalization import normal_form
from laminer.text.tokens import Indices

# What a place in a lane holds: one of these, or FIRST_TOKEN plus a token's index.
RESET, SEPARATOR, FIRST_TOKEN = range(3)
_MAX_LANES = 96
_STEP_COST = 8  # a step costs about as much as this many more lanes
_STEP_GRAIN = 4  # PyTorch compiles its LSTM anew for each shape, so there should be few


@dataclass(frozen=True)
class WindowSettings:
    """How much an architecture reads at once, which bounds its context and its memory."""

    by_sentence: bool = False  # a padded row per sentence (see `sentence_rows`) instead of lanes
    row_tokens: int = 192
    passage_tokens: int = 2048
    passage_sentences: int | None = None
    batch_tokens: int = 8192

    def passages(self, whole: Passage) -> Iterator[Window]:
        return whole.windows(self.passage_tokens, self.passage_sentences)

    def rows(self, passage: Passage) -> Iterator[Window]:
        return (passage.sentence_windows if self.by_sentence else passage.windows)(self.row_tokens)


@dataclass(frozen=True)
class Batch:
    words: list[str]  # distinct; `Vocabulary.encode` gives their features
    # word_ids [tokens]: the token's index in `words`
    # spacing, sentences [tokens]: the white space before it, and its sentence's number
    # mentions [tokens]: a number below `tokens`, shared by a word's occurrences in one passage
    # lanes [steps, lanes], and slots [tokens]: each token's own place in the flattened lanes
    # matches [tokens, width], with a lexicon
    tokens: Arrays


def make_batch(
    passages: Sequence[Passage], window_settings: WindowSettings, lexicon: Lexicon | None = None
) -> Batch:
    words, word_ids = _numbered(chain.from_iterable(passage.words for passage in passages))
    _, key_ids = _numbered(map(memory_key, map(normal_form, words)))
    lengths = [len(passage) for passage in passages]
    passage_ids = np.repeat(np.arange(len(passages)), lengths)
    mentions = _group_numbers(key_ids[word_ids] + passage_ids * len(words))

    rows: list[Window] = []
    starts_sentence = np.zeros(len(word_ids), np.int64)
    sentence_starts: list[int] = []
    for offset, passage in zip(accumulate(lengths, initial=0), passages, strict=False):
        sentence_starts += [offset + start for start in passage.sentence_starts]
        rows += [Window(*(offset + i for i in row)) for row in window_settings.rows(passage)]
    starts_sentence[sentence_starts] = 1
    sentences = starts_sentence.cumsum() - 1
    tokens = {
        "word_ids": word_ids,
        "spacing": np.concatenate([passage.spacing for passage in passages]),
        "sentences": sentences,
        "mentions": mentions,
    }
    if lexicon is not None:
        tokens["matches"] = np.concatenate([lexicon.match(passage.words) for passage in passages])
    if window_settings.by_sentence:
        tokens |= lay_out_sentences(rows, passage_ids)
    else:
        tokens["lanes"], tokens["slots"] = _lay_out(rows, sentences)
    return Batch(words, tokens)


def _numbered(words: Iterable[str]) -> tuple[list[str], Indices]:
    """The distinct words, and each word's index among them."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(numbers.__getitem__, words), np.int64)
    return list(numbers), indices


def _group_numbers(keys: Indices) -> Indices:
    """`np.unique`'s inverse, without the overhead that a single sentence would notice."""
    order = keys.argsort()
    in_order, numbers = keys[order], np.zeros(len(keys), np.int64)
    numbers[order[1:]] = (in_order[1:] != in_order[:-1]).cumsum()
    return numbers


def _lay_out(rows: Sequence[Window], sentences: Indices) -> tuple[Indices, Indices]:
    # All tokens in one stream, with a separator before each sentence and after the last.
    places = np.arange(len(sentences)) + sentences + 1
    stream = np.full(places[-1] + 2, SEPARATOR)
    stream[places] = np.arange(len(sentences)) + FIRST_TOKEN
    read_starts, starts, ends, read_ends = np.array(rows).T
    # A row includes the separators that touch it.
    firsts = places[read_starts] - (stream[places[read_starts] - 1] == SEPARATOR)
    stops = places[read_ends - 1] + 1 + (stream[places[read_ends - 1] + 1] == SEPARATOR)
    sizes = stops - firsts + 1  # with the reset that follows

    n_steps, n_lanes, placed = _pack(sizes.tolist())
    lanes = np.full((n_steps, n_lanes), RESET)
    for (step, lane), first, stop in zip(placed.tolist(), firsts, stops, strict=True):
        lanes[step : step + stop - first, lane] = stream[first:stop]
    row_of = np.repeat(np.arange(len(rows)), ends - starts)
    steps = places + (placed[:, 0] - firsts)[row_of]
    return lanes, steps * n_lanes + placed[row_of, 1]


def _pack(sizes: list[int]) -> tuple[int, int, Indices]:
    """The cheapest shape of a few, and each row's (step, lane) in it."""
    longest_first = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)
    most = min(_MAX_LANES, len(sizes), ceil(sum(sizes) / max(sizes)))
    packings = []
    for n_lanes in range(most, most // 2, -1 - most // 16):
        filled = [(0, lane) for lane in range(n_lanes)]
        placed = [(0, 0)] * len(sizes)
        for row in longest_first:  # each into the lane that is shortest so far
            placed[row] = step, lane = filled[0]
            heapq.heapreplace(filled, (step + sizes[row], lane))
        packings.append((ceil(max(filled)[0] / _STEP_GRAIN) * _STEP_GRAIN, n_lanes, placed))
        if max(filled)[0] - min(filled)[0] < _STEP_GRAIN:
            break
    n_steps, n_lanes, placed = min(packings, key=lambda p: p[0] * (p[1] + _STEP_COST))
    return n_steps, n_lanes, np.array(placed)
