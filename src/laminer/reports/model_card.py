"""The README.md of a model folder."""

import re
from collections.abc import Mapping
from typing import Any


def model_card(manifest: Mapping[str, Any], bundled_name: str | None = None) -> str:
    training, scores = manifest["training"], manifest["dev_scores"]
    kept = [label for part in manifest["earlier"] for label in part["labels"]]
    labels = sorted({*manifest["labels"], *kept})
    files = ", ".join(map(_literal, training["files"])) or "documents given in Python"
    facts = manifest.get("facts")
    flag, argument = (bundled_name, f'"{bundled_name}"') if bundled_name else ("FOLDER", "FOLDER")
    lines = [
        f"# {bundled_name or 'A Laminer model'}",
        "",
        (f"{facts['description']} It finds " if facts else "Finds ")
        + f"{', '.join(map(_literal, labels))}. "
        f"Run it with `laminer tag --model {flag}` or `laminer.load({argument})`.",
        "",
        f"- Made by Laminer {manifest['laminer_version']} with the preset `{manifest['preset']}`; "
        "`model.json` has every setting.",
        f"- Trained on {'the data listed below' if facts else files}: "
        f"{training['documents']:,} documents, {training['entities']:,} "
        f"entities. Epoch {training['best_epoch']} of {len(training['history'])} was kept.",
        f"- Word vectors: {_literal(manifest['settings']['vectors'])}.",
        f"- Language model: {_literal(manifest['settings']['encoder'])}.",
        "- The folder holds frequent words of the training text, hashes of its names, and any "
        "phrase lists. Share it as you would that text.",
    ]
    if pseudo_labelled := training["model_labelled_documents"]:
        lines.insert(
            -3, f"- It learned from {pseudo_labelled:,} documents that a model or rules labelled."
        )
    if training["start"]:
        also = f", whose network still finds {', '.join(map(_literal, kept))}" if kept else ""
        lines.insert(-3, f"- It was fine-tuned from {_literal(training['start'])}{also}.")
    if facts:
        lines += [f"- Languages: {', '.join(facts['languages'])}.", f"- Terms: {facts['terms']}"]
        lines += ["", "## Test scores", "", "| Data | F1 |", "|---|---|"]
        lines += [f"| {data} | {100 * f1:.1f} |" for data, f1 in facts["scores"].items()]
    if scores is not None:
        rows = [(_literal(label), score) for label, score in scores["by_label"].items()]
        rows += [("**All**", scores), ("Names unseen in training", scores["unseen_names"])]
        lines += ["", "## Dev scores", "", "| | Precision | Recall | F1 | Entities |"]
        lines += ["|---|---|---|---|---|"]
        for name, score in rows:
            rates = " | ".join(f"{100 * score[key]:.1f}" for key in ("precision", "recall", "f1"))
            lines.append(f"| {name} | {rates} | {score['gold']:,} |")
    return "\n".join(lines) + "\n"


def _literal(text: str) -> str:
    """A user's text as Markdown that shows just that text."""
    return re.sub(r"[\\`*_<>\[\]|&~$]", r"\\\g<0>", " ".join(text.split()))
