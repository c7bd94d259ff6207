"""Rebuild the bundled model `english-base`, from which small data sets are fine-tuned.

    python scripts/build_base.py CORPORA [--teacher FOLDER] [--work FOLDER]

CORPORA is laid out as docs/benchmarks.md describes. The teacher is that of `english-full`, whose
cached labels are used. An interrupted build continues when it is started again.
"""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from building import command, fine_types
from building.english_labels import drawn_at_random
from building.open_text import ENGLISH_HELD_OUT, HeldOut
from building.publishing import publish
from torch import Tensor, nn

import laminer
from laminer import Document, Tagger
from laminer.features.vector_files import bundled_vectors
from laminer.features.vocabulary import Vocabulary
from laminer.layers.precision import mixed_precision
from laminer.settings.presets import FastSettings
from laminer.store.catalogue import BASE_MODEL
from laminer.store.folder import ModelFolder
from laminer.text.tagset import TagSet
from laminer.text.tokens import UNKNOWN_SPACE
from laminer.training.data.corpus import Corpus
from laminer.training.data.examples import Example, cut_examples, make_examples
from laminer.training.data.training_data import TrainingData
from laminer.training.export.model_files import export_model
from laminer.training.loop.processes import Processes
from laminer.training.loop.trainer import Trainer
from laminer.training.workspace import Workspace, digest_documents

SETTINGS = FastSettings(
    epochs=7,
    batch_tokens=2000,
    taught_tokens=600_000,
    max_nesting=1,
    n_frequent_words=3000,
    learning_rate=4e-3,
    word_dropout=0.1,
    sentence_dropout=0.15,
    document_dropout=0.1,
    swap_names_prob=0.05,
    lower_case_prob=0.06,
    capitals_prob=0.01,
    hide_spacing_prob=0.0,
)
TAGS = TagSet(tuple(sorted(fine_types.LABELS)))
N_DIALOGUES = 500
# How much a label counts, beside "no entity", where a corpus would not have marked it
UNMARKED_WEIGHT = 0.7
# A word's state must keep what its vector says, also where no label here needs that.
RECONSTRUCTION_WEIGHT = 0.3
# CrossNER's labels for those that have one
CROSSNER = {
    "politician": "POLITICIAN",
    "politicalparty": "PARTY",
    "election": "ELECTION",
    "writer": "ARTIST",
    "book": "WRITING",
    "poem": "WRITING",
    "magazine": "MEDIA",
    "award": "AWARD",
}
CARD = """
## Training data and terms

| Data | Labelled or made by | Terms |
|---|---|---|
| Few-NERD, 53 of its fine types | Ding et al. (2021) | CC BY-SA 4.0 |
| MultiCoNER 2, English, with capitals restored | Fetahu et al. (2023) | CC BY 4.0 |
| The names in GUM's academic, biographical, news and travel texts | Zeldes (2017) and Georgetown's students | CC BY 4.0; texts CC BY or CC BY-SA |
| Dialogues of Schema-Guided Dialogue, some about restaurants | Rastogi et al. (2020) | CC BY-SA 4.0 |
| 900,000 words, model-labelled by spaCy's en_core_web_trf 3.8 | Explosion | MIT |
| Of those: Wikinews, Wikipedia, the Open American National Corpus, court cases, CUAD, dialogues and GUM's speech | Their authors; Pilán et al. (2022); Hendrycks et al. (2021) | CC BY, CC BY-SA, MIT or any use |
| The word vectors of spaCy's en_core_web_lg 3.5, quantised | Explosion | CC0 |

No research-only or non-commercial text was trained on. Texts that share eight words in a row with
a dev or test set of CoNLL-2003, OntoNotes, CrossNER, PUD, TAB or the Twitter corpus were left out.
A model that is fine-tuned from this one should credit these sources too.

## Limits

It is a starting point for fine-tuning. No corpus marks all of its labels, so it often confuses
related ones, such as ARTIST and PERSON, and its scores are not calibrated. Its score is on the
eight labels of CrossNER (Liu et al. 2021) that match one of its own, without fine-tuning.
`scripts/build_base.py` rebuilds it.
"""  # noqa: E501


class BaseTrainer(Trainer):
    """Learns from choices of labels. The loss is per token, as a CRF over so many tags would
    take most of the time, so the stored CRF only rules out illegal sequences.
    """

    def __init__(self, data: TrainingData, processes: Processes) -> None:
        super().__init__(data, SETTINGS, processes, None)
        width = data.corpus.vocabulary.vectors.width
        self._decoder = nn.Linear(SETTINGS.word_width, width).to(processes.device)
        group = {"params": list(self._decoder.parameters()), "peak": SETTINGS.learning_rate}
        self._optimizer.add_param_group(group)
        self._rows: dict[object, np.ndarray] = {}

    def _loss(self, examples: Sequence[Example]) -> Tensor:
        network, device = self.network, self.processes.device
        passages = [example.passage for example in examples]
        words, tokens, _ = self.collator.collate(network, passages, self._window_settings)
        with mixed_precision(device, SETTINGS.mixed_precision):
            states = network.encode_words(words)
            scores, [(word_weight, word_scores), _] = network.read_context(states, tokens)
            vectors = self._decoder(states)
        targets = torch.from_numpy(np.concatenate([self._targets(e) for e in examples])).to(device)
        errors = (vectors.float() - words["vectors"]).square().mean(dim=1)
        return (
            _weighted_loss(scores, targets)
            + word_weight * _weighted_loss(word_scores, targets)
            + RECONSTRUCTION_WEIGHT * errors.sum()
        )

    def _targets(self, example: Example) -> np.ndarray:
        """[tokens, tags]: how much each tag counts as right."""
        targets = np.tile(self._row("O", example.labels), (len(example), 1))
        for start, end, _ in example.unknown:
            targets[start:end] = 1
        for start, end, label in example.layers[0] if example.layers else ():
            prefixes = "S" if end - start == 1 else "B" + "I" * (end - start - 2) + "E"
            targets[start:end] = [self._row(prefix, label) for prefix in prefixes]
        return targets

    def _row(self, prefix: str, labels: Any) -> np.ndarray:
        if (prefix, labels) not in self._rows:
            row = np.zeros(len(TAGS), np.float32)
            if prefix == "O":
                unmarked = np.array([label not in labels for label in TAGS.labels])
                row[:] = UNMARKED_WEIGHT * unmarked[TAGS.label_of]
                row[TAGS.outside] = 1
            else:
                row[TAGS.block(prefix)] = [own in labels.split("|") for own in TAGS.labels]
            self._rows[prefix, labels] = row
        return self._rows[prefix, labels]

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        tensors, progress = super().state()
        return tensors | self._decoder.state_dict(prefix="decoder."), progress

    def restore(self, tensors: dict[str, Tensor], progress: dict[str, Any]) -> None:
        self._decoder.load_state_dict({k: tensors.pop(f"decoder.{k}") for k in ("weight", "bias")})
        super().restore(tensors, progress)


def _weighted_loss(scores: Tensor, targets: Tensor) -> Tensor:
    return -((scores[:, 0].float().softmax(dim=1) * targets).sum(dim=1) + 1e-20).log().sum()


def training_data(corpora: Path, taught: list[Document]) -> TrainingData:
    few_nerd = list(fine_types.few_nerd(corpora))
    gold = [
        *few_nerd,
        *fine_types.multiconer(corpora, few_nerd),
        *fine_types.gum(corpora),
        *fine_types.sgd(corpora, N_DIALOGUES),
    ]
    held_out = HeldOut(corpora, ENGLISH_HELD_OUT)
    gold = list(filter(held_out.allows, gold))
    taught = [fine_types.from_ontonotes(d) for d in taught if held_out.allows(d)]
    tokenizer = ModelFolder.open("english").manifest.token_rule

    def examples_of(documents: list[Document]) -> list[Example]:
        """Without white space, which would only tell one corpus from another."""
        examples = cut_examples(make_examples(documents, tokenizer, 1), 256, by_sentence=False)
        blank = (
            dataclasses.replace(e.passage, spacing=np.full(len(e), UNKNOWN_SPACE)) for e in examples
        )
        return [dataclasses.replace(e, passage=p) for e, p in zip(examples, blank, strict=True)]

    examples, pseudo_labelled = examples_of(gold), examples_of(taught)
    words = (word for e in (*examples, *pseudo_labelled) for word in e.passage.words)
    vocabulary = Vocabulary.fit(words, SETTINGS, bundled_vectors())
    sizes = SETTINGS.batch_tokens, SETTINGS.epochs
    corpus = Corpus(gold, [], tokenizer, TAGS, 1, vocabulary, examples, *sizes)
    return TrainingData(corpus, pseudo_labelled, taught)


def fit(data: TrainingData, workspace: Workspace) -> Trainer:
    trainer = BaseTrainer(data, Processes("cpu"))
    identity = SETTINGS.model_dump() | {"training data": digest_documents(data.corpus.training)}
    if checkpoint := workspace.load_checkpoint(identity):
        trainer.restore(*checkpoint)
    while not trainer.is_finished:
        trainer.run_epoch()
        workspace.save_checkpoint(identity, *trainer.state())
        logging.warning(trainer.history[-1])
    return trainer


def publish_base(model: Path, corpora: Path) -> None:
    options = {"documents": "paragraph", "annotates": sorted(set(CROSSNER.values()))}
    options |= {"rename": CROSSNER | {"*": "other"}, "drop": ["other"]}
    dev, test = (
        [
            d
            for p in sorted(corpora.glob(f"crossner/*/{part}.txt"))
            for d in laminer.read(p, **options)
        ]
        for part in ("dev", "test")
    )

    def measure(tagger: Tagger) -> dict[str, float]:
        return {"CrossNER test, 8 labels": laminer.evaluate(test, tagger.tag_many(test)).f1}

    publish(
        model,
        BASE_MODEL,
        description="Fine-grained English labels, as a start for training on few texts.",
        languages=["en"],
        terms="Open, commercial use included; credit the sources on its card.",
        measure=measure,
        card=CARD,
        sample=dev,
    )


def main() -> None:
    args = command.arguments(__doc__).parse_args()
    model = args.work / BASE_MODEL
    if not model.exists():
        taught = drawn_at_random(args.corpora, args.teacher)
        workspace = Workspace(model, resume=True, overwrite=False)
        with workspace.claimed():
            trainer = fit(training_data(args.corpora, taught), workspace)
            workspace.publish(export_model(trainer, "fast").contents())
    publish_base(model, args.corpora)


if __name__ == "__main__":
    main()
