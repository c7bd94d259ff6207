"""Language models, behind one interface."""

from pathlib import Path

from laminer.errors import LaminerError, needs_extra
from laminer.layers.encoders.character_lm_files import DESCRIPTION, read_flair, read_pretrained
from laminer.layers.encoders.elmo_many_langs_files import is_many_langs, read_many_langs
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
    is_elmo = is_many_langs(folder) or any(folder.glob("*options.json"))
    if is_elmo and settings.encoder_layers:
        raise LaminerError("ELMo's layers are mixed by learned weights. Remove encoder_layers.")
    if is_many_langs(folder):
        return read_many_langs(folder)
    with needs_extra("transformers"):
        if is_elmo:
            from laminer.layers.encoders.elmo_files import read_elmo

            return read_elmo(folder)
        from laminer.layers.encoders.transformer import read_transformer

        return read_transformer(settings)
