"""PubTator: a title line, an abstract line, and a line per mention with offsets over both."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from laminer.documents import Document, Source
from laminer.errors import LaminerError, shorten
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.losses import NOT_IN_STANDOFF, one_kind, storable
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions, WriteOptions
from laminer.formats.problems import NOT_ENTITIES

_PASSAGE = re.compile(r"\s*([^|\s]+)\|([ta])\|(.*)", re.DOTALL)
_OFFSET = re.compile(r"\d{1,12}")
_BREAKS = str.maketrans("\r\n", "  ")


@dataclass
class _Article:
    id: str
    source: Source
    text: str
    mentions: list[Mention] = field(default_factory=list)


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    articles = _articles(file, options)
    annotated = False
    if not options.for_tagging:  # a file without any mention is text that waits for them
        whole = list(articles)
        articles, annotated = iter(whole), any(article.mentions for article in whole)
    for article in articles:
        mentions = article.mentions if annotated else []
        entities = place(article.text, mentions, article.source, options.problems)
        yield Document(
            article.text, entities, id=article.id, annotated=annotated, source=article.source
        )


def _articles(file: InputFile, options: ReadOptions) -> Iterator[_Article]:
    article = None
    for number, line in enumerate(file.lines(), 1):
        if line.isspace():
            continue
        at, line = Source(file.name, number), line.rstrip("\r\n")
        passage, fields = _PASSAGE.fullmatch(line), line.strip().split("\t")
        if passage and passage[2] == "t":
            if article:
                yield article
            article = _Article(passage[1], at, passage[3])
        elif article is None or article.id != (passage[1] if passage else fields[0]):
            fault = "does not follow its title. Start each article with ID|t|title, keep its "
            fault += "abstract on one line, and put tabs between the fields of a mention."
            options.problems.fail(at, LaminerError(f"{at}: {shorten(line)} {fault}"))
        elif passage:
            article.text += f"\n{passage[3]}" if passage[3] else ""
        elif len(fields) >= 5 and all(_OFFSET.fullmatch(f) for f in fields[1:3]):
            start, end, quote, label = int(fields[1]), int(fields[2]), fields[3], fields[4].strip()
            article.mentions.append(Mention(start, end, label, quote, line=number))
            if len(fields) > 5:
                options.problems.add(NOT_ENTITIES, at, "a concept id or relation is left out")
        elif len(fields) >= 4 and not fields[1].isdecimal():
            options.problems.add(NOT_ENTITIES, at, "a concept id or relation is left out")
        else:
            fault = "is no mention. Give the id, start, end, text and type, with tabs between."
            options.problems.fail(at, LaminerError(f"{at}: {shorten(line)} {fault}"))
    if article:
        yield article


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    """The first line of a text is its title."""
    losses = options.losses
    for number, document in enumerate(one_kind(documents, losses), 1):
        name = str(document.id)
        if document.id is None or not re.fullmatch(r"[^|\s]+", name):
            losses["ids with a space or |, which become numbers"] += document.id is not None
            name = str(number)
        original = storable(document.text, losses)
        title, _, abstract = original.partition("\n")
        if not abstract:
            title = original
        title, abstract = title.translate(_BREAKS), abstract.translate(_BREAKS)
        text = f"{title}\n{abstract}" if abstract else title
        losses["line breaks after the title's, which become spaces"] += text != original
        lines = [f"{name}|t|{title}", f"{name}|a|{abstract}"]
        for entity in document.entities:
            quote, label = (
                re.sub(r"[\t\r\n]", " ", value)
                for value in (text[entity.start : entity.end], entity.label)
            )
            losses["tabs and line breaks in a label"] += label != entity.label
            lines.append(f"{name}\t{entity.start}\t{entity.end}\t{quote}\t{label}")
        yield "\n".join(lines) + "\n\n"


def detect(file: InputFile, options: ReadOptions) -> bool:
    return bool(re.match(r"[^|\s]+\|t\|", file.opening()))


FORMAT = Format("pubtator", read, (".pubtator",), detect, write, lacks=NOT_IN_STANDOFF)
