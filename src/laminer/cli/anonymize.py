"""laminer anonymize"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from laminer.cli.shared import options, private_files
from laminer.cli.shared.streams import protect_inputs
from laminer.cli.shared.tag_flags import read_rules
from laminer.errors import LaminerError, file_errors
from laminer.formats.io.inputs import read_lines
from laminer.privacy.anonymizer import PERSONAL_DATA, Anonymizer
from laminer.privacy.files import TextFile
from laminer.privacy.key import write_privately
from laminer.privacy.stand_ins import IRREVERSIBLE, Style
from laminer.reports.review import Review
from laminer.tagging.loading import load

logger = logging.getLogger(__name__)


def anonymize(
    paths: private_files.Paths = None,
    text: private_files.Text = None,
    output: private_files.Output = None,
    column: private_files.Columns = None,
    model: options.Model = PERSONAL_DATA,
    key: Annotated[
        Path | None,
        Option(help="A secret file that keeps the stand-ins, for later runs and restore."),
    ] = None,
    replace: Annotated[Style, Option(help="What stands in for a value.")] = "numbered",
    keep: Annotated[list[str] | None, Option(help="Labels to leave visible: DATE,ORG")] = None,
    allow: Annotated[
        list[Path] | None, Option(help="A list of words or phrases to leave visible, one a line.")
    ] = None,
    review: Annotated[
        Path | None, Option(help="Write an HTML page of the original text with what was hidden.")
    ] = None,
    patterns: Annotated[
        list[Path] | None, Option(help="A list of regular expressions with labels, to hide too.")
    ] = None,
    phrases: Annotated[list[Path] | None, Option(help="A list of phrases to hide too.")] = None,
    min_score: Annotated[
        float, Option(min=0, max=1, help="Hide all spans of this probability. Lower hides more.")
    ] = 0,
    format: private_files.FileFormat = None,
    encoding: private_files.Encoding = "utf-8",
    threads: options.Threads = None,
) -> None:
    """Replace names, addresses, numbers and other personal data in text and tables."""
    lists = [*(allow or ()), *(patterns or ()), *(phrases or ())]
    run = private_files.Run(paths, text, output, [key, review], lists)
    for written in filter(None, (output, review)):
        protect_inputs(written, "jsonl", [], model)
    for secret in filter(None, (key, review)):
        if secret.is_dir() or not secret.resolve().parent.is_dir():
            raise LaminerError(f"Cannot write {secret}. Name a file in a folder that exists.")
    if review and review.suffix.lower() not in (".html", ".htm"):
        raise LaminerError(f"The review is a web page, not {review}. End its name with .html.")
    if key and replace in IRREVERSIBLE:
        logger.warning(f"Text with --replace {replace} cannot be restored, even with a key.")
    anonymizer = Anonymizer(
        load(model, threads=threads),
        replace,
        key,
        keep=[label.strip() for labels in keep or () for label in labels.split(",") if label],
        allow=[line.strip() for path in allow or () for line in read_lines(path, encoding)],
        patterns=read_rules("patterns", patterns or (), encoding),
        phrases=read_rules("phrases", phrases or (), encoding),
        min_score=min_score,
    )
    hidden = Review()

    def anonymized(file: TextFile) -> str:
        content, fields = file.anonymized(anonymizer, column or ())
        name, line, position = Path(file.name).name, 1, 0
        for field, replaced in fields:
            line, position = line + file.content.count("\n", position, field.start), field.start
            place = name if file.format == "text" else f"{name}, line {line}"
            hidden.add(
                f"{place}, {field.heading}" if field.heading else place, field.text, replaced
            )
        return content

    n_failed = run.each(anonymized, format, encoding, bool(column))
    if review:
        with file_errors("write", review):
            write_privately(review.resolve(), hidden.page().encode("utf-8", "replace"))
    counts = ", ".join(f"{count:,} {label}" for label, count in hidden.counts.most_common())
    logger.info(f"Hidden: {counts or 'nothing'}.")
    private_files.report_failures(n_failed)
