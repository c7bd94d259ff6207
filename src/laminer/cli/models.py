"""laminer models"""

import json
from typing import Any

from laminer.cli.shared import options
from laminer.cli.shared.streams import write_standard_output
from laminer.store.catalogue import DEFAULT_MODEL, bundled_models
from laminer.store.folder import ModelFolder


def models(as_json: options.Json = False) -> None:
    """List the bundled models, with their labels, languages, terms and F1."""
    from laminer.reports.catalogue import render_catalogue

    records = list(map(_record, bundled_models()))
    shown = json.dumps(records, indent=2) + "\n" if as_json else render_catalogue(records)
    write_standard_output([shown])


def _record(name: str) -> dict[str, Any]:
    manifest = ModelFolder.open_bundled(name).manifest
    record = {"name": name, "default": name == DEFAULT_MODEL, "labels": manifest.all_labels}
    if manifest.facts is None:
        return record
    measured_on, f1 = next(iter(manifest.facts.scores.items()), (None, None))
    return record | manifest.facts.model_dump() | {"f1": f1, "measured_on": measured_on}
