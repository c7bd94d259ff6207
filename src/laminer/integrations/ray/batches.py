"""A column of texts in, a column of entities out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from laminer.documents import MAX_CHARACTERS, Document
from laminer.errors import LaminerError, PathLike
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.tagging.loading import load
from laminer.tagging.options import DEFAULT_OPTIONS, TagOptions

ENTITIES, ERROR = "entities", "laminer_error"
# Stated, because a batch without entities would otherwise get another type than the rest.
_ENTITY = pa.struct(
    {
        "start": pa.int64(),
        "end": pa.int64(),
        "label": pa.string(),
        "text": pa.string(),
        "score": pa.float64(),
    }
)


class BatchTagger:
    """The callable for Ray Data's `Dataset.map_batches`, in any batch format.

    It keeps the batch's columns, and adds `entities` and `laminer_error`. The latter is null, or
    says why that row has null for entities.

    Args:
        model: As in `laminer.load`, and so are `revision`, `threads` and `device`.
        column: The column with the texts.
        options: Which entities to return.
        **changes: Single fields of `TagOptions`, such as `labels=["PER"]`.
    """

    def __init__(
        self,
        model: PathLike = DEFAULT_MODEL,
        *,
        revision: str | None = None,
        column: str = "text",
        threads: int | None = 1,
        device: str = "cpu",
        options: TagOptions = DEFAULT_OPTIONS,
        **changes: Any,
    ) -> None:
        self._tagger = load(model, threads=threads, device=device, revision=revision)
        self._column, self._options = column, options.updated(changes)
        self._tagger.check_options(self._options)

    def __call__(self, batch: Any) -> Any:
        is_table = isinstance(batch, pa.Table)
        if self._column not in (names := batch.column_names if is_table else list(batch)):
            raise LaminerError(
                f"There is no column {self._column!r}, only {', '.join(map(str, names))}. Name "
                'the one with the texts: fn_constructor_kwargs={"column": ...}.'
            )
        column = batch[self._column]
        entities, causes = self.entities(column.to_pylist() if is_table else list(column))
        added = {ENTITIES: entities, ERROR: pa.array(causes, pa.string())}
        if isinstance(batch, dict):
            return batch | added
        table = batch if is_table else pa.Table.from_pandas(batch, preserve_index=False)
        return with_columns(table, added)

    def entities(self, texts: Sequence[Any]) -> tuple[pa.Array, list[str | None]]:
        """For each value either its entities, or the cause why it has none."""
        causes = list(map(_fault, texts))
        tagged = self.tag(str(t) for t, cause in zip(texts, causes, strict=True) if not cause)
        rows = [
            None
            if cause
            else [(e.start, e.end, e.label, e.text, e.score) for e in next(tagged).entities]
            for cause in causes
        ]
        return pa.array(rows, pa.list_(_ENTITY)), causes

    def tag(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        return self._tagger.tag_many(texts, self._options)


def with_columns(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    for name, column in columns.items():
        if name in table.column_names:
            table = table.set_column(table.column_names.index(name), name, column)
        else:
            table = table.append_column(name, column)
    return table


def _fault(text: Any) -> str | None:
    if not isinstance(text, str):
        return f"the text is {'null' if text is None else type(text).__name__}, not a string."
    if len(text) > MAX_CHARACTERS:
        return f"a document may have at most {MAX_CHARACTERS:,} characters. Split it."
    try:
        text.encode()
    except UnicodeError:
        return "the text has a lone surrogate, which a column of Arrow cannot hold."
    return None
