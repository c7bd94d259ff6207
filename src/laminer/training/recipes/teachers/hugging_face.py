"""A Hugging Face token-classification model as a teacher."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import transformers

from laminer.documents import Document, Entity
from laminer.errors import LaminerError, printable
from laminer.text.schemes import decode_tags, split_tag
from laminer.training.recipes.teachers.segments import Segment, predict_by_segment
from laminer.training.recipes.teachers.teacher import ModelTeacher

_MAX_WORDS = 100
_MAX_PIECES = 512


class HuggingFaceTeacher(ModelTeacher):
    """A word has the tag of its first piece, which is how such models are trained."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        transformers.utils.logging.disable_progress_bar()
        options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        with _failure_named(name):
            config = transformers.AutoConfig.from_pretrained(name, **options)
            _check_task(name, config)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, **options
            )
            self._model = transformers.AutoModelForTokenClassification.from_pretrained(
                name, **options
            ).eval()
        _check_tokenizer(name, self._tokenizer)
        if self._tokenizer.pad_token is None:  # the attention mask hides whatever pads
            self._tokenizer.pad_token = self._tokenizer.convert_ids_to_tokens(0)
        self._tokenizer.padding_side = "right"
        # RoBERTa and its kin keep two positions for padding.
        positions = getattr(config, "max_position_embeddings", _MAX_PIECES) - 2
        limits = (self._tokenizer.model_max_length, positions, _MAX_PIECES)
        self._max_pieces = min(limit for limit in limits if limit > 0)
        self._tags: dict[int, str] = config.id2label
        weights = hashlib.sha256()
        for weight in self._model.state_dict().values():
            weights.update(weight.float().contiguous().numpy())
        labels = {split_tag(tag)[1] for tag in self._tags.values() if tag != "O"}
        super().__init__(labels, ["transformers", self._tags, weights.hexdigest()])

    def predict(self, documents: Sequence[Document]) -> list[list[Entity]]:
        return predict_by_segment(documents, _MAX_WORDS, self._entities)

    def _entities(self, segments: list[Segment]) -> Iterator[list[Entity]]:
        pieces = self._tokenizer(
            [list(map(printable, segment.words)) for segment in segments],
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=self._max_pieces,
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        owners = pieces.pop("overflow_to_sample_mapping").tolist()
        best = self._model(**pieces).logits.argmax(dim=2).tolist()
        tags: list[dict[int | None, str]] = [{} for _ in segments]
        for row, owner in enumerate(owners):
            for word, tag in zip(pieces.word_ids(row), best[row], strict=True):
                tags[owner].setdefault(word, self._tags[tag])
        for (_, _, starts, ends), own in zip(segments, tags, strict=True):
            chunks = decode_tags([own.get(word, "O") for word in range(len(starts))])
            yield [Entity(starts[first], ends[stop - 1], label) for first, stop, label in chunks]


@contextmanager
def _failure_named(name: str) -> Iterator[None]:
    """A damaged file fails in whichever library reads it, each with exceptions of its own."""
    try:
        yield
    except (LaminerError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).strip().split("\n")[0].rstrip(".")
        raise LaminerError(f"Cannot load the teacher {name}: {cause}.") from error


def _check_tokenizer(name: str, tokenizer: Any) -> None:
    """Without its files, Transformers makes up a tokenizer that knows only special tokens."""
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise LaminerError(
            f"{name} has no tokenizer that tells which word each piece is from. Save one beside "
            "the model with tokenizer.save_pretrained, or give a file of the model's predictions."
        )


def _check_task(name: str, config: transformers.PretrainedConfig) -> None:
    """Transformers would give any other model a classifier of random weights."""
    if not any(kind.endswith("ForTokenClassification") for kind in config.architectures or ()):
        raise LaminerError(
            f"{name} is not a token-classification model, so it finds no entities. To train over "
            f"it, use `laminer train --preset accurate --encoder {name}`."
        )
    if "O" not in (config.id2label or {}).values():
        raise LaminerError(
            f"{name} has no tag O for words outside entities. Name its tags under id2label in its "
            "config.json, as O, B-PER, I-PER and so on."
        )
