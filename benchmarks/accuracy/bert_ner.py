"""The peer dslim/bert-base-NER in PyTorch, behind the same call as a Tagger."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import torch
import transformers

from laminer import Document, Entity
from laminer.features.passages import batched
from laminer.text.schemes import decode_tags
from laminer.text.tokens import TokenizerSettings, tokenize

NAME = "dslim/bert-base-NER"
_BATCH_WORDS = 400


class BertNer:
    """It reads sentences, as it was trained to, sorted by length. A word's first piece decides."""

    def __init__(self, threads: int) -> None:
        torch.set_num_threads(threads)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
        self._model = transformers.AutoModelForTokenClassification.from_pretrained(NAME).eval()

    def tag(self, text: str) -> Document:
        return next(self.tag_many([text]))

    def tag_many(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        documents = [text if isinstance(text, Document) else Document(text) for text in texts]
        tokens = [tokenize(document, TokenizerSettings()) for document in documents]
        sentences = [
            (index, start, own.words[start:end])
            for index, own in enumerate(tokens)
            for start, end in pairwise([*own.sentence_starts.tolist(), len(own)])
        ]
        found: list[list[Entity]] = [[] for _ in documents]
        by_length = sorted(sentences, key=lambda sentence: len(sentence[2]))
        for batch in batched(by_length, lambda sentence: len(sentence[2]), _BATCH_WORDS):
            for (index, first, _), tags in zip(
                batch, self._tags([s[2] for s in batch]), strict=True
            ):
                starts, ends = tokens[index].starts[first:], tokens[index].ends[first:]
                chunks = decode_tags(tags)
                found[index] += [Entity(starts.item(a), ends.item(b - 1), c) for a, b, c in chunks]
        return (Document(d.text, tuple(e)) for d, e in zip(documents, found, strict=True))

    @torch.inference_mode()
    def _tags(self, sentences: list[list[str]]) -> Iterator[list[str]]:
        pieces = self._tokenizer(
            sentences, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
        )
        best = self._model(**pieces).logits.argmax(dim=2).tolist()
        for row, words in enumerate(sentences):
            tags = dict(zip(pieces.word_ids(row)[::-1], best[row][::-1], strict=True))
            names = self._model.config.id2label
            yield [names[tags[word]] if word in tags else "O" for word in range(len(words))]
