"""Gold data and its predictions, as `evaluate` and `compare` take them."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from laminer.documents import Document
from laminer.errors import LaminerError, printable
from laminer.formats import read_annotated
from laminer.formats.labels import Relabelling, check_declared_paths
from laminer.formats.options import ReadOptions
from laminer.tagging.tagger import Tagger

logger = logging.getLogger(__name__)

GoldPath = Annotated[Path, Argument(help="The file or folder with the right entities.")]


class Gold:
    def __init__(self, path: Path, reading: dict[str, Any]) -> None:
        self._options = ReadOptions(**reading)
        check_declared_paths(self._options, [path])
        self.documents = read_annotated(path, self._options)
        if not any(document.entities for document in self.documents):
            raise LaminerError(
                f"There are no entities in {path}, so there is nothing to score against."
            )
        if left_out := [document for document in self.documents if not document.annotated]:
            logger.warning(
                printable(
                    f"{len(left_out):,} of {len(self.documents):,} gold document(s) are not "
                    f"annotated, and are not scored. The first is at {left_out[0].place}."
                )
            )

    def read_beside(self, path: Path) -> list[Document]:
        """Another file, read with the same options. Of gold and predicted tags, the predicted."""
        return read_annotated(path, replace(self._options, predicted=True))

    def tagged_by(self, tagger: Tagger, min_score: float = 0) -> Iterator[Document]:
        """The model's labels are renamed and dropped too, as those of a file of predictions are."""
        relabel = Relabelling(ReadOptions(rename=self._options.rename, drop=self._options.drop))
        return (relabel(d, None) for d in tagger.tag_many(self.documents, min_score=min_score))
