import pytest
from hypothesis import given
from hypothesis import strategies as st

from laminer.text.overlaps import assign_layers
from laminer.text.schemes import (
    SCHEMES,
    Chunk,
    decode_tags,
    detect_scheme,
    encode_tags,
    well_formed,
)

CHUNKS = [Chunk(0, 3, "A"), Chunk(3, 4, "A"), Chunk(5, 6, "B-cell")]
SPELLINGS = {
    "IOB1": "I-A I-A I-A B-A O I-B-cell",
    "IOB2": "B-A I-A I-A B-A O B-B-cell",
    "BIOES": "B-A I-A E-A S-A O S-B-cell",
    "BILOU": "B-A I-A L-A U-A O U-B-cell",
    "BMES": "B-A M-A E-A S-A O S-B-cell",
}


@pytest.mark.parametrize(("scheme", "tags"), SPELLINGS.items())
def test_each_scheme(scheme, tags):
    assert encode_tags(CHUNKS, 6, scheme) == tags.split()
    assert decode_tags(tags.split()) == CHUNKS
    assert detect_scheme([(tags.split(), CHUNKS)]) == scheme


def test_io_tags_merge_neighbours():
    assert decode_tags(encode_tags(CHUNKS, 6, "IO")) == [(0, 4, "A"), (5, 6, "B-cell")]


def test_units_and_bare_labels():
    assert decode_tags(["U-LOC", "U-LOC"]) == [(0, 1, "LOC"), (1, 2, "LOC")]
    assert decode_tags(["PER", "PER", "O", "creative-work"]) == [
        (0, 2, "PER"),
        (3, 4, "creative-work"),
    ]


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4), st.sampled_from(["O", "I", "B-x"]))),
    st.sampled_from(sorted(SCHEMES.keys() - {"IO"})),
)
def test_there_and_back(pieces, scheme):
    chunks, end = [], 0
    for gap, length, label in pieces:
        chunks.append(Chunk(end + gap, end := end + gap + length, label))
    tags = encode_tags(chunks, end, scheme)
    assert decode_tags(tags) == chunks
    assert all(well_formed(tags, chunks, scheme))


def test_layers_by_depth():
    outer, inner, crossing = Chunk(0, 3, "ORG"), Chunk(2, 3, "LOC"), Chunk(2, 5, "X")
    assert assign_layers([inner, crossing, outer, inner]) == ([[outer], [inner]], [crossing])
