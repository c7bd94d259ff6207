"""The embedding table and tokenizer of a Hugging Face encoder, from a folder or the hub."""

import re
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer

from laminer.errors import LaminerError
from laminer.features.vectors import SubwordVectors

_TABLE_NAMES = (
    "word_embeddings.weight",
    "tok_embeddings.weight",
    "embed_tokens.weight",
    "shared.weight",
    "wte.weight",
)
_FILE_SUFFIXES = (".txt", ".vec", ".bin", ".gz", ".zip", ".ftz")


def is_hub_name(name: str) -> bool:
    """`organisation/model`, unless that is more likely a mistyped path."""
    return (
        re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) is not None
        and not name.endswith(_FILE_SUFFIXES)
        and not Path(name).parent.is_dir()
    )


def read(name: str) -> SubwordVectors:
    def locate(file: str) -> str:
        return str(Path(name, file)) if Path(name).is_dir() else hf_hub_download(name, file)

    try:
        tokenizer = Tokenizer.from_file(locate("tokenizer.json"))
        # NumPy has no bfloat16, which newer encoders are stored in.
        with safe_open(locate("model.safetensors"), "pt") as weights:
            keys = [key for key in sorted(weights.keys()) if key.endswith(_TABLE_NAMES)]
            if not keys:
                raise ValueError("it has no embedding table under a known name")
            rows = weights.get_tensor(keys[0]).float().numpy()
    except Exception as error:  # tokenizers raises plain Exception
        raise LaminerError(
            f"Cannot take vectors from {name}: {str(error).strip().splitlines()[0].rstrip('.')}. "
            "Give the name or folder of an encoder that has tokenizer.json and model.safetensors."
        ) from error
    return SubwordVectors.build(tokenizer, rows)
