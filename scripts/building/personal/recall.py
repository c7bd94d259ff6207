"""Turning a trained network into one that would sooner hide too much than too little."""

import json
import zlib

import safetensors.numpy

from laminer.store.folder import ModelFolder
from laminer.store.manifest import MANIFEST, WEIGHTS
from laminer.text.tagset import TagSet


def favouring_recall(trained: ModelFolder, cost: float) -> ModelFolder:
    """A copy with the validated patterns, whose CRF pays `cost` for each token it leaves out."""
    files, weights = trained.contents(), {k: v.copy() for k, v in trained.weights().items()}
    outside = TagSet(trained.manifest.labels).outside
    weights["crf.transitions"][..., outside] -= cost
    weights["crf.start"][..., outside] -= cost
    files[WEIGHTS] = safetensors.numpy.save(weights)
    manifest = json.loads(files[MANIFEST]) | {"validated_patterns": True}
    manifest["checksums"][WEIGHTS] = zlib.crc32(files[WEIGHTS])
    files[MANIFEST] = json.dumps(manifest, indent=1).encode()
    return ModelFolder.from_files(files, trained.name)
