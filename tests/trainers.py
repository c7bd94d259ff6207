"""Training in memory, without the export, which takes longer than learning a tiny corpus."""

import toy

from laminer.layers.encoders import load_encoder
from laminer.settings import resolve_settings
from laminer.store.folder import ModelFolder
from laminer.training.data.training_data import prepare_data
from laminer.training.loop.processes import Processes
from laminer.training.loop.trainer import Trainer
from laminer.training.warm_start.inheritance import settings_from

_PAPER = {"vectors": "none", "learning_rate": 0.02, "dropout": 0.05, "character_width": 8}
_GRUS = _PAPER | {
    "encoder": "none",
    "character_total_width": 16,
    "bottom_total_width": 16,
    "sentence_total_width": 16,
    "top_total_width": 16,
    "position_width": 4,
    "pooling_width": 6,
    "head_width": 4,
    "n_heads": 2,
    "classifier_width": 8,
}
_BASELINE = {
    "vectors": "none",
    "optimizer": "adam",
    "learning_rate": 0.03,
    "batch_sentences": 16,
    "dropout": 0.05,
    "sentence_width": 12,
}
SMALL = {
    "fast": toy.TINY,
    "accurate": toy.TINY,
    "amff": _PAPER
    | {
        # Nothing must keep it from learning a few sentences by heart in a few steps.
        "weight_decay": 0.0,
        "output_dropout": 0.0,
        "swap_names_prob": 0.0,
        "batch_sentences": 6,
        "character_lstm_width": 8,
        "attention_width": 6,
        "n_character_filters": 16,
        "sentence_width": 12,
    },
    "multi-context": _GRUS,
    "taglm": _GRUS,
    "bilstm-crf": _BASELINE,
    "bilstm-cnn": _BASELINE | {"character_width": 8, "n_character_filters": 8},
    "neural-ner": _BASELINE | {"character_width": 8, "hidden_width": 12},
    "contextual-strings": _BASELINE,
    "transformer": {"encoder_learning_rate": 0.02, "learning_rate": 0.05, "dropout": 0.0},
    "collabonet": _BASELINE | {"character_width": 8, "n_character_filters": 4},
}


def start(documents, dev=None, preset="fast", **changes):
    _, settings = resolve_settings(preset, None, SMALL[preset] | {"dev_share": 0.0} | changes)
    return Trainer(
        prepare_data(documents, dev, settings), settings, Processes("cpu"), load_encoder(settings)
    )


def finish(trainer):
    return trainer.tagger(trainer.fit().best)


def fine_tuning(model, documents, **changes):
    old = ModelFolder.open(model)
    _, settings = settings_from(old, None, None, {"dev_share": 0.0} | changes)
    return Trainer(prepare_data(documents, None, settings, old), settings, Processes("cpu"), None)
