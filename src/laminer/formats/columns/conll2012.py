"""CoNLL-2012 (OntoNotes): entities in brackets, in rows as wide as their sentence's predicates."""

from collections.abc import Iterator

from laminer.documents import Document
from laminer.errors import LaminerError, shorten
from laminer.formats.columns import boundaries, tags, token_table
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile, with_plain_line_ends
from laminer.formats.options import ReadOptions

_WORD, _ENTITIES = 3, 10


def detect(file: InputFile, options: ReadOptions) -> bool:
    row = file.first_row().split()
    numbered = len(row) > _ENTITIES and (row[1] + row[2]).isdecimal()
    return numbered and row[_ENTITIES].startswith(("*", "("))


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    words, cells, lines = list[str](), list[str](), list[int]()
    sentences: list[token_table.Sentence] = []
    part, after_break = None, True
    text = with_plain_line_ends(boundaries.bounded_text(file, []))
    for number, line in enumerate(text.split("\n"), 1):
        if not (row := line.split()) or line.startswith(("#begin", "#end", "# ")):
            after_break = True
            continue
        if len(row) <= _ENTITIES:
            raise LaminerError(
                f"{file.name}, line {number}: {shorten(line)} has {len(row)} columns, and "
                "CoNLL-2012 has its entities in the eleventh. Restore the missing ones."
            )
        if after_break or row[:2] != part:
            sentences.append(token_table.Sentence(len(words), row[:2] != part, ":".join(row[:2])))
        part, after_break = row[:2], False
        words.append(row[_WORD])
        cells.append(row[_ENTITIES])
        lines.append(number)
    if words:
        cells = ["O"] * len(cells) if set(cells) <= {"*", "-"} else cells
        if set(cells) != {"O"} and not tags.is_tag_column(cells):
            raise LaminerError(
                f"{file.name}: its eleventh column does not hold entities such as (PERSON*. For "
                "other columns, use --format conll and name theirs with --layer."
            )
        layers = tags.tag_layers(cells, lines, file.name, options)
        table = token_table.TokenTable(words, layers, lines, sentences)
        yield from token_table.documents(table, file.name, options)


FORMAT = Format("conll2012", read, detect=detect, aliases=("ontonotes",))
