"""The settings of each preset. Their defaults live here and nowhere else."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=1)]
Width = Annotated[int, Field(ge=1, le=4096)]
Share = Annotated[float, Field(ge=0, lt=1)]
Weight = Annotated[float, Field(ge=0)]


class Settings(BaseModel):
    """What every preset has: the data, the optimiser and the augmentation."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    epochs: Count | None = None  # by default 26, and more if that makes fewer than `min_steps`
    min_steps: Count = 500
    batch_tokens: Count = 700  # less for a corpus so small that an epoch would have few steps
    row_tokens: Count = 64
    dev_share: Share = 0.1
    max_nesting: Count = 2

    vectors: str | None = None  # a path, a Hugging Face name or "none"; by default the bundled ones
    max_vectors: Annotated[int, Field(ge=1, lt=2**24)] = 1_000_000
    n_frequent_words: Annotated[int, Field(ge=0)] = 4000

    learning_rate: Annotated[float, Field(gt=0)] = 3e-3
    warmup_share: Share = 0.03
    weight_decay: Weight = 0.02
    max_gradient_norm: Annotated[float, Field(gt=0)] = 1.0
    average_decay: Share = 0.995
    wrong_tag_cost: Weight = 1.0

    swap_names_prob: Share = 0.1
    capitals_prob: Share = 0.03
    lower_case_prob: Share = 0.02
    hide_spacing_prob: Share = 0.1


class FastSettings(Settings):
    """Characters and word vectors, read by a BiLSTM and then a document memory."""

    character_width: Width = 24
    n_character_filters: Width = 64
    shape_width: Width = 16
    frequent_word_width: Width = 32
    fusion_width: Width = 192
    word_width: Width = 160
    sentence_width: Width = 128  # per direction
    memory_width: Width = 64
    document_width: Width = 128

    blank_vector_prob: Share = 0.05
    blank_frequent_word_prob: Share = 0.25
    word_dropout: Share = 0.25
    sentence_dropout: Share = 0.4
    document_dropout: Share = 0.2
    word_loss_weight: Weight = 0.1
    sentence_loss_weight: Weight = 0.3


PRESETS: dict[str, type[Settings]] = {"fast": FastSettings}
