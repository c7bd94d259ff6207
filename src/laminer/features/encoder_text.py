"""A passage as a language model reads it: in windows, each of which gives some words' vectors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from laminer.features.passages import Passage, Window, batched
from laminer.features.vectors import Arrays
from laminer.text.normalization import normal_form

MAX_WINDOW_PIECES = 440
_CONTEXT_PIECES = 32
_MAX_WORD_PIECES = 24
_PADDED_PIECES = 256

_SENTENCES_AT_ONCE = 32
_ROW_TOKENS = 64
_SENTENCE_START, _SENTENCE_END, _WORD_START, _WORD_END, _PADDING = range(256, 261)
_MARKS = ("<bos>", "<eos>", "<pad>")


class EncoderText(ABC):
    """`description` is JSON, and all that a model folder needs to make this again."""

    def __init__(self, description: dict[str, Any]) -> None:
        self.description = description

    @staticmethod
    def from_description(description: dict[str, Any]) -> "EncoderText":
        kinds: dict[str, Callable[[dict[str, Any]], EncoderText]]
        kinds = {
            "pieces": PieceText,
            "sentence_pieces": SentencePieceText,
            "bytes": ByteText,
            "dictionaries": DictionaryText,
            "characters": CharacterText,
        }
        return kinds[description["kind"]](description)

    @abstractmethod
    def windows(self, passage: Passage) -> Iterator[Arrays]:
        """Inputs of the encoder, whose outputs in order are one row per word of the passage."""


class PieceText(EncoderText):
    """Windows of subword pieces that run across sentences, each with context on both sides."""

    def __init__(self, description: dict[str, Any]) -> None:
        from tokenizers import Tokenizer

        super().__init__(description)
        self._tokenizer = Tokenizer.from_str(description["tokenizer"])
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a text's "<s>" is just text
        sample = self._tokenizer.encode("a")
        own = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self._opening, self._closing = sample.ids[: own[0]], sample.ids[own[-1] + 1 :]
        self._room = description["window"] - len(self._opening) - len(self._closing)

    def windows(self, passage: Passage) -> Iterator[Arrays]:
        """pieces [pieces], and pooling [words, pieces], which averages each word's pieces."""
        context = min(_CONTEXT_PIECES, self._room // 4)
        words = self._pieces(passage, limit=min(_MAX_WORD_PIECES, self._room - 2 * context))
        pieces = [piece for word in words for piece in word]
        bounds = np.cumsum([0, *map(len, words)])
        first = 0
        while first < len(words):
            start = max(int(bounds[first]) - context, 0)
            end = min(start + self._room, len(pieces))
            own_end = end if end == len(pieces) else end - context
            stop = int(bounds.searchsorted(own_end, side="right")) - 1
            ids = [*self._opening, *pieces[start:end], *self._closing]
            pooling = np.zeros((stop - first, len(ids)), np.float32)
            places = bounds[first : stop + 1] - start + len(self._opening)
            for row, (a, b) in zip(pooling, pairwise(places), strict=True):
                row[a:b] = 1 / (b - a)
            yield {"pieces": np.array(ids, np.int64), "pooling": pooling}
            first = stop

    def _pieces(self, passage: Passage, limit: int) -> list[list[int]]:
        """Each word is cut alone and gets at least one piece, so none is ever dropped."""
        words = []
        for word in passage.words:
            spelled = " " + normal_form(word)  # byte-level vocabularies spell a word with its space
            pieces = self._tokenizer.encode(spelled, add_special_tokens=False).ids
            words.append(pieces[:limit] or [self.description["unknown_piece"]])
        return words


class SentencePieceText(PieceText):
    """Each sentence is read alone. A window has a padded row for each of several sentences."""

    def windows(self, passage: Passage) -> Iterator[Arrays]:
        """pieces and mask [rows, steps], and pooling [words, rows × steps]"""
        rows: list[Arrays] = []
        for start, end in pairwise([*passage.sentence_starts, len(passage)]):
            for row in super().windows(passage.part(start, end)):
                longest = max(len(other["pieces"]) for other in [*rows, row])
                if rows and longest * (len(rows) + 1) > _PADDED_PIECES:
                    yield _stacked(rows)
                    rows = []
                rows.append(row)
        yield _stacked(rows)


def _stacked(rows: list[Arrays]) -> Arrays:
    bounds = np.cumsum([0, *(len(row["pooling"]) for row in rows)])
    n_steps = max(len(row["pieces"]) for row in rows)
    pieces, mask = np.zeros((2, len(rows), n_steps), np.int64)
    pooling = np.zeros((bounds[-1], len(rows), n_steps), np.float32)
    for index, (row, (first, stop)) in enumerate(zip(rows, pairwise(bounds), strict=True)):
        length = len(row["pieces"])
        pieces[index, :length], mask[index, :length] = row["pieces"], 1
        pooling[first:stop, index, :length] = row["pooling"]
    return {"pieces": pieces, "mask": mask, "pooling": pooling.reshape(bounds[-1], -1)}


class ElmoText(EncoderText):
    """ELMo's input: sentences between boundary tokens."""

    @abstractmethod
    def _tokens(self, words: list[str]) -> Arrays:
        """Arrays with a row for a sentence's start, one for its end, then one for each word."""

    def windows(self, passage: Passage) -> Iterator[Arrays]:
        """The tokens' arrays; forward and backward [steps, sentences], which index them;
        forward_slots and backward_slots [words], each word's place in those two, flattened.
        """
        for group in _sentence_groups(passage):
            offset = group[0].read_start
            words = passage.words[offset : group[-1].read_end]
            n_steps = 2 + max(row.read_end - row.read_start for row in group)
            forward, backward = np.zeros((2, n_steps, len(group)), np.int64)
            forward_slots, backward_slots = [], []
            for lane, (read_start, start, end, read_end) in enumerate(group):
                sentence = [0, *range(read_start - offset + 2, read_end - offset + 2), 1]
                forward[: len(sentence), lane] = sentence
                backward[: len(sentence), lane] = sentence[::-1]
                own = np.arange(start, end)
                forward_slots.append((own - read_start + 1) * len(group) + lane)
                backward_slots.append((read_end - own) * len(group) + lane)
            yield self._tokens(spell_sentence(words)) | {
                "forward": forward,
                "backward": backward,
                "forward_slots": np.concatenate(forward_slots),
                "backward_slots": np.concatenate(backward_slots),
            }


class ByteText(ElmoText):
    """The English ELMo reads a token's first UTF-8 bytes."""

    def _tokens(self, words: list[str]) -> Arrays:
        """spellings [tokens, bytes]"""
        tokens = [[_SENTENCE_START], [_SENTENCE_END], *(list(word.encode()) for word in words)]
        return {"spellings": np.array([self.spell(token) for token in tokens], np.int64)}

    def spell(self, codes: list[int]) -> list[int]:
        length = self.description["token_length"]
        spelled = [_WORD_START, *codes[: length - 2], _WORD_END]
        return spelled + [_PADDING] * (length - len(spelled))


class DictionaryText(ElmoText):
    """ELMoForManyLangs looks a token's first characters up, one by one and as a word."""

    def _tokens(self, words: list[str]) -> Arrays:
        """spellings [tokens, characters], and words [tokens] if the model embeds them"""
        length, characters = self.description["token_length"], self.description["characters"]
        words = [word[: length - 2] for word in words]
        spellings = np.full((2 + len(words), length), characters["<pad>"], np.int64)
        for row, token in zip(spellings, [["<bos>"], ["<eos>"], *words], strict=True):
            # The models were trained with these two marks swapped.
            marked = ["<eow>", *token, "<bow>"]
            row[: len(marked)] = [characters.get(c, characters["<oov>"]) for c in marked]
        if not (ids := self.description["words"]):
            return {"spellings": spellings}
        # A text's "<eos>" is just text.
        own = ["<oov>" if word in _MARKS else word for word in words]
        rows = [ids.get(word, ids["<oov>"]) for word in ["<bos>", "<eos>", *own]]
        return {"spellings": spellings, "words": np.array(rows, np.int64)}


class CharacterText(EncoderText):
    """Flair's input: a sentence's words joined by spaces, reversed for the backward model, after
    an opening mark and before one more space. Each direction has its own ids; 0 is unknown.
    """

    def windows(self, passage: Passage) -> Iterator[Arrays]:
        """forward and backward [steps, sentences]: ids of characters; forward_slots and
        backward_slots [words]: the place of the space after each word in those, flattened.
        """
        for group in _sentence_groups(passage):
            sentences = [spell_sentence(passage.words[r.read_start : r.read_end]) for r in group]
            yield self._lay_out("forward", group, sentences) | self._lay_out(
                "backward", group, sentences
            )

    def _lay_out(self, direction: str, rows: list[Window], sentences: list[list[str]]) -> Arrays:
        ids, opening = (self.description[direction][key] for key in ("characters", "opening"))
        order = 1 if direction == "forward" else -1
        texts = [f"{opening}{' '.join(words)[::order]} " for words in sentences]
        characters = np.zeros((max(map(len, texts)), len(rows)), np.int64)
        slots = []
        for lane, (row, words, text) in enumerate(zip(rows, sentences, texts, strict=True)):
            characters[: len(text), lane] = [ids.get(character, 0) for character in text]
            spaces = len(opening) - 1 + np.cumsum([len(word) + 1 for word in words[::order]])
            own = spaces[::order][row.start - row.read_start : row.end - row.read_start]
            slots.append(own * len(rows) + lane)
        return {direction: characters, f"{direction}_slots": np.concatenate(slots)}


def spell_sentence(words: Iterable[str]) -> list[str]:
    return [normal_form(word) for word in words]


def _sentence_groups(passage: Passage) -> Iterator[list[Window]]:
    return batched(passage.sentence_windows(_ROW_TOKENS), lambda _: 1, _SENTENCES_AT_ONCE)
