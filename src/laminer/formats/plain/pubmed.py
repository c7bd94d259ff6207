"""PubMed's XML: each article's title and abstract, as text to tag."""

from collections.abc import Iterator
from typing import cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NO_TEXT

_ARTICLES = ("PubmedArticle", "PubmedBookArticle")


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    root, start, started = None, 1, False
    try:
        for number, line in enumerate(file.lines(), 1):
            parser.feed(line if started else line.lstrip())
            started = started or not line.isspace()
            for event, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                if root is None:
                    root = element
                if element.tag in _ARTICLES and event == "start":
                    start = number
                elif element.tag in _ARTICLES:
                    yield _document(element, Source(file.name, start), options)
                    root.clear()
        parser.close()
    except ParseError as error:
        raise LaminerError(
            f"{file.name}, line {error.position[0]}: this is not well-formed XML ({error.msg}). "
            "Download the file again."
        ) from None
    if root is None or root.tag not in ("PubmedArticleSet", *_ARTICLES):
        raise LaminerError(f"{file.name} is not PubMed's XML. To tag it as it is: --format text")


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
    head = "".join(file.head()).lstrip()
    return head.startswith("<") and "<PubmedArticle" in head


FORMAT = Format("pubmed", read, detect=detect)
