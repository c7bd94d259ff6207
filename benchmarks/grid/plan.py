"""Every run of the two papers: the systems, the tables that they fill, and the printed figures."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from laminer.settings.presets import AmffSettings

N_SEEDS = 10
AMFF_CORPORA = ("conll-en", "ncbi", "scierc", "jnlpba")
CONTEXT_CORPORA = ("conll-en", "conll-de", "conll-nl", "wikigold")
CONTEXT_SYSTEMS = ("taglm", "word-context-only", "document-context-only", "multi-context")
COLLABORATORS = {"conll-en": "ncbi", "ncbi": "jnlpba", "scierc": "ncbi", "jnlpba": "ncbi"}
# English vectors and RoBERTa would be of little use to these.
OTHER_LANGUAGES = ("conll-de", "conll-nl")
MULTILINGUAL = {
    "vectors": "google-bert/bert-base-multilingual-cased",
    "encoder": "FacebookAI/xlm-roberta-base",
}
# The published schedules take 40,000 to 1,400,000 steps on CoNLL-2003. Trained as `amff` is
# instead, they make Table 2 compare architectures and not recipes.
_RECIPE_KEYS = (
    "optimizer schedule learning_rate warmup_share average_decay wrong_tag_cost batch_sentences "
    "group_by_length swap_names_prob capitals_prob n_frequent_words min_word_count weight_decay "
    "max_gradient_norm vectors"
)
RECIPE = AmffSettings().model_dump(include=set(_RECIPE_KEYS.split()))
AS_AMFF = RECIPE | {"epochs": AmffSettings.usual_epochs}
_UNUSED_IN_0_2 = (
    "n_frequent_words wrong_tag_cost warmup_share weight_decay max_gradient_norm average_decay "
    "swap_names_prob capitals_prob blank_vector_prob"
)
# How release 0.2.0 trains `amff`, after the paper's own code
RECIPE_OF_0_2 = {
    "epochs": 25,
    "batch_sentences": 16,
    "group_by_length": False,
    "optimizer": "adam",
    "schedule": "constant",
    "learning_rate": 1e-3,
    "character_width": 100,
    "attention_width": 200,
    "sentence_width": 100,
    "use_shape": False,
    "use_unknown_vector": False,
} | dict.fromkeys(_UNUSED_IN_0_2.split(), 0)
# The second paper's three learning rates, each until dev F1 stands still, within its 30 epochs
STOP_EARLY = {"patience": 2}


class System(NamedTuple):
    preset: str
    settings: dict[str, Any]


class Table(NamedTuple):
    title: str
    corpora: tuple[str, ...]
    rows: dict[str, tuple[float | None, ...]]  # by system, the paper's F1 on each corpus
    reference: str  # the system that t-tests hold the others against
    substitutes: str  # what the stored runs had in place of the paper's parts
    split: str = "test"
    figure: str = ""  # the name of its plot


def _amff(**settings: Any) -> System:
    return System("amff", settings)


def _contexts(**settings: Any) -> System:
    return System("multi-context", STOP_EARLY | settings)


SUBSETS = ("CG", "CL", "WG", "WL", "WG+CG", "WG+CG+CL")
SENSITIVITIES = {
    "dropout": (0.1, 0.3, 0.7),
    "sentence_width": (50, 200, 300),
    "n_character_filters": (25, 100, 200),
    "batch_sentences": (16, 32, 128),
}
LAMBDAS = (0.01, 0.05, 0.2, 0.5, 1.0)
SYSTEMS = {
    **{name: System(name, {}) for name in ("fast", "accurate", "amff")},
    **{name: System(name, STOP_EARLY) for name in ("taglm", "multi-context")},
    **{name: System(name, AS_AMFF) for name in ("bilstm-crf", "bilstm-cnn", "neural-ner")},
    "contextual-strings": System("contextual-strings", AS_AMFF),
    "transformer": System("transformer", {}),
    "collabonet": System("collabonet", AS_AMFF),
    "amff-control": _amff(components=["CL", "WG"], use_attention=False),
    "accurate-large": System("accurate", {"encoder": "FacebookAI/roberta-large"}),
    "accurate-modern": System("accurate", {"encoder": "answerdotai/ModernBERT-base"}),
    "amff-star": _amff(use_word_lstm=True),
    "amff-no-attention": _amff(use_attention=False),
    **{f"amff-{parts}": _amff(components=parts.split("+")) for parts in SUBSETS},
    **{f"amff-{k}-{v}": _amff(**{k: v}) for k, values in SENSITIVITIES.items() for v in values},
    "taglm-bert": System("taglm", STOP_EARLY | {"encoder": "google-bert/bert-base-cased"}),
    "word-context-only": _contexts(use_document_context=False),
    "document-context-only": _contexts(use_word_context=False),
    **{f"document-{f}": _contexts(document_fusion=f) for f in ("concatenate", "add", "initialize")},
    **{f"word-{f}": _contexts(word_fusion=f) for f in ("input", "bottom")},
    **{f"attention-{a}": _contexts(document_attention=a) for a in ("neural", "self")},
    **{f"lambda-{weight}": _contexts(word_loss_weight=weight) for weight in LAMBDAS},
}

_FOR_GLOVE = "The bundled word vectors stand in for GloVe, and JNLPBA has another dev cut."
_FOR_ELMO = "The bundled word vectors stand in for SENNA's, and a frozen RoBERTa for a tuned ELMo."
_FOR_BASELINES = (
    f"{_FOR_GLOVE}\n"
    "BERT stands in for SciBERT. Flair's character models are replaced by `character-lm`, from\n"
    "one epoch of `laminer pretrain` on 900,000 words of BBC news and SciERC's training text.\n"
    "On SciERC, `collabonet` has NCBI-disease beside it."
)
_FOR_OTHER_LANGUAGES = (
    f"{_FOR_ELMO}\n"
    "German and Dutch have multilingual BERT's input vectors and a frozen XLM-R. German has the\n"
    "labels of 2003, not the 2006 revision. Dutch sentences come shuffled within each article.\n"
    "Wikigold's split is our own."
)
_NONE4 = (None,) * 4
TABLES = [
    Table(
        "AMFF, Table 2",
        AMFF_CORPORA,
        {
            "bilstm-crf": (90.02, 79.51, 56.09, 70.77),
            "bilstm-cnn": (91.21, 79.52, 57.75, 72.20),
            "neural-ner": (90.75, 73.46, 55.49, 72.31),
            "contextual-strings": (92.74, 86.16, 62.28, 74.29),
            "transformer": (88.79, 86.63, 64.61, 75.24),
            "collabonet": (84.29, 80.95, 60.12, 77.38),
            "amff-control": _NONE4,
            "amff-star": (92.80, 87.86, 62.17, 80.03),
            "amff-no-attention": (93.63, 88.46, 64.27, 79.72),
            "amff": (94.48, 92.11, 68.34, 80.51),
        },
        "amff",
        _FOR_BASELINES,
    ),
    Table(
        "AMFF, Table 3",
        AMFF_CORPORA,
        {
            "amff-CG": (37.40, 51.90, 24.54, 56.31),
            "amff-CL": (71.71, 84.87, 37.01, 72.99),
            "amff-WG": (92.09, 83.28, 60.74, 76.07),
            "amff-WL": (92.58, 86.71, 64.46, 74.74),
            "amff-WG+CG": (92.85, 86.96, 66.44, 78.27),
            "amff-WG+CG+CL": (92.96, 87.14, 65.87, 79.18),
            "amff": (94.48, 93.08, 70.19, 81.94),
        },
        "amff",
        _FOR_GLOVE,
        "dev",
    ),
    Table(
        "AMFF, Figure 3",
        ("scierc",),
        {"amff": (None,)}
        | {f"amff-{key}-{v}": (None,) for key, values in SENSITIVITIES.items() for v in values},
        "amff",
        "The paper varies these settings on all four corpora.",
        figure="amff-figure-3",
    ),
    Table(
        "Multi-level contexts, Table 3 and Figure 3",
        CONTEXT_CORPORA,
        {
            "taglm": (92.21, 77.83, 88.05, None),
            "word-context-only": _NONE4,
            "document-context-only": _NONE4,
            "multi-context": (92.68, 78.87, 88.93, None),
        },
        "taglm",
        _FOR_OTHER_LANGUAGES,
        figure="contexts-figure-3",
    ),
    Table(
        "Multi-level contexts, Tables 4 to 6, Figure 4 and footnote 3",
        ("conll-en",),
        {
            "multi-context": (92.68,),
            "document-concatenate": (92.36,),
            "document-add": (92.43,),
            "document-initialize": (92.42,),
            "word-input": (91.99,),
            "word-bottom": (92.33,),
            "attention-neural": (92.49,),
            "attention-self": (92.52,),
            **{f"lambda-{weight}": (None,) for weight in LAMBDAS},
            "taglm-bert": (91.64,),
        },
        "multi-context",
        _FOR_ELMO,
        figure="contexts-figure-4",
    ),
    Table(
        "Laminer's own presets",
        (*CONTEXT_CORPORA, *AMFF_CORPORA[1:]),
        dict.fromkeys(("fast", "accurate"), (None,) * 7),
        "fast",
        "Each has the settings that a user gets, apart from the language.",
    ),
    Table(
        "Larger encoders",
        ("conll-en",),
        dict.fromkeys(("accurate", "accurate-large", "accurate-modern"), (None,)),
        "accurate",
        "Each encoder is frozen. The row with RoBERTa-large also has the cased word vectors.",
    ),
    Table(
        "The second paper's models on SciERC",
        ("scierc",),
        dict.fromkeys(("taglm", "multi-context"), (None,)),
        "taglm",
        _FOR_ELMO,
    ),
]


def runs() -> Iterator[tuple[str, str, int]]:
    """(system, corpus, seed): one seed of everything before the next, and small corpora first."""
    by_size = ("wikigold", "scierc", "ncbi", "conll-en", "conll-de", "conll-nl", "jnlpba")
    cells = {(s, c): None for table in TABLES for s in table.rows for c in table.corpora}
    for seed in range(N_SEEDS):
        for system, corpus in sorted(cells, key=lambda cell: by_size.index(cell[1])):
            yield system, corpus, seed
