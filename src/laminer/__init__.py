"""Named entity recognition that trains in minutes on a CPU and tags without PyTorch."""

from laminer.analysis.checks import check
from laminer.analysis.comparison import compare
from laminer.analysis.scores import Report, Score, evaluate
from laminer.documents import Document, Entity
from laminer.errors import LaminerError
from laminer.formats import read, write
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
    "pretrain",
    "read",
    "train",
    "write",
]
