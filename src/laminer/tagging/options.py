"""The options of tagging, the same in Python, the command, the server, Ray and spaCy."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from numbers import Real
from typing import Any, NoReturn

from laminer.errors import LaminerError
from laminer.tagging.recognizers import Recognizer
from laminer.tagging.recognizers.patterns import PatternRecognizer
from laminer.tagging.recognizers.phrases import PhraseRecognizer

Rules = Mapping[str, str]  # from what to look for to its label
RecognizerFactory = Callable[[Rules], Recognizer]


def _rules_for(factory: RecognizerFactory, help: str) -> Any:
    """Declare an option whose rules `factory` makes into a recognizer.

    The server, Ray and spaCy then take it too, and the commands get a flag of that name, which
    reads lines of a rule, a tab and its label.
    """
    return field(default=None, hash=False, repr=False, metadata={"factory": factory, "help": help})


@dataclass(frozen=True, kw_only=True)
class TagOptions:
    """Which entities a tagger returns. `Tagger.tag` also takes each field as a keyword.

    Attributes:
        labels: Keep only the entities with these labels.
        min_score: Return every span with at least this probability. From 0.5 up this is a filter;
            below, it adds low-scoring candidates, which may overlap.
        all_mentions: Also mark every other occurrence of a name that was found.
        phrases: Maps phrases to the labels that they must get. A long list is compiled once for
            each `TagOptions`, so reuse the object.
        patterns: Maps regular expressions to the labels that their matches must get. One that
            takes more than two seconds on a text raises a LaminerError.
    """

    labels: Collection[str] | None = None
    min_score: float = 0
    all_mentions: bool = False
    phrases: Rules | None = _rules_for(PhraseRecognizer, "A list of phrases that must get a label")
    patterns: Rules | None = _rules_for(PatternRecognizer, "Regular expressions with their labels")

    def __post_init__(self) -> None:
        if self.labels is not None:
            is_one = isinstance(self.labels, str) or not isinstance(self.labels, Iterable)
            labels = [self.labels] if is_one else list(self.labels)
            if not all(isinstance(label, str) for label in labels):
                self._refuse("labels", 'a list of labels such as ["PER"]')
            object.__setattr__(self, "labels", frozenset(labels))
        if not isinstance(self.min_score, Real) or not 0 <= float(self.min_score) <= 1:
            self._refuse("min_score", "a probability from 0 to 1")
        if self.all_mentions not in (True, False, None):
            self._refuse("all_mentions", "true or false")
        for name, option in RULE_OPTIONS.items():
            rules = getattr(self, name)
            if rules is not None and not isinstance(rules, _FrozenRules):
                if not _are_rules(rules):
                    self._refuse(name, 'a mapping from texts to labels such as {"Oslo": "LOC"}')
                frozen = _frozen(option["factory"], tuple(rules.items())) if rules else None
                object.__setattr__(self, name, frozen)

    def _refuse(self, name: str, expected: str) -> NoReturn:
        raise LaminerError(f"{name} is {expected}, not {getattr(self, name)!r:.60}.")

    def updated(self, changes: Mapping[str, Any]) -> "TagOptions":
        """A copy with some fields replaced."""
        if unknown := changes.keys() - OPTION_NAMES:
            known = ", ".join(OPTION_NAMES)
            raise LaminerError(f"There is no option {min(unknown)!r:.60}. Choose from {known}.")
        return replace(self, **changes) if changes else self

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values, from which `TagOptions(**fields)` makes an equal object."""
        rules = {name: dict(r) for name in RULE_OPTIONS if (r := getattr(self, name))}
        return vars(self) | rules | {"labels": None if self.labels is None else sorted(self.labels)}

    @property
    def recognizers(self) -> tuple[Recognizer, ...]:
        """The recognizers that these options add to a tagger's own."""
        return tuple(rules.recognizer for name in RULE_OPTIONS if (rules := getattr(self, name)))


class _FrozenRules(Rules):
    """Rules that cannot change, so that copies of the options can share their recognizer."""

    def __init__(self, factory: RecognizerFactory, items: tuple[tuple[str, str], ...]) -> None:
        self._factory, self._rules = factory, dict(items)

    def __getitem__(self, rule: str) -> str:
        return self._rules[rule]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return _frozen, (self._factory, tuple(self._rules.items()))

    @property
    def recognizer(self) -> Recognizer:
        # In Python 3.11 `cached_property` has one lock for all objects, which a fork could inherit.
        if "_recognizer" not in vars(self):
            self._recognizer = self._factory(self._rules)
        return self._recognizer


def _are_rules(rules: object) -> bool:
    if not isinstance(rules, Mapping):
        return isinstance(rules, tuple | list) and not rules
    kinds = {*map(type, rules), *map(type, rules.values())}
    return all(issubclass(kind, str) for kind in kinds) and all(rules.values())


OPTION_NAMES = tuple(option.name for option in fields(TagOptions))
RULE_OPTIONS = {option.name: option.metadata for option in fields(TagOptions) if option.metadata}
DEFAULT_OPTIONS = TagOptions()


@lru_cache(maxsize=len(RULE_OPTIONS))
def _frozen(factory: RecognizerFactory, items: tuple[tuple[str, str], ...]) -> _FrozenRules:
    """Calls of `tag` tend to repeat one list, and so do the tasks that a worker process is sent."""
    return _FrozenRules(factory, items)
