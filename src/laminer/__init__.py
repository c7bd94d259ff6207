"""Named entity recognition that trains in minutes on a CPU and tags without PyTorch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from laminer.analysis.checks import check
    from laminer.analysis.comparison import compare
    from laminer.analysis.scores import Report, Score, evaluate
    from laminer.documents import Document, Entity
    from laminer.errors import LaminerError
    from laminer.formats import read, write
    from laminer.formats.tables.mentions import mentions
    from laminer.privacy.anonymizer import Anonymizer
    from laminer.reports.progress import Progress
    from laminer.tagging.error_report import error_report
    from laminer.tagging.loading import load
    from laminer.tagging.options import TagOptions
    from laminer.tagging.recognizers import Recognizer
    from laminer.tagging.tagger import Tagger
    from laminer.training.api import train
    from laminer.training.recipes.auditing import audit
    from laminer.training.recipes.distillation import distill
    from laminer.training.recipes.pretraining import pretrain

__all__ = [
    "Anonymizer",
    "Document",
    "Entity",
    "LaminerError",
    "Progress",
    "Recognizer",
    "Report",
    "Score",
    "TagOptions",
    "Tagger",
    "audit",
    "check",
    "compare",
    "distill",
    "error_report",
    "evaluate",
    "load",
    "mentions",
    "pretrain",
    "read",
    "train",
    "write",
]
# A name is imported at its first use, so that tagging does not wait for what training needs.
_MODULES = {
    "Anonymizer": "privacy.anonymizer",
    "Document": "documents",
    "Entity": "documents",
    "LaminerError": "errors",
    "Progress": "reports.progress",
    "Recognizer": "tagging.recognizers",
    "Report": "analysis.scores",
    "Score": "analysis.scores",
    "TagOptions": "tagging.options",
    "Tagger": "tagging.tagger",
    "audit": "training.recipes.auditing",
    "check": "analysis.checks",
    "compare": "analysis.comparison",
    "distill": "training.recipes.distillation",
    "error_report": "tagging.error_report",
    "evaluate": "analysis.scores",
    "load": "tagging.loading",
    "mentions": "formats.tables.mentions",
    "pretrain": "training.recipes.pretraining",
    "read": "formats",
    "train": "training.api",
    "write": "formats",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'laminer' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"laminer.{_MODULES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
