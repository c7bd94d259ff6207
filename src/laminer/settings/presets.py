"""The settings of each preset. Their defaults live here and nowhere else."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

T = TypeVar("T")

# Marks the settings that trained weights depend on, and that fine-tuning therefore inherits.
_ARCHITECTURE = "architecture"
Architecture = Annotated[T, _ARCHITECTURE]

Natural = Annotated[int, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Width = Annotated[int, Field(ge=1, le=4096), _ARCHITECTURE]
EvenWidth = Annotated[int, Field(ge=2, le=4096, multiple_of=2), _ARCHITECTURE]
Share = Annotated[float, Field(ge=0, lt=1)]
Weight = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Optimizer = Literal["adamw", "adam", "sgd", "adagrad"]
Schedule = Literal["linear", "constant", "steps", "decay", "plateau"]
DocumentFusion = Literal["replace", "initialize", "add", "concatenate"]
EncoderContext = Literal["document", "sentence"]

ROBERTA = "FacebookAI/roberta-base"


class Settings(BaseModel):
    """What every preset has: the data, pretrained parts, the optimiser and the augmentation."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)
    network: ClassVar[str]  # as module:class, since importing it needs PyTorch
    usual_epochs: ClassVar[int] = 26
    has_model_per_corpus: ClassVar[bool] = False
    # What a paper used, where the defaults are something else
    paper_vectors: ClassVar[str | None] = None
    paper_encoder: ClassVar[str | None] = None
    # The architecture of a stored model that does not name these settings
    if_absent: ClassVar[dict[str, Any]] = {}

    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    epochs: Count | None = None  # by default `usual_epochs`, or enough for `min_steps`
    min_steps: Count = 500
    patience: Natural = 0  # stop after this many epochs without a better dev F1; 0 means never
    batch_tokens: Count = 700  # less for a corpus so small that an epoch would have few steps
    batch_sentences: Natural = 0  # if set, batches are of shuffled sentences
    group_by_length: bool = False  # whether such a batch holds sentences of like length
    row_tokens: Count = 64
    # If set, training and tagging both cut documents at this length. Otherwise, at a batch's.
    passage_tokens: Annotated[int, Field(ge=64, le=2048)] | None = None
    dev_share: Share = 0.1
    max_nesting: Count = 2
    keep_old_labels: Literal["unmarked", "all", "none"] = "unmarked"  # those of --from
    rehearse: bool = True  # keep them in the new network, and not in a copy of the old one
    old_weights_share: Share = 0.0  # of the saved weights, the part that is the old model's
    refit_tokenizer: bool = False  # with --from, imitate the new data and not the old model
    taught_tokens: Count = 600_000  # of pseudo-labelled text in each epoch, if there is any
    teacher_encoder: str = "none"  # a language model for the teacher of --unlabelled

    vectors: str | None = None  # a path, a Hugging Face name or "none"; by default the bundled ones
    max_vectors: Annotated[int, Field(ge=1, lt=2**24)] = 1_000_000
    n_frequent_words: Natural = 4000
    min_word_count: Count = 2
    lower_case_words: Architecture[bool] = False
    lexicon: list[str] = []  # files of phrases
    partial_matches: bool = False

    encoder: str = "none"  # a Hugging Face name, or a language model's folder
    # By default three from the middle, or the last if the encoder is fine-tuned
    encoder_layers: Architecture[list[Count]] = []
    encoder_context: Architecture[EncoderContext] = "document"  # what a transformer reads at once
    use_final_norm: Architecture[bool] = True  # on each of encoder_layers, as ModernBERT needs
    fine_tune_encoder: Architecture[bool] = False
    encoder_learning_rate: Positive = 2e-5
    encoder_cache_gb: Weight = 8.0
    int8_encoder: bool = True  # on a CPU, tag with the language model in 8 bits

    pairwise_crf: Architecture[bool] = False
    wrong_tag_cost: Weight = 1.0

    optimizer: Optimizer = "adamw"
    schedule: Schedule = "linear"
    learning_rate: Positive = 3e-3
    output_learning_rate: Positive | None = None  # of the tag scores and the CRF, if it differs
    warmup_share: Share = 0.03
    weight_decay: Weight = 0.02
    max_gradient_norm: Weight = 1.0  # 0 means no clipping
    average_decay: Share = 0.995
    mixed_precision: bool = True  # bfloat16, on a GPU or a CPU that has instructions for it

    swap_names_prob: Share = 0.1
    capitals_prob: Share = 0.03
    lower_case_prob: Share = 0.02
    hide_spacing_prob: Share = 0.1

    @classmethod
    def architecture_in(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a model's stored settings that its weights depend on."""
        marked = {key for key, field in cls.model_fields.items() if _ARCHITECTURE in field.metadata}
        return {key: value for key, value in {**cls.if_absent, **stored}.items() if key in marked}

    @model_validator(mode="after")
    def _check_encoder(self) -> Self:
        if self.encoder == "none" and (self.fine_tune_encoder or self.encoder_layers):
            raise ValueError("fine_tune_encoder and encoder_layers need an --encoder")
        return self


class FastSettings(Settings):
    """Characters and word vectors, read by a BiLSTM and then a document memory."""

    network = "laminer.models.fast:FastNetwork"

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


# The defaults that differ when the bundled base model is fine-tuned
FROM_BASE: dict[str, Any] = {"keep_old_labels": "none", "refit_tokenizer": True}


class StudentSettings(FastSettings):
    """`fast` as `distill` trains it. With much more text it needs less width and less dropout."""

    usual_epochs = 24

    batch_tokens: Count = 2500
    n_frequent_words: Natural = 12_000

    word_width: Width = 128
    sentence_width: Width = 80
    memory_width: Width = 40
    document_width: Width = 96

    word_dropout: Share = 0.15
    sentence_dropout: Share = 0.2
    document_dropout: Share = 0.1

    @model_validator(mode="after")
    def _check_student(self) -> Self:
        if self.encoder != "none" or self.batch_sentences:
            raise ValueError("a student takes no encoder and no batch_sentences")
        return self


class AuditSettings(FastSettings):
    """`fast` as `audit` trains it, once for each fold."""

    folds: Annotated[int, Field(ge=2, le=20)] = 5
    tokens_per_fold: Count = 700_000  # read over all epochs, which bounds the time

    word_width: Width = 128
    sentence_width: Width = 80
    memory_width: Width = 40
    document_width: Width = 96
    learning_rate: Positive = 5e-3


class AccurateSettings(FastSettings):
    """The `fast` network over a frozen transformer."""

    usual_epochs = 8

    encoder: str = ROBERTA
    word_width: Width = 256
    word_dropout: Share = 0.4


class PaperSettings(Settings):
    """Plain training, as in both papers: Adam, and no averaging, margin or augmentation."""

    optimizer: Optimizer = "adam"
    learning_rate: Positive = 1e-3
    warmup_share: Share = 0.0
    weight_decay: Weight = 0.0
    average_decay: Share = 0.0
    wrong_tag_cost: Weight = 0.0
    swap_names_prob: Share = 0.0
    capitals_prob: Share = 0.0
    lower_case_prob: Share = 0.0
    # Stored vectors have a mean square of 1. This gives 300 of them GloVe's usual length, 6.
    vector_scale: Architecture[Positive] = 0.35
    initialization: Literal["glorot", "pytorch"] = "glorot"


class AmffSettings(PaperSettings):
    """Yang et al. 2020, which gives no sizes. docs/amff.md compares its official code."""

    network = "laminer.models.amff:AmffNetwork"
    paper_vectors = "GloVe"
    if_absent = {"use_shape": False, "use_unknown_vector": False, "word_local_width": 0}
    usual_epochs = 18

    vectors: str | None = "english-cased+english"
    batch_sentences: Natural = 64
    group_by_length: bool = True
    optimizer: Optimizer = "adamw"
    learning_rate: Positive = 5e-3
    warmup_share: Share = 0.03
    weight_decay: Weight = 0.4
    average_decay: Share = 0.995
    wrong_tag_cost: Weight = 1.0
    swap_names_prob: Share = 0.4
    capitals_prob: Share = 0.03

    components: Architecture[Annotated[list[str], Field(min_length=1)]] = ["CG", "CL", "WG", "WL"]
    use_attention: Architecture[bool] = True
    use_word_lstm: Architecture[bool] = False  # AMFF*
    scale_word_attention: Architecture[bool] = False
    use_shape: Architecture[bool] = True  # a word's letter case, and whether it has a vector
    use_unknown_vector: Architecture[bool] = True  # a learned one, in place of zeros
    equal_fusion_weights: bool = False  # whether every λ starts at 1

    character_width: Width = 25
    character_lstm_width: Width = 25  # per direction
    attention_width: Width = 25
    n_character_filters: Width = 50
    word_local_width: Architecture[Annotated[int, Field(ge=0, le=4096)]] = 50  # 0: the vectors'
    sentence_width: Width = 160  # per direction
    dropout: Share = 0.5  # on the fused vector, and on what WL reads
    character_dropout: Share = 0.0
    word_dropout: Share = 0.0
    output_dropout: Share = 0.3
    blank_vector_prob: Share = 0.1
    blank_frequent_word_prob: Share = 0.4

    @model_validator(mode="before")
    @classmethod
    def _decay_only_with_adamw(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The others add the decay to the gradient, which so large a one would drown."""
        return (
            given if given.get("optimizer", "adamw") == "adamw" else {"weight_decay": 0.0} | given
        )

    @model_validator(mode="after")
    def _check_components(self) -> Self:
        if len(set(self.components)) < len(self.components):
            raise ValueError("components names one twice")
        if self.use_word_lstm and not {"WG", "WL"} & set(self.components):
            raise ValueError("use_word_lstm needs the component WG or WL")
        return self


class MultiContextSettings(PaperSettings):
    """Chen et al. 2020, Table 2. Widths of BiGRUs are totals over both directions."""

    network = "laminer.models.multi_context:MultiContextNetwork"
    paper_vectors = "SENNA"
    paper_encoder = "ELMo"
    usual_epochs = 30

    encoder: str = ROBERTA
    encoder_context: Architecture[EncoderContext] = "sentence"  # as ELMo reads
    passage_tokens: Annotated[int, Field(ge=64, le=2048)] | None = 2048
    schedule: Schedule = "steps"
    max_gradient_norm: Weight = 5.0
    # Word vectors are fine-tuned, so each word of the training data has a trained part.
    n_frequent_words: Natural = 100_000
    min_word_count: Count = 1

    use_document_context: Architecture[bool] = True
    document_fusion: Architecture[DocumentFusion] = "replace"
    document_attention: Architecture[Literal["multi-head", "self", "neural"]] = "multi-head"
    use_word_context: Architecture[bool] = True
    word_fusion: Architecture[Literal["crf", "bottom", "input"]] = "crf"

    character_width: Width = 25  # d_ce
    position_width: Width = 30  # d_pe
    character_total_width: EvenWidth = 80  # d_ch
    bottom_total_width: EvenWidth = 300  # d_wh
    sentence_total_width: EvenWidth = 300  # d_sh
    top_total_width: EvenWidth = 300  # d_sqh
    pooling_width: Width = 100  # d_na
    head_width: Width = 60  # d_sa
    classifier_width: Width = 64  # d_lch
    n_heads: Architecture[Count] = 5  # H
    word_loss_weight: Weight = 0.1  # λ
    dropout: Share = 0.25

    @model_validator(mode="after")
    def _check_widths(self) -> Self:
        needed = "top_total_width" if self.document_fusion == "initialize" else "bottom_total_width"
        if (
            self.use_document_context
            and self.document_fusion != "concatenate"
            and self.sentence_total_width != getattr(self, needed)
        ):
            raise ValueError(
                f'document_fusion = "{self.document_fusion}" needs sentence_total_width '
                f"({self.sentence_total_width}) to equal {needed} ({getattr(self, needed)})"
            )
        return self


class TagLMSettings(MultiContextSettings):
    """Peters et al. 2017, as Chen et al. run it: their model without its two contexts."""

    use_document_context: Architecture[bool] = False
    use_word_context: Architecture[bool] = False
