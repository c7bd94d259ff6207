"""What few labels give: fine-tuning, `select`, phrase lists alone, and adding a label.

    python -m accuracy.few_labels CORPORA {crossner,select,phrases,party} [--dev] [--set KEY=VALUE]

Models are trained as `laminer.train` trains them, but not exported. No run sees a dev set. With
--dev the scores are on the dev sets, for choosing settings, and are not stored.
"""

import argparse
import dataclasses
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from measuring import percent, store
from plots import panels

import laminer
from laminer import Document, Entity, Tagger, TagOptions
from laminer.analysis.selection import CANDIDATE_SCORE, choose
from laminer.formats.pools import without
from laminer.settings import parse_assignments
from laminer.training.data.training_data import prepare_data
from laminer.training.loop.in_memory import fit_tagger
from laminer.training.semi_supervised.self_training import SelfTraining
from laminer.training.warm_start.base import default_start
from laminer.training.warm_start.inheritance import open_old_model, settings_from

# Written down from general knowledge, without a look at the corpus
DISEASES = """
cancer, breast cancer, leukemia, melanoma, diabetes, asthma, arthritis, anemia, epilepsy, dementia,
Alzheimer disease, Parkinson disease, Huntington disease, cystic fibrosis, muscular dystrophy,
hemophilia, hypertension, obesity, schizophrenia, tuberculosis, malaria, hepatitis, pneumonia,
stroke, multiple sclerosis
"""
SELECTED_SIZES = (50, 100, 150, 200, 250)
RANDOM_SIZES = (50, 150, 250, 400)
_RESTAURANT_DEV = 700  # the corpus has no dev set, so this many training texts serve as one


@dataclasses.dataclass(frozen=True)
class Run:
    corpora: Path
    on_dev: bool
    overrides: dict[str, Any]
    seed: int

    def read(self, name: str) -> list[Document]:
        return laminer.read(self.corpora / name, documents="paragraph")

    def fit(
        self,
        gold: Sequence[Document],
        start: str | None = None,
        texts: Sequence[Document] = (),
        rules: TagOptions = TagOptions(),  # noqa: B008
        **changes: Any,
    ) -> Tagger:
        overrides = {"seed": self.seed, "dev_share": 0.0} | self.overrides | changes
        old = open_old_model(start, None)
        if start is None:
            old = default_start(settings_from(None, None, None, overrides)[1], gold, texts)
        _, settings = settings_from(old, None, None, overrides)
        if not texts:
            return fit_tagger(prepare_data(list(gold), None, settings, old), settings)
        raw = [dataclasses.replace(text, entities=(), annotated=False) for text in texts]
        return fit_tagger(SelfTraining(list(gold), None, raw, rules, old)(settings), settings)


def f1(tagger: Tagger, gold: Sequence[Document], **options: Any) -> float:
    return percent(laminer.evaluate(gold, tagger.tag_many(gold, **options)).f1)


def relabelled(
    documents: Sequence[Document], rename: Callable[[str], str | None]
) -> list[Document]:
    def entities(document: Document) -> tuple[Entity, ...]:
        return tuple(
            Entity(e.start, e.end, new) for e in document.entities if (new := rename(e.label))
        )

    return [dataclasses.replace(d, entities=entities(d), labels=None) for d in documents]


def crossner(run: Run) -> dict[str, float]:
    """The unlabelled text is that of the dev set, which is all of the domain that there is."""
    scores = {}
    for domain in ("literature", "politics"):
        train, dev, test = (
            run.read(f"crossner/{domain}/{p}.txt") for p in ("train", "dev", "test")
        )
        if run.on_dev:
            dev, test = dev[::2], dev[1::2]
        scores[domain] = f1(run.fit(train), test)
        scores[f"{domain}, unlabelled"] = f1(run.fit(train, texts=without(dev, test)), test)
    return scores


def select(run: Run) -> dict[str, float]:
    """Both begin with the same 50 random texts, and gold labels stand in for the person."""
    restaurant = run.read("mit-restaurant/train.txt.gz")
    random.Random(0).shuffle(restaurant)
    ncbi = "ncbi-disease/conll-mtl/{}.tsv".format
    tasks = {
        "mit-restaurant": (
            restaurant[_RESTAURANT_DEV:],
            restaurant[:_RESTAURANT_DEV] if run.on_dev else run.read("mit-restaurant/test.txt"),
        ),
        "ncbi-disease": (
            run.read(ncbi("train")),
            run.read(ncbi("devel" if run.on_dev else "test")),
        ),
    }
    scores = {}
    for name, (pool, test) in tasks.items():
        pool = without(pool, test)
        random.Random(run.seed).shuffle(pool)

        def record(way: str, labelled: list[Document], tagger: Tagger) -> None:
            key = f"{name}, {way}, {len(labelled)}"  # noqa: B023
            scores[key] = f1(tagger, test)  # noqa: B023
            scores[f"{key}, words"] = sum(len(d.text.split()) for d in labelled)

        labelled = pool[: SELECTED_SIZES[0]]
        tagger = run.fit(labelled)
        record("random", labelled, tagger)
        record("select", labelled, tagger)
        for size in SELECTED_SIZES[1:]:
            rest = without(pool, labelled)
            tagged = list(tagger.tag_many(rest, min_score=CANDIDATE_SCORE))
            labelled = labelled + [rest[i] for i in choose(tagged, size - len(labelled), labelled)]
            record("select", labelled, tagger := run.fit(labelled))
        for size in RANDOM_SIZES[1:]:
            record("random", pool[:size], run.fit(pool[:size]))
    return scores


def phrases(run: Run) -> dict[str, float]:
    texts = run.read("ncbi-disease/conll-mtl/train.tsv")
    test = run.read(f"ncbi-disease/conll-mtl/{'devel' if run.on_dev else 'test'}.tsv")
    names = {name.strip(): "Disease" for name in DISEASES.split(",")}
    tagger = run.fit([], texts=without(texts, test), rules=TagOptions(phrases=names))
    base = laminer.load("english-base").tag_many(test, labels=["DISEASE"])
    return {
        "the list alone": f1(Tagger([]), test, phrases=names),
        "english-base's DISEASE": percent(
            laminer.evaluate(test, relabelled(list(base), lambda _: "Disease")).f1
        ),
        "trained": f1(tagger, test),
    }


def party(run: Run) -> dict[str, float]:
    def parties(documents: list[Document]) -> list[Document]:
        return relabelled(documents, {"politicalparty": "PARTY"}.get)

    politics = parties(run.read("crossner/politics/train.txt"))
    test = parties(run.read(f"crossner/politics/{'dev' if run.on_dev else 'test'}.txt"))
    conll = laminer.read(run.corpora / f"conll2003-en/eng.test{'a' if run.on_dev else 'b'}")
    old = laminer.load("english", threads=1)
    new = run.fit(random.Random(run.seed).sample(politics, 50), "english")
    as_org = relabelled(
        list(new.tag_many(conll)), lambda label: "ORG" if label == "PARTY" else label
    )
    found = new.tag("Microsoft opened an office in Oslo.").entities
    seconds = [(_seconds(old, conll), _seconds(new, conll)) for _ in range(5)]
    return {
        "CoNLL before": f1(old, conll),
        "CoNLL after": percent(laminer.evaluate(conll, as_org).f1),
        "PARTY": f1(new, test, labels=["PARTY"]),
        "Microsoft is an ORG": float(("Microsoft", "ORG") in {(e.text, e.label) for e in found}),
        "time to tag, after over before": min(s[1] for s in seconds) / min(s[0] for s in seconds),
    }


def _seconds(tagger: Tagger, documents: list[Document]) -> float:
    texts, started = [document.text for document in documents], time.process_time()
    list(tagger.tag_many(texts))
    return time.process_time() - started


def plot(means: dict[str, float]) -> None:
    with panels("select", (8, 3), 2, share_y=False) as row:
        for axes, name in zip(row, ("mit-restaurant", "ncbi-disease"), strict=True):
            for way, sizes in (("select", SELECTED_SIZES), ("random", RANDOM_SIZES)):
                axes.plot(sizes, [means[f"{name}, {way}, {n}"] for n in sizes], "o-", label=way)
            axes.set(title=name, xlabel="Labelled texts", ylabel="Test F1")
            axes.legend(frameon=False, loc="lower right")


def main() -> None:
    parts = {part.__name__: part for part in (crossner, select, phrases, party)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--set", action="append", default=[])
    args = parser.parse_args()
    runs = []
    for seed in range(args.seeds):
        runs.append(
            parts[args.part](Run(args.corpora, args.dev, parse_assignments(args.set), seed))
        )
        print(runs[-1], flush=True)
    means = {key: round(mean(run[key] for run in runs), 2) for key in runs[0]}
    if not args.dev and not args.set:
        store(f"few_labels/{args.part}", {"means": means, "seeds": runs})
        if args.part == "select":
            plot(means)


if __name__ == "__main__":
    main()
