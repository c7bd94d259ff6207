"""A model's `model.json`, and the names of the files beside it."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from laminer.features.batches import WindowSettings
from laminer.store import catalogue
from laminer.text.tokens import TokenizerSettings

FORMAT_VERSION = 3

MANIFEST = catalogue.MANIFEST
CARD = "README.md"
VOCABULARY = "vocabulary.json"
ENCODER_TEXT = "encoder.json"
LEXICON = "lexicon.json"
NAMES = "names.safetensors"
VECTORS = catalogue.VECTORS
WEIGHTS = "weights.safetensors"

INT8_ENCODER = "encoder_int8"  # the graph that a CPU runs in place of "encoder"

# A plain name, so that a manifest cannot point outside its folder.
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class Graph(BaseModel):
    file: FileName
    inputs: list[str]
    outputs: list[str]
    explanations: list[str] = []  # further outputs, which tagging does not need


class Facts(BaseModel):
    """What `laminer models` says of a bundled model."""

    description: str
    languages: tuple[str, ...]  # ISO 639-1 codes
    terms: str
    scores: dict[str, Annotated[float, Field(ge=0, le=1)]]  # F1 by test set, the main one first


class Manifest(BaseModel):
    """Its fields are named as the keys of the stored JSON."""

    model_config = ConfigDict(frozen=True)

    format_version: int
    laminer_version: str
    preset: str
    settings: dict[str, Any]
    labels: tuple[str, ...]
    token_rule: TokenizerSettings
    temperature: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    reading: WindowSettings = WindowSettings()
    # "word" runs per distinct word, "encoder" (if there is one) per window, "context" per batch.
    graphs: dict[str, Graph]
    training: dict[str, Any]
    dev_scores: dict[str, Any] | None
    checksums: dict[FileName, int]  # CRC-32 of every file but the manifest and the card
    validated_patterns: bool = False  # whether loading adds the rules for personal data
    # The networks that this one was fine-tuned from and still needs, the latest first
    earlier: list["Earlier"] = []
    facts: Facts | None = None

    @field_validator("labels")
    @classmethod
    def _distinct_names(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        if not all(labels) or len(set(labels)) < len(labels):
            raise ValueError("a label is empty or repeated")
        return labels

    @field_validator("reading")
    @classmethod
    def _reads_something(cls, reading: WindowSettings) -> WindowSettings:
        sizes = reading.row_tokens, reading.passage_tokens, reading.batch_tokens
        if any(size is not None and size < 1 for size in (*sizes, reading.passage_sentences)):
            raise ValueError("tagging would never end")
        return reading

    @property
    def all_labels(self) -> tuple[str, ...]:
        """`labels` are only those of its own network."""
        return tuple(sorted(set(self.labels).union(*(part.labels for part in self.earlier))))

    @property
    def vectors_name(self) -> str:
        """A model that names none has those of the bundled model."""
        return self.settings.get("vectors") or catalogue.DEFAULT_MODEL

    @property
    def files(self) -> list[str]:
        """Those that Laminer reads, whatever else the checksums name."""
        known = {VOCABULARY, ENCODER_TEXT, LEXICON, NAMES, VECTORS, WEIGHTS}
        known.update(graph.file for graph in self.graphs.values())
        for part in self.earlier:
            known.update(part.prefix + name for name in part.manifest.files)
        return sorted(known.intersection(self.checksums))


class Earlier(BaseModel):
    """An older network in the folder. Its files have a prefix, except the word vectors."""

    prefix: FileName
    labels: tuple[str, ...]  # those that it is still asked for
    manifest: Manifest
