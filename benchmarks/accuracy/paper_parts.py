"""Would a part of the two papers earn its time inside `fast`? Dev F1 on CoNLL-2003, and cost.

    python -m accuracy.paper_parts CORPORA PART [--seed N] [--device D]
    python -m accuracy.paper_parts CORPORA cost

The cost is that of each network in PyTorch on one thread, as a ratio to `fast` itself.
"""

import argparse
import dataclasses
import time
from pathlib import Path
from unittest.mock import patch

import torch
from measuring import percent, store
from torch import nn

import laminer
from laminer.features.batches import make_batch
from laminer.layers.attention.words import AdditiveAttention, dot_attention
from laminer.layers.characters.rnn import CharacterRNN
from laminer.layers.rows import Rows
from laminer.models.fast import FastNetwork
from laminer.models.multi_context import DocumentContext
from laminer.settings.presets import FastSettings, MultiContextSettings
from laminer.training.data.corpus import prepare_corpus
from laminer.training.data.training_data import TrainingData
from laminer.training.export.checks import sample_batches
from laminer.training.loop.processes import Processes
from laminer.training.loop.trainer import Trainer

EPOCHS = 12


class BeforeTheLSTM(FastNetwork):
    """Adds to each token's input a projection of `extra`, which sees its sentence."""

    def __init__(self, settings, task, extra_width):
        super().__init__(settings, task)
        self.projection = nn.Linear(extra_width, settings.word_width)

    def encode_words(self, words):
        return torch.cat([super().encode_words(words), self.describe(words)], dim=1)

    def read_context(self, word_states, tokens):
        states, width = word_states[tokens["word_ids"]], self.settings.word_width
        extra = self.extra(states[:, width:], Rows.of_tokens(tokens))
        states = states[:, :width] + self.projection(self.feature_dropout(extra))
        own_rows = torch.arange(len(states), device=states.device)
        return super().read_context(states, {**tokens, "word_ids": own_rows})


class CharacterAttention(BeforeTheLSTM):
    """AMFF's CG: a character BiLSTM, then additive attention between the words."""

    def __init__(self, settings, task):
        super().__init__(settings, task, 50)
        self.lstm = CharacterRNN(
            "LSTM", input_width=settings.character_width, width=50, n_layers=1, dropout=0.1
        )
        self.extra = AdditiveAttention(width=50, attention_width=50)

    def describe(self, words):
        return self.lstm(*self.characters(words["characters"]))


class WordAttention(BeforeTheLSTM):
    """AMFF's WG, scaled, since unscaled it only gives each word its own vector back."""

    def __init__(self, settings, task):
        super().__init__(settings, task, task.vocabulary.vectors.width)

    def describe(self, words):
        return 0.35 * words["vectors"]

    def extra(self, vectors, rows):
        return dot_attention(vectors, rows, vectors.shape[1] ** -0.5)


class LearnedFusion(FastNetwork):
    """AMFF's eq. 12: a learned weight for each kind of feature."""

    def __init__(self, settings, task):
        super().__init__(settings, task)
        widths = [task.vocabulary.vectors.width, settings.n_character_filters]
        widths += [settings.shape_width, settings.frequent_word_width]
        self.weights = nn.Parameter(torch.ones(4))
        self.register_buffer("kinds", torch.arange(4).repeat_interleave(torch.tensor(widths)))

    def encode_words(self, words):
        def weigh(_, inputs):
            return inputs[0] * self.weights[self.kinds]

        with self.fusion.register_forward_pre_hook(weigh):
            return super().encode_words(words)


class SentenceAttention(FastNetwork):
    """Chen et al.'s document context, added to what the document memory recalls."""

    def __init__(self, settings, task):
        super().__init__(settings, task)
        widths = dict.fromkeys(["bottom_total_width", "sentence_total_width"], self.memory.width)
        self.context = DocumentContext(MultiContextSettings(**widths, n_heads=4, head_width=32))

    def read_context(self, word_states, tokens):
        words, sentences = Rows.of_tokens(tokens), Rows.of_sentences(tokens)

        def add_context(_, inputs):
            return inputs[0] + self.context(words.pad(inputs[0]), words, sentences)[words.owners]

        with self.reader.register_forward_pre_hook(add_context):
            return super().read_context(word_states, tokens)


class NoMemory(FastNetwork):
    """For scale: every token is its word's only mention."""

    def read_context(self, word_states, tokens):
        alone = torch.arange(len(tokens["mentions"]), device=word_states.device)
        return super().read_context(word_states, {**tokens, "mentions": alone})


PARTS = {
    "none": FastNetwork,
    "character-attention": CharacterAttention,
    "word-attention": WordAttention,
    "learned-fusion": LearnedFusion,
    "sentence-attention": SentenceAttention,
    "no-memory": NoMemory,
}


def with_sentence_rows(passages, window_settings, lexicon):
    batch = make_batch(passages, window_settings, lexicon)
    by_sentence = dataclasses.replace(window_settings, by_sentence=True, row_tokens=64)
    batch.tokens.update(make_batch(passages, by_sentence).tokens)
    return batch


def forward_seconds(trainers: dict[str, Trainer]) -> dict[str, float]:
    """The best of several rounds, in each of which all networks take a turn."""
    corpus, collator, network = (
        getattr(trainers["none"], a) for a in ("corpus", "collator", "network")
    )
    (batch,) = sample_batches(corpus.dev, corpus.tokenizer, network.window_settings)
    inputs, best = (
        collator.collate(network, batch, network.window_settings),
        dict.fromkeys(trainers, 1e9),
    )
    for part in [*trainers] * 10:
        started = time.perf_counter()
        with torch.no_grad():
            trainers[part].network.eval()(*inputs)
        best[part] = min(best[part], time.perf_counter() - started)
    return best


@patch("laminer.training.data.collator.make_batch", with_sentence_rows)
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("part", choices=[*PARTS, "cost"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    settings = FastSettings(seed=args.seed, epochs=EPOCHS, mixed_precision=False)
    data = (laminer.read(args.corpora / f"conll2003-en/eng.{s}") for s in ("train", "testa"))
    training_data = TrainingData(prepare_corpus(*data, settings))

    def start(part: str) -> Trainer:
        with patch("laminer.training.loop.trainer.build_network", PARTS[part]):
            return Trainer(training_data, settings, Processes(args.device), None)

    if args.part == "cost":
        torch.set_num_threads(1)
        seconds = forward_seconds({part: start(part) for part in PARTS})
        store("paper-parts/cost", {k: round(s / seconds["none"], 2) for k, s in seconds.items()})
        return
    scores = [epoch["dev_f1"] for epoch in start(args.part).fit().history]
    result = {"epochs": EPOCHS, "dev_f1": percent(max(scores))}
    store(f"paper-parts/{args.part}-seed-{args.seed}", result, args.device)


if __name__ == "__main__":
    main()
