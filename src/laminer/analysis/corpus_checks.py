"""Faults that only show across documents: of labels, of splits, and of consistency."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, compress, pairwise

from laminer.documents import Document, Source
from laminer.errors import shorten
from laminer.formats.problems import Kind, Problems
from laminer.text.joining import in_batches
from laminer.text.phrases import PhraseMatcher
from laminer.text.tokens import TokenizerSettings, tokenize

LABEL_CASE = Kind("label-case", "They are learned as two labels. Merge them with --rename.")
RARE_LABEL = Kind("rare-label", "Annotate more, merge it with --rename, or --drop it.")
LACKED_LABEL = Kind(
    "undeclared-labels",
    "If nobody looked for those there, say what was, with --annotates PATH=A,B.",
)
SHARED_TEXT = Kind("shared-text", "A score on text that was trained on flatters. Keep it in one.")
REPEATED_TEXT = Kind("repeated-text", "Keep the right one.")
NO_NEGATIVES = Kind(
    "no-negative-examples", "A model may then find entities in any text. Add some texts with none."
)
UNLABELLED_NAME = Kind("unlabelled-name", "If it is an entity here too, label it.")

_MAY_END_A_SENTENCE = re.compile(r"[^\w ,] *+\S")
_FEW_EXAMPLES = 10
_MIN_SHARED_WORDS = 8  # shorter lines, such as datelines, recur by chance


def _place(document: Document) -> Source | str:
    return document.source or document.place


def check_labels(documents: Sequence[Document], problems: Problems) -> None:
    counts = Counter(entity.label for document in documents for entity in document.entities)
    firsts = {e.label: (d, e) for d in reversed(documents) for e in reversed(d.entities)}
    spellings: dict[str, str] = {}
    for label, count in counts.most_common():
        document, entity = firsts[label]
        place = document.place_of(entity)
        if (usual := spellings.setdefault(label.strip().casefold(), label)) != label:
            message = f"the label {label!r} ({count:,}) differs from {usual!r} ({counts[usual]:,}) "
            problems.add(LABEL_CASE, place, message + "only in case or spaces")
        elif count < _FEW_EXAMPLES:
            problems.add(RARE_LABEL, place, f"the label {label!r} has only {count} example(s)")


def check_label_sets(corpora: Mapping[str, Sequence[Document]], problems: Problems) -> None:
    """A file teaches that a label's entities are none, if it is large enough to have some."""
    counts = {
        name: Counter(entity.label for document in documents for entity in document.entities)
        for name, documents in corpora.items()
    }
    total = sum(counts.values(), Counter[str]())
    for name, own in counts.items():
        lacked = [
            label
            for label, count in sorted(total.items())
            if label not in own
            and count * own.total() >= _FEW_EXAMPLES * (total.total() - own.total())
            and any(d.labels is None or label in d.labels for d in corpora[name])
        ]
        if lacked:
            problems.add(LACKED_LABEL, name, f"it has no {', '.join(lacked)}, unlike other files")


def _is_long(text: str) -> bool:
    return sum(map(str.isalpha, text.split())) >= _MIN_SHARED_WORDS


def _letters(text: str) -> str:
    return "".join(text.casefold().split())


def check_shared_text(splits: Mapping[str, Sequence[Document]], problems: Problems) -> None:
    """Whole texts, and their longer lines: a file of tokens has a sentence on each."""
    earlier: dict[str, Document] = {}
    for documents in splits.values():
        own: dict[str, Document] = {}
        texts: dict[str, Document] = {}
        for document in documents:
            lines = document.text.splitlines()
            parts = [line for line in lines if _is_long(line)]
            keys = {_letters(part): part for part in [document.text, *parts] if part.strip()}
            if shared := next((key for key in keys if key in earlier), None):
                message = f"{shorten(keys[shared])} is also in {earlier[shared].place}"
                [place] = document.places_at([document.text.find(keys[shared])])
                problems.add(SHARED_TEXT, place, message)
            own |= {key: document for key in keys if key not in own}
            first = texts.setdefault(document.text, document)
            if first is not document and first.labels == document.labels:
                if first.entities != document.entities:
                    message = f"the same text has other entities in {first.place}"
                    problems.add(REPEATED_TEXT, _place(document), message)
                elif _is_long(document.text):
                    problems.add(REPEATED_TEXT, _place(document), f"it repeats {first.place}")
        earlier = own | earlier


def check_negative_examples(documents: Sequence[Document], problems: Problems) -> None:
    def has_empty_sentence(document: Document) -> bool:
        tokens = tokenize(document, TokenizerSettings())
        edges = [*tokens.starts[tokens.sentence_starts].tolist(), len(document.text)]
        covers = _Cover(document)
        return any(not covers(start, end) for start, end in pairwise(edges))

    doubtful = (
        d for d in documents if not d.entities or d.sentences or _MAY_END_A_SENTENCE.search(d.text)
    )
    if documents and not any(has_empty_sentence(joined) for joined, _ in in_batches(doubtful)):
        problems.add(NO_NEGATIVES, _place(documents[0]), "every sentence of the data has an entity")


class _Cover:
    """Whether any entity of a document touches a span."""

    def __init__(self, document: Document) -> None:
        self._starts = [entity.start for entity in document.entities]
        self._reach = [0, *accumulate((entity.end for entity in document.entities), max)]

    def __call__(self, start: int, end: int) -> bool:
        return self._reach[bisect_left(self._starts, end)] > start


def check_unlabelled_names(documents: Sequence[Document], problems: Problems) -> None:
    """Only names that are labelled at least as often as not: the others are ordinary words."""
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    example = {}
    for document in documents:
        for entity in document.entities:
            name = " ".join(entity.text.split())
            labels[name][entity.label] += 1
            example[name] = document, entity
    matcher = PhraseMatcher(((name, name) for name in labels if len(name) > 1), match_case=True)
    bare = [list(_bare_names(document, matcher, labels)) for document in documents]
    counts = Counter(name for found in bare for _, name in found)
    for document, found in compress(zip(documents, bare, strict=True), bare):
        found = [(start, name) for start, name in found if labels[name].total() >= counts[name]]
        places = document.places_at(start for start, _ in found) if found else []
        for place, (start, name) in zip(places, found, strict=True):
            other, entity = example[name]
            around = " ".join(document.text[max(start - 20, 0) : start + len(name) + 20].split())
            problems.add(
                UNLABELLED_NAME,
                place,
                f"{shorten(name)} has no label in {shorten(around, 80)}, but has one "
                f"{labels[name].total():,} time(s), such as {entity.label} in "
                f"{other.place_of(entity)}",
            )


def _bare_names(
    document: Document, matcher: PhraseMatcher[str], labels: Mapping[str, Counter[str]]
) -> Iterator[tuple[int, str]]:
    covers = _Cover(document)
    for start, end, name in matcher.find_all(document.text):
        looked_for = document.labels is None or not document.labels.isdisjoint(labels[name])
        if looked_for and not covers(start, end):
            yield start, name
