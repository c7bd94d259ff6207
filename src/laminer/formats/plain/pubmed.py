"""PubMed's XML: each article's title and abstract, as text to tag."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats.format import Format
from laminer.formats.io import xml
from laminer.formats.io.inputs import InputFile
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NO_TEXT

_ARTICLES = ("PubmedArticle", "PubmedBookArticle")


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    for element in xml.elements(file, _ARTICLES):
        if element.tag in _ARTICLES:
            yield _document(element, Source(file.name, xml.line_of(element)), options)
        elif element.tag != "PubmedArticleSet":
            raise LaminerError(
                f"{file.name} is not PubMed's XML. To tag it as it is: --format text"
            )


def _document(article: Element, source: Source, options: ReadOptions) -> Document:
    """The title and each section of the abstract are paragraphs. Inline markup is left out."""
    title = article.findall(".//ArticleTitle")[:1] or article.findall(".//BookTitle")[:1]
    parts = (
        "".join(part.itertext()) for part in title + article.findall(".//Abstract/AbstractText")
    )
    text = "\n\n".join(filter(None, map(str.strip, parts)))
    if not text:
        options.problems.add(NO_TEXT, source, "the article has no title and no abstract")
    pmid = (article.findtext(".//PMID") or "").strip() or None
    return Document(text, id=pmid, annotated=False, source=source)


def detect(file: InputFile, options: ReadOptions) -> bool:
    return file.opening().startswith("<") and "<PubmedArticle" in file.opening()


FORMAT = Format("pubmed", read, detect=detect)
