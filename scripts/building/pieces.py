"""Documents taken apart into plain text and entities, and put together again."""

from collections.abc import Iterable, Iterator

from laminer import Document, Entity

Piece = str | tuple[str, str | None]  # plain text, or a name and its label, which may be none


def pieces_of(document: Document) -> Iterator[Piece]:
    """Its entities must not overlap."""
    position = 0
    for entity in document.entities:
        yield document.text[position : entity.start]
        yield entity.text, entity.label
        position = entity.end
    yield document.text[position:]


def document_of(pieces: Iterable[Piece], labels: frozenset[str] | None = None) -> Document:
    text, entities = "", []
    for piece in pieces:
        part, label = (piece, None) if isinstance(piece, str) else piece
        if label:
            entities.append(Entity(len(text), len(text) + len(part), label))
        text += part
    return Document(text, tuple(entities), labels=labels)


def joined(groups: Iterable[Iterable[Piece]], separator: str) -> list[Piece]:
    return [piece for group in groups for piece in (separator, *group)][1:]


def by_article(passages: Iterable[Document]) -> list[Document]:
    """The passages of one article as its paragraphs, so that the document memory has work."""
    articles: dict[object, list[Document]] = {}
    for passage in passages:
        articles.setdefault(passage.id, []).append(passage)
    return [
        document_of(joined(map(pieces_of, own[first : first + 8]), "\n\n"), own[0].labels)
        for own in articles.values()
        for first in range(0, len(own), 8)
    ]
