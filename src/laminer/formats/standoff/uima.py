"""UIMA's CAS as XMI or JSON, which INCEpTION exports. dkpro-cassis does the reading."""

import re
import warnings
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from laminer.documents import Document, Source
from laminer.errors import LaminerError, shorten
from laminer.formats.format import Format
from laminer.formats.io import xml
from laminer.formats.io.inputs import InputFile, suffix
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import PERHAPS_EMPTY, UNUSABLE
from laminer.formats.standoff.layers import Feature, entity_feature

_ANNOTATION = "uima.tcas.Annotation"
_ID = "{http://www.omg.org/XMI}id"
_NAMESPACE = re.compile(r"\{http:///(.+)\.ecore\}(.+)")
_OWN_FEATURES = ("begin", "end", "sofa")
# What cassis raises for a file that is well-formed, and still no CAS.
_FAULTS = (ValueError, LookupError, TypeError, AttributeError, RuntimeError, SyntaxError)


def detect(file: InputFile, options: ReadOptions) -> bool:
    return file.opening().startswith("<") and "http://www.omg.org/XMI" in file.opening()


def is_json(file: InputFile) -> bool:
    is_json = suffix(file.path) == ".json"
    return is_json and bool(
        re.match(r'\{\s*"%(?:HEADER|TYPES|FEATURE_STRUCTURES|VIEWS)"', file.opening())
    )


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    import cassis
    from cassis.typesystem import TypeNotFoundError

    source, lines = Source(file.name, 1), dict[str, int]()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of features that cassis renames, such as `type`
            cas = (
                cassis.load_cas_from_json(file.text()) if is_json(file) else _load_xmi(file, lines)
            )
        text, annotations = cas.sofa_string, list(cas.select(_ANNOTATION))
    except (*_FAULTS, TypeNotFoundError) as error:
        raise LaminerError(
            f"{file.name} is not a whole UIMA CAS ({shorten(str(error), 80)}). Export it again."
        ) from None
    if not isinstance(text, str):
        raise LaminerError(f"{file.name} has no text in its initial view. Export it with its text.")
    features = [
        Feature(kind.name, feature.name, 0)
        for kind in {annotation.type.name: annotation.type for annotation in annotations}.values()
        for feature in kind.all_features
        if feature.rangeType.name == "uima.cas.String"
    ]
    feature, mentions = entity_feature(features, source, options), []
    for annotation in annotations:
        if feature and annotation.type.name == feature.layer:
            label, line = annotation.get(feature.name), lines.get(str(annotation.xmiID), 1)
            start, end = (
                edge if type(edge) is int else 0 for edge in (annotation.begin, annotation.end)
            )
            if label and start < end:
                mentions.append(Mention(start, end, str(label), line=line))
            else:
                at = Source(file.name, line)
                options.problems.add(UNUSABLE, at, "a span has no label or no width")
    if feature is None and not options.skip_empty:
        options.problems.add(
            PERHAPS_EMPTY, source, "the text has no entities, or is not annotated yet"
        )
    yield Document(
        text, place(text, mentions, source, options.problems), id=file.name, source=source
    )


def _load_xmi(file: InputFile, lines: dict[str, int]) -> Any:
    """cassis needs the types, which lie in a file that is often missing, so the XMI has to tell.

    It gets only the annotations and the text, from a parser that expands no entity.
    """
    import cassis

    *_, root = xml.elements(file)
    types, kept = cassis.TypeSystem(), Element(root.tag)
    for element in root:
        match = _NAMESPACE.fullmatch(element.tag)
        name = f"{match[1].replace('/', '.')}.{match[2]}" if match else ""
        attributes = {k: v for k, v in element.attrib.items() if k == _ID or k.isidentifier()}
        if name in ("uima.cas.Sofa", "uima.cas.View"):
            SubElement(kept, element.tag, element.attrib)
        elif name and not name.startswith("uima.") and {"end", "sofa", _ID} <= attributes.keys():
            if not types.contains_type(name):
                types.create_type(name, _ANNOTATION)
            kind = types.get_type(name)
            for key in (key for key in attributes if key not in (_ID, *_OWN_FEATURES)):
                if not (kind.get_feature(key) or kind.get_feature(f"{key}_")):
                    types.create_feature(kind, key, "uima.cas.String")
            SubElement(kept, element.tag, {"begin": "0"} | attributes)
            lines[attributes[_ID]] = xml.line_of(element)
    for view in kept.iterfind("{*}View"):
        view.set("members", " ".join(filter(lines.__contains__, view.get("members", "").split())))
    content = tostring(kept, "unicode")
    return cassis.load_cas_from_xmi(content, types, trusted=True)  # for a text of over 10 MB


FORMAT = Format("uima", read, (".xmi",), detect, claims=is_json, aliases=("xmi", "inception"))
