"""Which format a file has, by its name and its first lines."""

import json
import re
from pathlib import Path

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.formats import columns, files, tables
from laminer.formats.options import ReadOptions

COLUMN_SUFFIXES = (".conll", ".iob", ".iob2", ".bio", ".bioes", ".bmes")
_SUFFIXES = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    ".ann": "brat",
    ".conllu": "conllu",
    ".csv": "csv",
    ".parquet": "parquet",
    ".pubtator": "pubtator",
    ".spacy": "docbin",
}
_REFUSED = {
    ".pdf": ("a PDF file", "Extract its text first, for example with pdftotext."),
    **dict.fromkeys([".doc", ".docx", ".odt", ".rtf"], ("a Word file", "Save it as plain text.")),
    **dict.fromkeys([".xls", ".xlsx", ".ods"], ("a spreadsheet", "Save it as CSV.")),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z"], ("an archive", "Unpack it first.")),
}
_SIGNATURES = {b"%PDF-": ".pdf", b"{\\rtf": ".rtf", b"\xd0\xcf\x11\xe0\xa1": ".doc"}
_CONLLU_ROW = re.compile(r"\d+(?:-\d+)?(?:\t[^\t]+){5}\t(?:\d+|_)(?:\t[^\t]+){3}")
_PIPED_TAG = re.compile(r"\S+\|(?:O|[BIESLU]-\S+)")


def refuse_unreadable(path: PathLike) -> None:
    suffix = files.suffix(path)
    if suffix not in _REFUSED and Path(path).is_file():
        with file_errors("read", path), Path(path).open("rb") as stream:
            suffix = _SIGNATURES.get(stream.read(5), "")
    if suffix in _REFUSED:
        what, remedy = _REFUSED[suffix]
        raise LaminerError(f"{path} is {what}, which Laminer does not read. {remedy}")


def detect(file: files.InputFile, options: ReadOptions) -> str:
    suffix = files.suffix(file.path)
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if suffix == ".txt" and files.sibling(file.path, ".ann"):
        return "text" if options.for_tagging else "brat"
    head = file.head()
    first = next((line.strip() for line in head if not line.isspace()), "")
    row = next((line for line in head if not line.isspace() and line[0] != "#"), "")
    if any(line.startswith("#FORMAT=WebAnno") for line in head[:3]):
        return "webanno"
    if re.match(r"[^|\s]+\|t\|", first):
        return "pubtator"
    if first.startswith("<") and any("<PubmedArticle" in line for line in head):
        return "pubmed"
    if suffix not in COLUMN_SUFFIXES and _is_json(first, "".join(head)):
        return "json"
    if _CONLLU_ROW.match(row):
        return "conllu"
    if len(tokens := row.split()) > 1 and all(map(_PIPED_TAG.fullmatch, tokens)):
        return "spacy-iob"
    if _is_table(head, suffix, options):
        return "csv"
    if suffix in COLUMN_SUFFIXES or first.startswith(columns.DOCUMENT_MARKS):
        return "conll"
    if columns.looks_like_columns(head):
        return "conll"
    return "csv" if options.column else "text"


def _is_json(first: str, head: str) -> bool:
    if re.match(r'\s*(?:\[\s*\{|\[\s*\[|\{\s*\n)\s*"', head):
        return True
    try:
        return first.startswith("{") and isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return False


def _is_table(head: list[str], suffix: str, options: ReadOptions) -> bool:
    """Tabs mean columns, unless a heading numbers the sentences or names a column of texts."""
    delimiter, skipped, kind = tables.survey(head, options)
    if kind == "texts":
        return suffix == ".tsv"
    if delimiter == "\t":
        return kind == "tokens" and bool(re.search(r'(?i)(^|\t)"?(sent|doc)', head[skipped]))
    return kind is not None and len(head) > 2 and not columns.looks_like_columns(head)
