"""A tagger: a list of recognizers and one merge policy."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

from laminer.documents import Document, Entity
from laminer.errors import LaminerError, PathLike
from laminer.store.folder import ModelFolder
from laminer.store.saving import save_model
from laminer.tagging.explanation import Evidence, Explanation
from laminer.tagging.language_check import LanguageCheck
from laminer.tagging.merging import MergePolicy
from laminer.tagging.options import DEFAULT_OPTIONS, TagOptions
from laminer.tagging.recognizers import Recognizer
from laminer.tagging.recognizers.native import NativeRecognizer
from laminer.tagging.recognizers.neural import NeuralRecognizer

_NETWORKS = NativeRecognizer, NeuralRecognizer


class Tagger:
    """Finds entities in text. `laminer.load` and `laminer.train` return one.

    Threads may share a tagger, and it can be pickled for other processes.

    Args:
        recognizers: The sources of its entities. Where two overlap, a rule's entity is kept, or
            else the one with the higher score.
        name: What to call it in messages and reports.
        folder: The stored model that the recognizers come from; `load` sets it.

    Attributes:
        recognizers: As given. `Tagger([*tagger.recognizers, mine])` adds one of your own.
        name: For a stored model, the name of its folder, or its name on the hub.
    """

    def __init__(
        self,
        recognizers: Iterable[Recognizer],
        name: str = "custom",
        *,
        folder: ModelFolder | None = None,
    ) -> None:
        self.recognizers = tuple(recognizers)
        self.name = name
        self.folder = folder
        self._language_check = LanguageCheck(folder)
        for recognizer in self.recognizers:
            if not (hasattr(recognizer, "recognize") and hasattr(recognizer, "labels")):
                raise LaminerError(
                    f"{recognizer!r:.60} is not a recognizer. It needs `labels` and a method "
                    "`recognize(documents, min_score)`; see laminer.Recognizer."
                )

    def __repr__(self) -> str:
        kinds = ", ".join(type(recognizer).__name__ for recognizer in self.recognizers)
        return f"<Tagger {self.name!r}: {', '.join(self.labels)} from {kinds}>"

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that it can give, in alphabetical order."""
        return _labels_of(self.recognizers)

    def tag(
        self, text: str | Document, options: TagOptions = DEFAULT_OPTIONS, **changes: Any
    ) -> Document:
        """Find the entities of one text.

        Args:
            text: A string, or a Document, which keeps everything but its old entities.
            options: Which entities to return.
            **changes: Single fields of `TagOptions`, such as `labels=["PER"]` or `min_score=0.9`.

        Returns:
            The text with its entities.
        """
        if not isinstance(text, str | Document):
            raise LaminerError(
                f"tag takes a string or a Document, not {text!r:.60}. For several, call tag_many."
            )
        (document,) = self.tag_many([text], options, **changes)
        return document

    def tag_many(
        self, texts: Iterable[str | Document], options: TagOptions = DEFAULT_OPTIONS, **changes: Any
    ) -> Iterator[Document]:
        """Tag a stream of texts in batches, which is much faster than calling `tag` on each.

        Args:
            texts: Strings or Documents. They are read ahead by about 16,000 words for each thread.
            options: Which entities to return.
            **changes: Single fields of `TagOptions`.

        Returns:
            An iterator with a Document for each text, in order. If reading `texts` fails, the
                documents before the failure come first.
        """
        if isinstance(texts, str | Document):
            raise LaminerError("tag_many takes several texts. For one, call tag.")
        if hasattr(texts, "columns"):
            raise LaminerError('tag_many takes texts, not a table. Give one column: table["text"]')
        if not isinstance(options, TagOptions):
            raise LaminerError(
                f'Give options by name, as in labels=["PER"], or a TagOptions; not {options!r:.60}.'
            )
        options = options.updated(changes)
        self.check_options(options)
        documents = self._language_check.watch(_documents(texts))
        return _tagged(documents, (*self.recognizers, *options.recognizers), options)

    def check_options(self, options: TagOptions) -> None:
        """Compile the options' rules, and refuse a label that nothing can give."""
        known = _labels_of((*self.recognizers, *options.recognizers))
        if unknown := set(options.labels or ()).difference(known):
            raise LaminerError(
                f"The model has no label {min(unknown)!r:.60}. It has {', '.join(known)}."
            )

    def explain(self, text: str | Document) -> Explanation:
        """Tag one text, and show what the network weighed in finding each entity.

        Raises:
            LaminerError: If the model has no attention weights or document memory to show.
        """
        networks = [r for r in self.recognizers if isinstance(r, _NETWORKS)]
        if not networks or networks[0].explainer is None:
            raise LaminerError(
                "This model has nothing to show. That needs a network with attention or a "
                "document memory, saved in format version 2 or later."
            )
        document = self.tag(text)
        evidence: list[dict[str, list[Evidence]]] = [{} for _ in document.entities]
        for network in reversed(networks):  # the newest network with a label explains it
            own = network.explainer.evidence(document) if network.explainer else None
            for index, entity in enumerate(document.entities):
                if entity.label in network.labels:
                    evidence[index] = own[index] if own else {}
        return Explanation(document, networks[0].explainer.fusion_weights, tuple(evidence))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Write the model to a folder that `laminer.load` opens.

        Args:
            folder: A new or empty folder.
            overwrite: Whether to replace a model that the folder already holds.

        Raises:
            LaminerError: If the tagger was built from recognizers, as a folder holds no code.
        """
        save_model(self.saved_form().contents(), folder, overwrite=overwrite)

    def saved_form(self) -> ModelFolder:
        """The model's files, for those who store them in their own way."""
        if self.folder is None:
            raise LaminerError(
                "Only a tagger from `load` or `train` can be saved, as a model folder holds no "
                "code. Save that one, and add your own recognizers after loading it."
            )
        return self.folder


def _documents(texts: Any) -> Iterator[Document]:
    is_series = hasattr(texts, "iloc")  # its rows have names of their own
    try:
        rows = texts.items() if is_series else enumerate(texts)
    except TypeError:
        raise LaminerError(f"tag_many takes several texts, not {texts!r:.60}.") from None

    def document(row: object, text: Any) -> Document:
        if not isinstance(text, str | Document):
            place = f"Row {row!r:.60}" if is_series else f"The item at index {row}"
            remedy = 'texts.fillna("")' if is_series else 'a string, which may be ""'
            raise LaminerError(f"{place} is {text!r:.60}, not a text. Give {remedy}.")
        return text if isinstance(text, Document) else Document(text)

    return starmap(document, rows)


def _labels_of(recognizers: Iterable[Recognizer]) -> tuple[str, ...]:
    return tuple(sorted({label for recognizer in recognizers for label in recognizer.labels}))


def _tagged(
    documents: Iterable[Document], recognizers: Sequence[Recognizer], options: TagOptions
) -> Iterator[Document]:
    failures: list[Exception] = []

    def until_failure() -> Iterator[Document]:
        """The recognizers see a stream that ends, so they finish what they have read."""
        try:
            yield from documents
        except Exception as error:
            failures.append(error)

    policy = MergePolicy(recognizers, options)
    labels = None if options.labels is None else frozenset(options.labels)
    own, *copies = _copies(until_failure(), len(recognizers) + 1)
    streams = [
        iter(recognizer.recognize(copy, policy.min_score))
        for recognizer, copy in zip(recognizers, copies, strict=True)
    ]
    # A network's entities are made from the text, and checking them would take longer than that.
    needs_checks = options.all_mentions or any(type(r) not in _NETWORKS for r in recognizers)
    for document in own:
        if needs_checks:
            predictions = list(map(_next_prediction, streams, recognizers))
            entities = tuple(policy.merge(document, predictions))
            yield replace(document, entities=entities, annotated=True, labels=labels)
        else:
            yield document._tagged(policy.merge(document, list(map(next, streams))), labels)
    if failures:
        raise failures[0]


def _copies(documents: Iterator[Document], count: int) -> list[Iterator[Document]]:
    """Like `itertools.tee`, which would keep dozens of finished documents, however large."""
    queues: list[deque[Document]] = [deque() for _ in range(count)]

    def copy(own: deque[Document]) -> Iterator[Document]:
        while True:
            if not own:
                if (document := next(documents, None)) is None:
                    return
                for queue in queues:
                    queue.append(document)
            yield own.popleft()

    return list(map(copy, queues))


def _next_prediction(stream: Iterator[Sequence[Entity]], source: Recognizer) -> Sequence[Entity]:
    entities = next(stream, None)
    if not isinstance(entities, list | tuple) or not all(isinstance(e, Entity) for e in entities):
        raise LaminerError(
            f"{type(source).__name__}.recognize must give one list of laminer.Entity for each "
            f"document, not {entities!r:.60}."
        )
    return entities
