"""Entities marked in running text: <PER>Mara</PER>, MUC's ENAMEX, OpenNLP, and [Mara](PER)."""

import html
import re
from collections.abc import Iterator

from laminer.documents import Document
from laminer.errors import LaminerError, shorten
from laminer.formats import names
from laminer.formats.columns.tags import ONLY_LABEL
from laminer.formats.format import Format
from laminer.formats.inline.marked_text import MarkedText
from laminer.formats.io.inputs import InputFile, suffix, with_plain_line_ends
from laminer.formats.options import ReadOptions

_USUAL_LABELS = set(names.USUAL_LABELS)
# Elements whose label is in an attribute.
_CARRIERS = names.listed("enamex timex timex2 timex3 numex ne entity ent name rs phi category em")
_DOCUMENTS = ("doc", "document", "record", "article")
_NOT_TEXT = ("docno", "docid", "doctype", "teiheader", "head", "script", "style")
_LAYOUT = {
    *_DOCUMENTS,
    *_NOT_TEXT,
    *names.listed(
        "a abbr b big blockquote body bold br button caption center cite code dd del div dl dt "
        "font h1 h2 h3 h4 h5 h6 headline hi hl hr html i img input ins italic kbd label lb li link "
        "mark meta note ol option p pb pre q ref root s samp sc section sentence small span strike "
        "strong sub summary sup table tbody td tei text th thead title tr tt txt u ul var xref"
    ),
}
# TEI has hundreds of elements for editing and layout, and only these few for entities.
_TEI = re.compile(r"<(?:TEI|teiHeader|persName|placeName|orgName|geogName)\b")
_TEI_ENTITIES = {
    *_USUAL_LABELS,
    *_CARRIERS,
    *names.listed(
        "forename surname roleName addName genName objectName eventName settlement country region "
        "district bloc geogFeat address date time measure num"
    ),
}

_TAG = re.compile(
    r"<(?P<closes>/|e_)?(?:b_)?(?P<name>[^\W\d][\w.:-]*+)(?P<rest>[\s=][^<>]{0,1000}+)?/?>"
    r"|<[?!][^<>]{0,1000}+>"
)
_ATTRIBUTE = re.compile(r"""([\w:-]{0,40}+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))""")
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|\w{2,8});")
_OPEN_NLP = re.compile(r"<START(?::([^<>\s]+))?> ?| ?<END>")
_NAME = r"(?P<name>[^\[\]\n]{1,300}?)"
_LABEL = r"(?P<label>[^\W\d][\w-]{0,40})"
_CAPITALS = r"(?P<label>[A-Z][A-Z_]{1,40})"
# A link's target has a full stop or a slash, so a bare word in its place is rare.
_RASA_BRACKETS = [
    re.compile(rf"\[{_NAME}\]\({_LABEL}(?::[^()\n/]{{0,200}})?\)"),
    re.compile(rf'\[{_NAME}\]\{{[^{{}}\n]{{0,200}}?"entity": ?"{_LABEL}"[^{{}}\n]{{0,200}}\}}'),
]
_SLOT = re.compile(rf"\[{_LABEL} : {_NAME}\]")  # MASSIVE and SLURP
_YEDDA = re.compile(rf"\[[@$]{_NAME}#{_LABEL}\*\]")
# As Laminer prints entities in a terminal.
_LABEL_LAST = re.compile(rf"\[(\[)?{_NAME}(?: ?[:,;/|–-] ?| ){_CAPITALS}\](?(1)\])")
# A form has blanks such as [insert LOCATION] and [CONTACT PERSON].
_BLANK = re.compile(r"[A-Z ]+$|(?i:insert|enter|add|your|the|name of)\b")
_BRACKETS = [
    *_RASA_BRACKETS,
    re.compile(rf"\[(\[)?{_NAME} ?\| ?{_LABEL}\](?(1)\])"),
    _SLOT,
    re.compile(rf"\[{_CAPITALS}:? {_NAME} ?\]"),
    _YEDDA,
    _LABEL_LAST,
    re.compile(rf"\[{_NAME}\][_/]?{_CAPITALS}\b"),
    re.compile(rf"\*\*(?P<name>[^*\n]{{1,300}})\*\* ?[\[(]{_CAPITALS}[\])]"),
]
_RASA = re.compile(r"(?m)^(?:## intent:|\s*- intent:)")
_RASA_EXAMPLE = re.compile(r"\s*[-*] (?!(?:intent|synonym|regex|lookup):)(?:text: \|?)?")
_RASA_SECTION = re.compile(r"(?:##|\s*-) (intent|synonym|regex|lookup):|\w+:")


def detect(file: InputFile, options: ReadOptions) -> bool:
    opening = file.opening()
    is_prose = suffix(file.path) not in (".py", ".md") or bool(_RASA.search(opening))
    if _is_open_nlp(opening) or (is_prose and _brackets_in(opening)):
        return True
    # A text to tag keeps its markup, and its offsets, unless that is surely about entities.
    found = _entity_elements(opening, sure=True)
    return bool(
        found & {*_USUAL_LABELS, *_CARRIERS} or (found and is_prose and not options.for_tagging)
    )


def claims(file: InputFile) -> bool:
    """YEDDA gives its files the same suffix as brat."""
    return suffix(file.path) == ".ann" and bool(_YEDDA.search(file.opening()))


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    text = with_plain_line_ends(file.text())
    marked = MarkedText(file.name)
    if _is_open_nlp(text):
        _read_open_nlp(text, marked)
    elif not _entity_elements(text, sure=True) and (pattern := _brackets_in(text, named=True)):
        _read_brackets(_rasa_examples(text) if _RASA.search(text) else text, pattern, marked)
    else:
        _read_tags(text, marked)
    return marked.documents(options)


def _is_open_nlp(text: str) -> bool:
    return "<END>" in text and bool(
        re.search(r"<START:[^<>\s]+>|\S <START> |<START> .*<END> \S", text[:100_000])
    )


def _read_open_nlp(text: str, marked: MarkedText) -> None:
    position = 0
    for match in _OPEN_NLP.finditer(text):
        marked.add(text[position : match.start()])
        position = match.end()
        if match[0].endswith("<END>"):
            marked.close("START")
        else:
            marked.open("START", match[1] or ONLY_LABEL)
    marked.add(text[position:])


def _brackets_in(text: str, *, named: bool = False) -> re.Pattern[str] | None:
    """Prose has links and asides in brackets too, so most labels must be usual ones."""
    text, best, most = text[:100_000], None, 0
    is_rasa, words = bool(_RASA.search(text)), len(text.split())
    for pattern in _BRACKETS:
        matches = list(pattern.finditer(text))
        labels = [match["label"] for match in matches]
        usual = sum(label.lower() in _USUAL_LABELS for label in labels)
        if pattern is _LABEL_LAST and all(_BLANK.match(match["name"]) for match in matches):
            usual = 0
        is_bare = pattern in (*_RASA_BRACKETS, _SLOT, _YEDDA)
        is_dense = is_bare and len(labels) >= max(2, words / 30)
        convincing = usual >= max(1, len(labels) / 2, words / 200) or is_rasa or is_dense
        if len(labels) > most and (convincing or named):
            best, most = pattern, len(labels)
    return best


def _rasa_examples(text: str) -> str:
    """Only the examples of intents, each on the line where it stood."""
    lines, inside = [], False
    for line in text.split("\n"):
        if section := _RASA_SECTION.match(line):
            inside = section[1] == "intent"
        example = _RASA_EXAMPLE.match(line) if inside else None
        lines.append(line[example.end() :] if example else "")
    return "\n".join(lines)


def _read_brackets(text: str, pattern: re.Pattern[str], marked: MarkedText) -> None:
    marked.unit = "line"
    patterns = _RASA_BRACKETS if pattern in _RASA_BRACKETS else [pattern]  # Rasa has both forms
    matches = sorted((m for p in patterns for m in p.finditer(text)), key=lambda m: m.start())
    position = 0
    for match in matches:
        if match.start() >= position:
            marked.add(text[position : match.start()])
            marked.open("[", match["label"])
            marked.add(match["name"])
            marked.close("[")
            position = match.end()
    marked.add(text[position:])


def _label_attribute(rest: str | None) -> str | None:
    attributes = {key: "".join(values) for key, *values in _ATTRIBUTE.findall(rest or "")}
    return attributes.get(names.find(attributes, (*names.LABEL_NAMES, "categ", "")) or "")


def _entity_elements(text: str, *, sure: bool) -> set[str]:
    """The names of the elements that are entities, in lower case.

    Any name but one of layout may be a label. To be `sure` of that, the name must
    be a usual label or mark words within a line of text, and not in a page or an XML document.
    """
    is_document = bool(re.match(r"(?i)\s*<(?:\?xml|!doctype|html)", text))
    found, opened = set(), dict[str, re.Match[str]]()
    for match in _TAG.finditer(text):
        name = (match["name"] or "").lower()
        if not match["closes"]:
            opened[name] = match
        elif (start := opened.pop(name, None)) and name not in found and name not in _LAYOUT:
            before = text[max(start.start() - 2, 0) : start.start()].rpartition("\n")[2].strip()
            after = text[match.end() : match.end() + 2].partition("\n")[0].strip()
            is_inline = before[-1:] not in ("", ">") or after[:1] not in ("", "<")
            is_short = match.start() - start.end() < 300
            is_carrier = name in _CARRIERS and _label_attribute(start["rest"])
            is_usual = name in _USUAL_LABELS and (is_inline or not is_document)
            is_other = is_short and name != "em" and (not sure or not is_document)
            if (
                is_carrier
                or is_usual
                or (is_other and (is_inline or (not sure and not is_document)))
            ):
                found.add(name)
    return found & _TEI_ENTITIES if _TEI.search(text) else found


def _read_tags(text: str, marked: MarkedText) -> None:
    entities = _entity_elements(text, sure=False) | {"enamex", "timex", "numex"} | _USUAL_LABELS
    closed = {match["name"].lower() for match in _TAG.finditer(text) if match["closes"]}
    position, hidden = 0, None

    def add(piece: str) -> None:
        if hidden:
            marked.skip(piece)
        else:
            marked.add(_REFERENCE.sub(lambda m: html.unescape(m[0]), piece), piece)

    for match in _TAG.finditer(text):
        name = (match["name"] or "").lower()
        if name and name not in entities and name not in _LAYOUT and name not in closed:
            continue  # text that only looks like a tag, such as <unk>
        add(text[position : match.start()])
        position = match.end()
        if match[0].endswith("/>") or (hidden and name != hidden):
            pass
        elif name in _NOT_TEXT and name in closed:
            hidden = None if match["closes"] else name
        elif name in _DOCUMENTS:
            marked.cut()
        elif name in entities and match["closes"]:
            marked.close(name)
        elif name in entities:
            is_carrier = name in _CARRIERS
            marked.open(name, (is_carrier and _label_attribute(match["rest"])) or match["name"])
        marked.skip(match[0])
    add(text[position:])
    if not marked.mentions and not marked.is_open:
        raise LaminerError(
            f"{marked.name} has no marked entities, such as <LOC>Oslo</LOC>. It begins with "
            f"{shorten(text.strip())}; to read it as it is, use --format text."
        )


FORMAT = Format("inline", read, detect=detect, claims=claims, aliases=("muc", "opennlp", "rasa"))
