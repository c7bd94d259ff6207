"""A web page of highlighted text."""

from collections.abc import Iterable, Iterator

from laminer.documents import Document
from laminer.formats.format import Format
from laminer.formats.options import WriteOptions


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    # The page shares its templates with the reports, which are slow to import.
    from laminer.reports.pages import write_documents

    return write_documents(documents, options)


FORMAT = Format("html", write=write, output_suffixes=(".html", ".htm"))
