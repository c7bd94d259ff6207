"""The spaCy component `laminer`, which spaCy finds by its entry point."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import tee
from pathlib import Path
from typing import Any, Self

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike, file_errors, needs_extra
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.store.folder import ModelFolder
from laminer.store.hub import is_hub_name
from laminer.tagging.loading import load
from laminer.tagging.tagger import Tagger

with needs_extra("spacy"):
    import srsly
    from spacy.language import Language
    from spacy.scorer import get_ner_prf
    from spacy.tokens import Doc, Span
    from spacy.training import Example
    from spacy.util import filter_spans


@dataclass(eq=False)
class Component:
    """Sets `doc.ents`, and a span group that also holds nested entities and the scores.

    The model reads the text by its own token rule, as it was trained to. spaCy's tokens stay as
    they are, and an entity that begins or ends within one grows to include it.
    """

    name: str
    model: str
    revision: str | None
    threads: int | None
    device: str
    spans_key: str
    overwrite: bool  # whether to drop the entities of earlier components, which otherwise win
    # The model of a pipeline that was saved and loaded.
    _stored: dict[str, bytes] | None = field(default=None, init=False, repr=False)

    @cached_property
    def tagger(self) -> Tagger:
        """Loaded on first use: a stored pipeline brings its model, and its config's may be gone."""
        if self._stored is None:
            return load(
                self.model, revision=self.revision, threads=self.threads, device=self.device
            )
        with tempfile.TemporaryDirectory() as folder:
            _write(self._stored, Path(folder))
            return load(Path(folder), threads=self.threads, device=self.device)

    @property
    def labels(self) -> tuple[str, ...]:
        """`spacy.load` asks before it restores the model, so this must not fail or download."""
        if self._stored is not None or "tagger" in vars(self):
            return self.tagger.labels
        with suppress(LaminerError):
            if not is_hub_name(self.model, self.revision):
                return ModelFolder.open(self.model).manifest.all_labels
        return ()

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate(doc, self.tagger.tag(doc.text))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int | None = None) -> Iterator[Doc]:
        """The tagger batches by length, so `batch_size` has no effect."""
        docs, ahead = tee(docs)
        tagged = self.tagger.tag_many(doc.text for doc in ahead)
        return map(self._annotate, docs, tagged)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def _annotate(self, doc: Doc, tagged: Document) -> Doc:
        scores: dict[tuple[int, int, str], float | None] = {}
        for entity in tagged.entities:
            span = doc.char_span(entity.start, entity.end, alignment_mode="expand")
            if span:
                scores.setdefault((span.start, span.end, entity.label), entity.score)
        spans = [Span(doc, *place) for place in scores]
        doc.spans[self.spans_key] = spans
        doc.spans[self.spans_key].attrs["scores"] = list(scores.values())

        earlier = [] if self.overwrite else list(doc.ents)
        taken = {token.i for span in earlier for token in span}
        free = [span for span in spans if taken.isdisjoint(range(span.start, span.end))]
        doc.set_ents([*earlier, *filter_spans(free)], default="outside")
        return doc

    def _files(self) -> dict[str, bytes]:
        if self._stored is not None:
            return self._stored
        return ModelFolder.open(self.model, self.revision).contents()

    def _restore(self, files: dict[str, bytes]) -> Self:
        self._stored = files
        vars(self).pop("tagger", None)
        return self

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        _write(self._files(), Path(path))

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore(ModelFolder.open(Path(path)).contents())

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._files())

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore(srsly.msgpack_loads(content))

    def __getstate__(self) -> dict[str, Any]:
        """Another process opens ONNX Runtime's sessions anew."""
        return {key: value for key, value in vars(self).items() if key != "tagger"}


def _write(files: dict[str, bytes], folder: Path) -> None:
    with file_errors("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            if Path(name).name != name:
                raise LaminerError(f"The model is refused: it names the outside file {name!r}.")
            (folder / name).unlink(missing_ok=True)  # or a link would be written through
            (folder / name).write_bytes(content)


@Language.factory(
    "laminer",
    default_config={
        "model": DEFAULT_MODEL,
        "revision": None,
        "threads": None,
        "device": "cpu",
        "spans_key": "laminer",
        "overwrite": False,
    },
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    revision: str | None,
    threads: int | None,
    device: str,
    spans_key: str,
    overwrite: bool,
) -> Component:
    return Component(name, model, revision, threads, device, spans_key, overwrite)
