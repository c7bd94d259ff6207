"""Rebuild the bundled model `english`.

    python scripts/build_english.py CORPORA TEACHER STUDENT [--device D]

CORPORA is laid out as docs/benchmarks.md describes. TEACHER is the preset `accurate`, trained on
CoNLL-2003, and STUDENT is its student from accuracy.distillation, whose word vectors are kept.
The student goes on in two stages: on news from TEACHER, then on Wikipedia from a teacher that also
knows WikiGold. An interrupted build goes on when it is started again.
"""

import argparse
import logging
import re
import shutil
import sys
from functools import partial
from pathlib import Path

import laminer
from laminer.settings import parse_assignments
from laminer.store.catalogue import BUNDLED, DEFAULT_MODEL
from laminer.store.manifest import CARD

sys.path.append(str(Path(__file__).parent.parent / "benchmarks"))
from news import teaching_texts
from wikipedia import wikipedia_texts

HELD_OUT = [
    "conll2003-en/eng.testa",
    "conll2003-en/eng.testb",
    "btc/f.conll",
    "btc/h.conll",
    "uner-en-pud/en_pud-ud-test.iob2",
    *(f"crossner/{f}/{part}.txt" for f in ("literature", "politics") for part in ("dev", "test")),
]
WIKIGOLD = "wikigold/wikigold.conll.txt"
SETTINGS = {
    "epochs": 6,
    "taught_tokens": 400_000,
    "learning_rate": 2e-3,
    "lower_case_prob": 0.08,
    "capitals_prob": 0.06,
}
# More words would take the folder past 30 MB.
WIKIPEDIA_SETTINGS = SETTINGS | {"epochs": 8, "n_frequent_words": 0}
CROSSNER_LABELS = {
    **dict.fromkeys(["person", "writer", "politician"], "PER"),
    **dict.fromkeys(["country", "location"], "LOC"),
    **dict.fromkeys(["organisation", "politicalparty"], "ORG"),
}
SOURCES = """
## Training data and terms

| Data | Labelled or made by | Terms |
|---|---|---|
| CoNLL-2003 English, the training split | Tjong Kim Sang and De Meulder (2003) | Reuters text, for research use |
| WikiGold | Balasuriya et al. (2009) | CC BY 4.0 |
| Broad Twitter Corpus, sections a, b, e and g | Derczynski, Bontcheva and Roberts (2016) | CC BY 4.0 |
| WNUT-17, the training and dev splits | Derczynski et al. (2017) | CC BY 4.0 |
| Two million words of news, model-labelled by a frozen RoBERTa trained on CoNLL-2003 | Reuters-21578; BBC, Greene and Cunningham (2006); AG News, Zhang, Zhao and LeCun (2015) | for research use |
| 240,000 words of Wikipedia, model-labelled by one trained on CoNLL-2003 and WikiGold | Wikipedia's authors, as of 2016, in the sample that gensim ships | CC BY-SA 3.0 |
| The word vectors of spaCy's en_core_web_lg 3.8, quantised | Explosion | CC0 |

The dev splits of CoNLL and of CrossNER's literature and politics (Liu et al. 2021) chose the epoch
and the temperature, and gave the scores above. CrossNER's people, places and organisations count as
PER, LOC and ORG, and its other names as no entities, which lowers precision. No test split was
trained on.

Laminer's MIT licence covers its code, not these data: as the news text is for research use, check
its terms before commercial use of this model, or of one trained `--from` it. Any other model that
you train takes only the CC0 vectors from this folder.

## Limits

It knows English news from 1987 to 2005, Wikipedia and social media. PER is a person, ORG an
organisation, LOC a place, and MISC another name, such as a nationality or an event. It finds no
dates or amounts, and it misses some names, more in lower case: do not rely on it alone to remove
personal data. As in the Twitter corpus, the `@` of a handle may come as an entity of its own.
Laminer's docs/benchmarks.md has its test scores. `scripts/build_english.py` rebuilds it.
"""  # noqa: E501


def social_media(corpora: Path) -> list[laminer.Document]:
    """One document per post. Neither corpus marks MISC as CoNLL does, so it is not annotated."""
    options = {"documents": "paragraph", "annotates": ["PER", "ORG", "LOC"]}
    # The Broad Twitter Corpus: section f is its test set and h its dev set.
    posts = [d for s in "abeg" for d in laminer.read(corpora / f"btc/{s}.conll", **options)]
    options["rename"] = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
    options["drop"] = ["product", "creative-work"]
    for name in ("wnut17train", "emerging.dev"):
        posts += laminer.read(corpora / f"wnut17/{name}.conll", **options)
    return posts


def held_out_texts(corpora: Path) -> set[str]:
    return {
        d.text for name in HELD_OUT for d in laminer.read(corpora / name, documents="paragraph")
    }


def gold_data(corpora: Path, held_out: set[str]) -> list[Path | laminer.Document]:
    extra = laminer.read(corpora / WIKIGOLD) + social_media(corpora)
    # Retweets put some texts of the held-out sections into the others.
    extra = [document for document in extra if held_out.isdisjoint(document.text.split("\n"))]
    return [corpora / "conll2003-en/eng.train", *extra]


def unseen_wikipedia(held_out: set[str]) -> list[laminer.Document]:
    """PUD and CrossNER quote Wikipedia, so a paragraph that shares six words in a row is out."""

    def runs(text: str) -> set[tuple[str, ...]]:
        words = re.findall(r"\w+", text.lower())
        return {tuple(words[first : first + 6]) for first in range(len(words) - 5)}

    reserved = set().union(*map(runs, held_out))
    return [laminer.Document(text) for text in wikipedia_texts() if reserved.isdisjoint(runs(text))]


def wikipedia_dev(corpora: Path) -> list[laminer.Document]:
    """By CoNLL's dev set alone, an early epoch that has read little of Wikipedia would be kept."""
    options = {"documents": "paragraph", "annotates": ["PER", "ORG", "LOC"]}
    options |= {"rename": CROSSNER_LABELS | {"*": "other"}, "drop": ["other"]}
    paths = (corpora / f"crossner/{field}/dev.txt" for field in ("literature", "politics"))
    return [document for path in paths for document in laminer.read(path, **options)]


def build(args: argparse.Namespace) -> Path:
    conll = args.corpora / "conll2003-en"
    on_news, teacher, english = (args.work / n for n in ("news-student", "teacher", "english"))
    common = {"device": args.device, "resume": True}
    held_out = held_out_texts(args.corpora)
    distill = partial(laminer.distill, train=gold_data(args.corpora, held_out), **common)
    if not on_news.exists():
        distill(
            args.teacher,
            teaching_texts(args.corpora),
            dev=conll / "eng.testa",
            output=on_news,
            start_from=args.student,
            settings=SETTINGS,
        )
    if not teacher.exists():
        laminer.train(
            [conll / "eng.train", args.corpora / WIKIGOLD],
            dev=conll / "eng.testa",
            output=teacher,
            preset="accurate",
            epochs=5,
            **common,
        )
    distill(
        teacher,
        unseen_wikipedia(held_out),
        dev=[conll / "eng.testa", *wikipedia_dev(args.corpora)],
        output=english,
        start_from=on_news,
        settings=WIKIPEDIA_SETTINGS | parse_assignments(args.set),
        overwrite=True,
    )
    return english


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("teacher", type=Path)
    parser.add_argument("student", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--set", action="append", default=[], help="for the last stage")
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work/english"))
    logging.basicConfig(format="%(message)s")
    english = build(parser.parse_args())
    card = (english / CARD).read_text("utf-8")
    card = card.replace("# A Laminer model", "# english: Laminer's bundled model")
    card = card.replace("`laminer tag --model FOLDER` or `laminer.load(FOLDER)`", "`laminer tag`")
    (english / CARD).write_text(card + SOURCES, "utf-8")
    shutil.copytree(english, BUNDLED / DEFAULT_MODEL, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
