"""What POST /anonymize and POST /restore do. The key travels with the request and the answer."""

import json
import threading
from typing import Any

from laminer.documents import MAX_CHARACTERS
from laminer.errors import LaminerError
from laminer.privacy.anonymizer import PERSONAL_DATA, Anonymizer
from laminer.privacy.key import Key
from laminer.privacy.restoring import Restorer
from laminer.tagging.loading import load
from laminer.tagging.options import TagOptions
from laminer.tagging.tagger import Tagger


class Anonymizing:
    """Uses the served model if it is one for personal data, and otherwise the bundled one."""

    def __init__(self, served: Tagger, defaults: TagOptions) -> None:
        self._served, self._defaults = served, defaults
        self._tagger: Tagger | None = None
        self._lock = threading.Lock()

    def anonymize(self, texts: list[str], stored: Any, options: dict[str, Any]) -> bytes:
        key = Key() if stored is None else Key.from_dict(stored, '"key"')
        rules = self._defaults
        anonymizer = Anonymizer(
            self._model(), key=key, patterns=rules.patterns, phrases=rules.phrases, **options
        )
        return json.dumps(
            {"texts": anonymizer.anonymize_many(texts), "key": key.to_dict()}
        ).encode()

    def _model(self) -> Tagger:
        with self._lock:
            if self._tagger is None:
                folder = self._served.folder
                is_suited = folder and folder.manifest.validated_patterns
                self._tagger = self._served if is_suited else load(PERSONAL_DATA, threads=1)
            return self._tagger


def restore_texts(texts: list[str], stored: Any) -> bytes:
    restorer, restored, size = Restorer(Key.from_dict(stored, '"key"')), [], 0
    for text in texts:
        restored.append(restorer.restore(text))
        if (size := size + len(restored[-1])) > 2 * MAX_CHARACTERS:
            raise LaminerError("The answer would be too long. Send fewer texts.")
    return json.dumps({"texts": restored}).encode()
