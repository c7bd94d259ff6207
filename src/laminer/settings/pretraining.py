"""The settings of `laminer pretrain`."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from laminer.settings.presets import Count, Positive, Share, Width


class PretrainSettings(BaseModel):
    """Flair's published models are 1,024 or 2,048 wide, and took a week on a GPU."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    epochs: Count = 3
    character_width: Width = 64
    width: Width = 512  # per direction
    n_layers: Annotated[int, Field(ge=1, le=4)] = 1
    dropout: Share = 0.1
    sequence_characters: Count = 250  # how far a gradient reaches back
    batch_sequences: Count = 32
    learning_rate: Positive = 4e-3
