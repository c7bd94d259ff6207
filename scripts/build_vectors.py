"""Rebuild the bundled cased word vectors from release 3.5.0 of spaCy's en_core_web_lg.

    python scripts/build_vectors.py en_core_web_lg-3.5.0/

Later releases of that pipeline give `Bush` and `bush` one row, and are refused.
"""

import sys

import safetensors.numpy

from laminer.features.vector_files import BUNDLED_VECTORS, read_vectors

vectors = read_vectors(sys.argv[1], max_rows=1_000_000)
capitalised, lower_case = vectors.lookup(["Bush", "bush"])
if (capitalised == lower_case).all():
    raise SystemExit(f"The vectors of {sys.argv[1]} are not cased.")
safetensors.numpy.save_file(vectors.arrays, BUNDLED_VECTORS)
