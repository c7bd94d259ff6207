"""The bundled models beside their peers, on the same input in the same run.

    python -m accuracy.ready_made CORPORA [PART ...] [--split dev] [--no-peers] [--store]
        [--english M] [--english-full M] [--multilingual M] [--spacy-models FOLDER]

Each M is a name or a folder. Without a PART, all are measured:

ontonotes     english-full and en_core_web_lg on the 18 labels, and the calibration error
names         the same two on PER, ORG and LOC in PUD (dev: CrossNER) and tweets
speed         the same two in words a second, on one thread
multilingual  multilingual and xx_ent_wiki_sm on PER, ORG and LOC
wikineural    the same two on WikiNEuRal's val, which has no counterpart in --split dev
english       english on CoNLL-2003, and beside dslim/bert-base-NER on PUD (dev: CrossNER)
lists         each of the three on names between commas, one to a line, and between tabs
"""

import argparse
import json
import random
import re
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from measuring import percent, store

import laminer
from laminer import Document, Entity
from laminer.analysis.confidence import Ranking

MODELS = ("english", "english-full", "multilingual")
LARGE, WIKI, BERT = "en_core_web_lg", "xx_ent_wiki_sm", "dslim/bert-base-NER"
NAMES = ("PER", "ORG", "LOC")
AS_NAMES = {label: label for label in NAMES} | {"PERSON": "PER", "GPE": "LOC", "FAC": "LOC"}
CROSSNER_LABELS = {
    **dict.fromkeys(["person", "writer", "politician"], "PER"),
    **dict.fromkeys(["country", "location"], "LOC"),
    **dict.fromkeys(["organisation", "politicalparty"], "ORG"),
}
OTHER_LANGUAGES = {
    "dev": {
        "conll_de": "conll2003-de/dev.txt",
        "conll_nl": "conll2002-nl/ned.testa",
        "bosque_pt": "uner-pt-bosque/pt_bosque-ud-dev.iob2",
    },
    "test": {
        "conll_de": "conll2003-de/test.txt",
        "conll_nl": "conll2002-nl/ned.testb",
        "pud_de": "uner-de-pud/de_pud-ud-test.iob2.gz",
        "pud_pt": "uner-pt-pud/pt_pud-ud-test.iob2.gz",
    },
}
SEPARATORS = {"commas": ", ", "lines": "\n", "tabs": "\t"}
_LIST_LENGTH = 200
_ARTICLE_AND_POSSESSIVE = re.compile(r"(?:the\s+)?(.+?)(?:\s*['’]s)?", re.IGNORECASE | re.DOTALL)

Result = dict[str, Any]


def as_names(documents: Iterable[Document], *, trim: bool = False) -> list[Document]:
    """With only PER, ORG and LOC. Only OntoNotes puts "the" and "'s" inside a name."""

    def mapped(entity: Entity) -> Entity:
        kept = _ARTICLE_AND_POSSESSIVE.fullmatch(entity.text)
        first, stop = kept.span(1) if trim else (0, len(entity.text))
        return Entity(entity.start + first, entity.start + stop, AS_NAMES[entity.label])

    return [
        replace(d, entities=tuple(mapped(e) for e in d.entities if e.label in AS_NAMES))
        for d in documents
    ]


def names_f1(tagger: Any, gold: list[Document], *, trim: bool = False) -> float:
    """From 0 to 1, over PER, ORG and LOC."""
    sides = (as_names(side, trim=trim) for side in (gold, tagger.tag_many(gold)))
    return laminer.evaluate(*sides).f1


def name_lists(gold: list[Document], separator: str) -> list[Document]:
    """The distinct names of a corpus, shuffled, in lists without any other word."""
    labels = {e.text: e.label for d in as_names(gold) for e in d.entities if "," not in e.text}
    names = sorted(labels)
    random.Random(0).shuffle(names)
    lists = []
    for first in range(0, len(names), _LIST_LENGTH):
        own, entities, start = names[first : first + _LIST_LENGTH], [], 0
        for name in own:
            entities.append(Entity(start, start + len(name), labels[name]))
            start += len(name) + len(separator)
        lists.append(Document(separator.join(own), tuple(entities)))
    return lists


class Benchmark:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.is_test = args, args.split == "test"
        self.load = cache(self._load)

    def _load(self, name: str) -> Any:
        if name in MODELS:
            return laminer.load(getattr(self.args, name.replace("-", "_")), threads=1)
        if name == BERT:
            from accuracy.bert_ner import BertNer

            return BertNer(threads=1)
        from accuracy.spacy_ner import SpacyNer

        return SpacyNer(name, self.args.spacy_models)

    def read(self, name: str, **options: Any) -> list[Document]:
        return laminer.read(self.args.corpora / name, **options)

    def beside(self, own: str, peer: str, measure: Callable[[Any], Result]) -> Result:
        names = [own] if self.args.no_peers else [own, peer]
        return {name: measure(self.load(name)) for name in names}

    def encyclopaedia(self) -> dict[str, list[Document]]:
        if self.is_test:
            return {"pud": self.read("uner-en-pud/en_pud-ud-test.iob2")}
        options = {"documents": "paragraph", "rename": CROSSNER_LABELS | {"*": "other"}}
        fields = ("literature", "politics")
        return {
            "crossner": [d for f in fields for d in self.read(f"crossner/{f}/dev.txt", **options)]
        }

    def conll(self) -> list[Document]:
        return self.read(f"conll2003-en/eng.test{'b' if self.is_test else 'a'}")

    def ontonotes(self) -> Result:
        """Each sentence is a document, as this copy does not mark where articles end."""
        gold = self.read(f"ontonotes5/{self.args.split}.txt.gz", documents="paragraph")

        def measure(tagger: Any) -> Result:
            tagged = list(tagger.tag_many(gold))
            report = laminer.evaluate(gold, tagged)
            result: Result = {"f1": percent(report.f1)}
            if ranking := Ranking.of(gold, tagged):
                result["calibration_error"] = round(ranking.calibration_error(), 4)
            return result | {"by_label": {k: percent(v.f1) for k, v in report.by_label.items()}}

        return self.beside("english-full", LARGE, measure)

    def names(self) -> Result:
        section = "f" if self.is_test else "h"
        tweets = self.read(f"btc/{section}.conll", documents="paragraph")
        sets = self.encyclopaedia() | {f"btc_{section}": tweets}
        return self.beside("english-full", LARGE, lambda t: _scores(t, sets, trim=True))

    def speed(self) -> Result:
        """On news that neither has read in this process, so that no cache knows its names."""
        texts = [d.text for d in self.read("unlabelled/bbc-news.jsonl.gz")[::5]]
        n_words = sum(len(text.split()) for text in texts)
        self.load.cache_clear()

        def measure(tagger: Any) -> Result:
            list(tagger.tag_many(["Mara Voss flew to Oslo."]))
            started = time.perf_counter()
            list(tagger.tag_many(texts))
            return {"words_per_second": round(n_words / (time.perf_counter() - started))}

        result = self.beside("english-full", LARGE, measure)
        if LARGE in result:
            own, peer = (side["words_per_second"] for side in result.values())
            result["ratio"] = round(own / peer, 1)
        return result

    def multilingual(self) -> Result:
        sets = {name: self.read(path) for name, path in OTHER_LANGUAGES[self.args.split].items()}

        def measure(tagger: Any) -> Result:
            scores = _scores(tagger, sets)
            return scores | {"mean": round(mean(scores.values()), 2)}

        return self.beside("multilingual", WIKI, measure)

    def wikineural(self) -> Result:
        if not self.is_test:
            return {}
        sets = {
            language: self.read(f"wikineural/{language}/val.conllu.gz", documents="paragraph")
            for language in ("de", "es", "fr", "it", "nl", "pt")
        }
        return self.beside("multilingual", WIKI, lambda tagger: _scores(tagger, sets))

    def english(self) -> Result:
        sets, conll = self.encyclopaedia(), self.conll()
        result = self.beside("english", BERT, lambda tagger: _scores(tagger, sets))
        report = laminer.evaluate(conll, self.load("english").tag_many(conll))
        result["english"]["conll"] = percent(report.f1)
        return result

    def lists(self) -> Result:
        conll = self.conll()
        sets = {name: name_lists(conll, separator) for name, separator in SEPARATORS.items()}
        given = [name for name in MODELS if name in self.args.given] or MODELS
        return {name: _scores(self.load(name), sets, trim=True) for name in given}


def _scores(tagger: Any, sets: Mapping[str, list[Document]], *, trim: bool = False) -> Result:
    return {name: percent(names_f1(tagger, gold, trim=trim)) for name, gold in sets.items()}


PARTS = ("ontonotes", "names", "speed", "multilingual", "wikineural", "english", "lists")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--store", action="store_true", help="keep the results")
    parser.add_argument("--spacy-models", type=Path, help="where the peers lie, if not installed")
    for name in MODELS:
        parser.add_argument(
            f"--{name}", metavar="M", help="if any is given, `lists` takes just those"
        )
    args = parser.parse_intermixed_args()
    if unknown := set(args.parts).difference(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    args.given = [name for name in MODELS if getattr(args, name.replace("-", "_"))]
    for name in set(MODELS).difference(args.given):
        setattr(args, name.replace("-", "_"), name)
    benchmark = Benchmark(args)
    for part in args.parts or PARTS:
        result = getattr(benchmark, part)()
        if args.store and result:
            store(f"ready-made/{part}-{args.split}", result)
        else:
            print(part, json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
