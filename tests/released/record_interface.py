"""Record the public signatures, flags and settings keys of a release in interface.json.

The stored file is that of Laminer 0.2.0, whose modules this script imports. Later releases must
accept all that it lists, so do not record it again to pass a test.
"""

import inspect
import json
from pathlib import Path

from typer.main import get_command

import laminer
from laminer.cli.main import make_app
from laminer.integrations.ray import BatchTagger
from laminer.settings import PRESETS, presets
from laminer.settings.pretraining import PretrainSettings


def arguments(function):
    """Those that may be given by position, and those that must be named."""
    parameters = inspect.signature(function).parameters.values()
    return [
        [p.name for p in parameters if p.kind == kind]
        for kind in (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    ]


# A Tagger came from `load` or `train`, and its constructor took only private classes.
public = {n: getattr(laminer, n) for n in laminer.__all__ if n not in ("LaminerError", "Tagger")}
public |= {f"Tagger.{n}": getattr(laminer.Tagger, n) for n in ("tag", "tag_many", "explain")}
public |= {"Document.from_tokens": laminer.Document.from_tokens, "BatchTagger": BatchTagger}
schemas = PRESETS | {
    "distill": presets.StudentSettings,
    "audit": presets.AuditSettings,
    "pretrain": PretrainSettings,
}
recorded = {
    "arguments": {name: arguments(function) for name, function in public.items()},
    "flags": {
        name: [flag for p in command.params for flag in p.opts if flag.startswith("-")]
        for name, command in get_command(make_app()).commands.items()
    },
    "settings": {
        name: {key: field.get_default(call_default_factory=True) for key, field in fields.items()}
        for name, fields in ((name, schema.model_fields) for name, schema in schemas.items())
    },
}
parts = (
    f' "{part}": {{\n' + ",\n".join(f'  "{k}": {json.dumps(v)}' for k, v in rows.items()) + "\n }"
    for part, rows in recorded.items()
)
Path(__file__).with_name("interface.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")
