"""Language models, behind one interface."""

from pathlib import Path

from laminer.errors import needs_extra
from laminer.layers.encoders.character_lm_files import DESCRIPTION, read_flair, read_pretrained
from laminer.layers.encoders.encoder import Encoder
from laminer.settings.presets import Settings

__all__ = ["Encoder", "load_encoder"]


def load_encoder(settings: Settings) -> Encoder | None:
    if settings.encoder == "none":
        return None
    folder = Path(settings.encoder)
    if (folder / DESCRIPTION).is_file():
        return read_pretrained(folder)
    if any(folder.glob("*.pt")) and not (folder / "config.json").exists():
        return read_flair(folder)
    with needs_extra("transformers"):
        if any(folder.glob("*options.json")):
            from laminer.layers.encoders.elmo_files import read_elmo

            return read_elmo(folder, settings)
        from laminer.layers.encoders.transformer import read_transformer

        return read_transformer(settings)
