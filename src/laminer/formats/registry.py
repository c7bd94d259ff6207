"""The list of formats, and the choice of one by its name or by a file's name and content."""

from laminer.errors import LaminerError, PathLike
from laminer.formats.columns import conll, conll2012, conllu
from laminer.formats.format import Format
from laminer.formats.inline import html, markup, tagged_words
from laminer.formats.io.inputs import InputFile, suffix
from laminer.formats.options import ReadOptions
from laminer.formats.plain import pubmed, redacted, text
from laminer.formats.records import dialects
from laminer.formats.standoff import bioc, brat, doc_bin, pubtator, uima, webanno, xml_spans
from laminer.formats.tables import delimited, mentions, parquet

# Detection asks them in this order, so a format with a distinctive mark comes before a looser one.
FORMATS = (
    brat.FORMAT,
    webanno.FORMAT,
    pubtator.FORMAT,
    pubmed.FORMAT,
    bioc.FORMAT,
    uima.FORMAT,
    xml_spans.FORMAT,
    doc_bin.FORMAT,
    parquet.FORMAT,
    *dialects.FORMATS,
    conllu.FORMAT,
    conll2012.FORMAT,
    tagged_words.FORMAT,
    delimited.FORMAT,
    conll.FORMAT,
    markup.FORMAT,
    html.FORMAT,
    mentions.FORMAT,
    redacted.FORMAT,
    text.FORMAT,
)
READABLE = sorted(format.name for format in FORMATS if format.read)
WRITABLE = sorted(format.name for format in FORMATS if format.write or format.write_files)
_BY_NAME = {name: format for format in FORMATS for name in (format.name, *format.aliases)}


def reader_named(name: str) -> Format:
    if name not in _BY_NAME or _BY_NAME[name].name not in READABLE:
        raise LaminerError(f"There is no format {name!r}. Choose from {', '.join(READABLE)}.")
    return _BY_NAME[name]


def writer_named(name: str) -> Format:
    if name not in _BY_NAME or _BY_NAME[name].name not in WRITABLE:
        raise LaminerError(
            f"There is no format {name!r} to write. Choose from {', '.join(WRITABLE)}."
        )
    return _BY_NAME[name]


def detect(file: InputFile, options: ReadOptions) -> Format:
    for format in FORMATS:
        if suffix(file.path) in format.suffixes:
            return next((f for f in FORMATS if f.claims and f.claims(file)), format)
    other = delimited.FORMAT if options.column else text.FORMAT
    return next((f for f in FORMATS if f.detect and f.detect(file, options)), other)


def format_for(path: PathLike) -> str:
    """The format that an output's name asks for. A .txt file could be several, so it asks none."""
    ending = suffix(path)
    named = (f.name for f in FORMATS if f.name in WRITABLE and ending in f.output_suffixes)
    return "jsonl" if ending == ".txt" else next(named, "jsonl")
