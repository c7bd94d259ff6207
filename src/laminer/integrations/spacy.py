"""The spaCy component `laminer`, which spaCy finds by its entry point."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import Any, Self

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike, file_errors, needs_extra
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.store.folder import ModelFolder
from laminer.store.hub import is_hub_name
from laminer.tagging.loading import tagger_of
from laminer.tagging.options import DEFAULT_OPTIONS, TagOptions
from laminer.tagging.tagger import Tagger

with needs_extra("spacy"):
    import srsly
    from spacy.language import Language
    from spacy.scorer import get_ner_prf
    from spacy.tokens import Doc, Span, SpanGroup
    from spacy.training import Example
    from spacy.util import filter_spans

_OPTIONS = "options.json"  # beside the model's files in a saved pipeline


@dataclass(eq=False)
class Component:
    """Sets `doc.ents`, and a span group that also holds nested entities and the scores.

    The model reads the text with its own tokenizer, as it was trained to. spaCy's tokens stay as
    they are, and an entity that begins or ends within one grows to include it.

    Attributes:
        spans_key: The name of the span group, or None for no group.
        overwrite: Whether to drop the entities of earlier components, which otherwise win.
        options: Which entities to set. They may be replaced, and are saved with the pipeline.
    """

    name: str
    model: str
    revision: str | None
    threads: int | None
    device: str
    spans_key: str | None
    overwrite: bool
    options: TagOptions = DEFAULT_OPTIONS
    _folder: ModelFolder | None = field(default=None, init=False, repr=False)
    _tagger: Tagger | None = field(default=None, init=False, repr=False)

    @property
    def tagger(self) -> Tagger:
        """Loaded on first use: a stored pipeline brings its model, and its config's may be gone."""
        if self._tagger is None:
            self._tagger = tagger_of(self._open(), self.threads, self.device)
        return self._tagger

    @tagger.setter
    def tagger(self, tagger: Tagger) -> None:
        self._tagger = tagger

    def _open(self) -> ModelFolder:
        return self._folder or ModelFolder.open(self.model, self.revision)

    @property
    def labels(self) -> tuple[str, ...]:
        """`spacy.load` asks before it restores the model, so this must not fail or download."""
        known = {label for rules in self.options.recognizers for label in rules.labels}
        with suppress(LaminerError):
            if self._tagger:
                known.update(self._tagger.labels)
            elif self._folder or not is_hub_name(self.model, self.revision):
                known.update(self._open().manifest.all_labels)
        return tuple(sorted(known.intersection(self.options.labels or known)))

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate(doc, self.tagger.tag(doc.text, self.options))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int | None = None) -> Iterator[Doc]:
        """The tagger batches by length, so `batch_size` has no effect."""
        docs, ahead = tee(docs)
        tagged = self.tagger.tag_many((doc.text for doc in ahead), self.options)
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
        if self.spans_key:
            doc.spans[self.spans_key] = _AlignedGroup(doc, self.spans_key, spans)
            doc.spans[self.spans_key].attrs["scores"] = list(scores.values())

        earlier = [] if self.overwrite else list(doc.ents)
        taken = {token.i for span in earlier for token in span}
        free = [span for span in spans if taken.isdisjoint(range(span.start, span.end))]
        doc.set_ents([*earlier, *filter_spans(free)], default="outside")
        return doc

    def _files(self) -> dict[str, bytes]:
        folder = self._tagger.saved_form() if self._tagger else self._open()
        return folder.contents() | {_OPTIONS: json.dumps(self.options.to_dict()).encode()}

    def _restore(self, folder: ModelFolder, options: bytes | None) -> Self:
        self._folder, self._tagger = folder, None
        if options is not None:
            with folder.faults_named(_OPTIONS):
                self.options = TagOptions(**json.loads(options))
        return self

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        files, folder = self._files(), Path(path)
        with file_errors("write", folder):
            folder.mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                (folder / name).unlink(missing_ok=True)  # or a link would be written through
                (folder / name).write_bytes(content)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        with file_errors("read", options := Path(path, _OPTIONS)):
            stored = options.read_bytes() if options.is_file() else None
        return self._restore(ModelFolder.open(Path(path)).in_memory(), stored)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._files())

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        files = srsly.msgpack_loads(content)
        return self._restore(ModelFolder.from_files(files, self.name), files.get(_OPTIONS))


class _AlignedGroup(SpanGroup):
    """A span group that follows its characters when a later component merges or splits tokens.

    spaCy's own keeps the old token numbers, and so gives wrong spans or the error E035.
    """

    def __init__(self, doc: Doc, name: str, spans: list[Span]) -> None:
        super().__init__(doc, name=name, spans=spans)
        self._places = [(span.start_char, span.end_char, span.label) for span in spans]
        self._n_tokens = len(doc)

    def _align(self) -> None:
        if len(self.doc) != self._n_tokens and len(self) == len(self._places):
            self._n_tokens = len(self.doc)
            for index, place in enumerate(self._places):
                span = self.doc.char_span(*place, alignment_mode="expand")
                self[index] = span  # type: ignore[index]

    def __getitem__(self, index: int) -> Span:
        self._align()
        return super().__getitem__(index)

    def to_bytes(self) -> bytes:
        self._align()
        return super().to_bytes()


@Language.factory(
    "laminer",
    default_config={
        "model": DEFAULT_MODEL,
        "revision": None,
        "threads": None,
        "device": "cpu",
        "spans_key": "laminer",
        "overwrite": False,
        "options": {},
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
    spans_key: str | None,
    overwrite: bool,
    options: dict[str, Any],
) -> Component:
    chosen = DEFAULT_OPTIONS.updated(options)
    return Component(name, model, revision, threads, device, spans_key, overwrite, chosen)
