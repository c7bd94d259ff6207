"""One padded row per sentence, and one padded list of rows per passage: the papers' layout."""

from collections.abc import Sequence

import numpy as np

from laminer.features.passages import Window
from laminer.features.vectors import Arrays
from laminer.text.tokens import Indices


def lay_out_sentences(rows: Sequence[Window], passage_ids: Indices) -> Arrays:
    """rows [rows, steps], row_lengths [rows]: the tokens of each row
    row_ids, positions [tokens]: each token's own row, and its step there
    passages [passages, most rows], passage_lengths [passages]: the rows of each passage
    passage_ids, row_positions [rows]: each row's passage, and its place there
    """
    read_starts, starts, ends, read_ends = np.array(rows).T
    row_ids = np.repeat(np.arange(len(rows)), ends - starts)
    owners = passage_ids[starts]
    passage_lengths = np.bincount(owners)
    first_rows = passage_lengths.cumsum() - passage_lengths
    return {
        "rows": _ranges(read_starts, read_ends - read_starts),
        "row_lengths": read_ends - read_starts,
        "row_ids": row_ids,
        "positions": np.arange(len(row_ids)) - read_starts[row_ids],
        "passages": _ranges(first_rows, passage_lengths),
        "passage_lengths": passage_lengths,
        "passage_ids": owners,
        "row_positions": np.arange(len(rows)) - first_rows[owners],
    }


def _ranges(firsts: Indices, lengths: Indices) -> Indices:
    """Consecutive numbers from each first, padded by repeating the last."""
    return firsts[:, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
