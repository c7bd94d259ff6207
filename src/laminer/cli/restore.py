"""laminer restore"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from laminer.cli.shared import private_files
from laminer.errors import LaminerError
from laminer.privacy.files import TextFile
from laminer.privacy.key import KeyFile
from laminer.privacy.restoring import Restorer, placeholder_label, placeholders

logger = logging.getLogger(__name__)


def restore(
    key: Annotated[Path, Option(help="The file that anonymize --key wrote.")],
    paths: private_files.Paths = None,
    text: private_files.Text = None,
    output: private_files.Output = None,
    column: private_files.Columns = None,
    format: private_files.FileFormat = None,
    encoding: private_files.Encoding = "utf-8",
) -> None:
    """Put the real values back in place of the stand-ins that anonymize made."""
    if not key.is_file():
        raise LaminerError(f"There is no key {key}. Give the file that anonymize --key wrote.")
    run = private_files.Run(paths, text, output, [key])
    restorer = Restorer(KeyFile(key).read())
    labels = {"PERSON", *(placeholder_label(entry.label) for entry in restorer.key.entries)}

    def restored(file: TextFile) -> str:
        if not column and restorer.key.spellings(file.content) is None:
            found = (p.match[0] for p in placeholders(file.content) if p.label in labels)
            if unknown := [name for name in dict.fromkeys(found) if not restorer.edits(name)]:
                listed = ", ".join(unknown[:5]) + (" and others" if unknown[5:] else "")
                logger.warning(f"{file.name}: the key has no value for {listed}.")
        return file.restored(restorer, column or ())

    private_files.report_failures(run.each(restored, format, encoding, bool(column)))
