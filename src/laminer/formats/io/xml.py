"""XML as elements that know their lines. No entity is expanded, and nothing is fetched."""

from collections.abc import Container, Iterator
from xml.etree.ElementTree import Element, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from laminer.documents import MAX_CHARACTERS, Source, too_long
from laminer.errors import LaminerError
from laminer.formats.io.inputs import InputFile

_MAX_DEPTH = 200
# For what is held in memory at once: one document, or the whole of a file that has no parts.
_MAX_PART = 5 * MAX_CHARACTERS
_MAX_ELEMENTS = 500_000


class _Node(Element):
    line = 1


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def line_of(element: Element) -> int:
    return element.line if isinstance(element, _Node) else 1


class _Builder(TreeBuilder):
    def __init__(self, name: str, parts: Container[str]) -> None:
        super().__init__(element_factory=_Node)
        self.line = 0
        self.finished: list[Element] = []
        self._name, self._parts = name, parts
        self._open: list[Element] = []
        self._held = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        element = super().start(tag, attributes)
        assert isinstance(element, _Node)
        element.line = self.line
        self._open.append(element)
        self._held += 1
        if self._held > _MAX_ELEMENTS:
            raise LaminerError(
                f"{self._name}, line {self.line}: a document in XML may have at most "
                f"{_MAX_ELEMENTS:,} elements. Split it."
            )
        if len(self._open) > _MAX_DEPTH:
            raise LaminerError(
                f"{self._name}, line {self.line}: XML may be nested {_MAX_DEPTH} deep. Flatten it."
            )
        return element

    def end(self, tag: str, /) -> Element:
        element = super().end(tag)
        self._open.pop()
        if tag in self._parts or not self._open:
            self.finished.append(element)
            self._held = 0
        if tag in self._parts and self._open:
            self._open[-1].remove(element)
        return element


def elements(file: InputFile, parts: Container[str] = ()) -> Iterator[Element]:
    """Each element with a tag in `parts` as soon as it is whole, and last the root without them."""
    builder = _Builder(file.name, parts)
    parser = DefusedXMLParser(target=builder, encoding="utf-8")  # the lines are decoded already
    skipped = held = 0
    try:
        for builder.line, line in enumerate(file.lines(), 1):
            if skipped == builder.line - 1:  # nothing may stand before the declaration
                skipped += line.isspace()
                line = line.lstrip()
            if (held := held + len(line)) > _MAX_PART:
                raise too_long(str(Source(file.name, builder.line)))
            parser.feed(line)
            if builder.finished:
                yield from builder.finished
                builder.finished, held = [], 0
        parser.close()
        yield from builder.finished
    except ParseError as error:
        raise LaminerError(
            f"{file.name}, line {error.position[0] + skipped}: this is not well-formed XML "
            f"({str(error).partition(':')[0]}). Export or download the file again."
        ) from None
    except DefusedXmlException:
        raise LaminerError(
            f"{file.name}, line {builder.line}: the XML declares an entity of its own, which "
            "Laminer does not expand. Write its text in its place, and remove the declaration."
        ) from None
