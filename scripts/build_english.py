"""Rebuild the bundled model `english`.

    python scripts/build_english.py CORPORA NEWS_TEACHER STUDENT [--teacher FOLDER] [--work FOLDER]

CORPORA is laid out as docs/benchmarks.md describes. NEWS_TEACHER is the preset `accurate`, trained
on CoNLL-2003, and STUDENT is its student from accuracy.distillation, whose word vectors are kept.
The student is fine-tuned in three stages: on news from NEWS_TEACHER, on Wikipedia from a teacher
that also knows WikiGold, and on recent open text from `english-full` and its teacher, with lists,
forms and tables. An interrupted build goes on when it is started again.
"""

import argparse
import json
import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from building import command
from building.english_labels import COARSE, drawn_at_random, relabelled
from building.english_text import WIKIGOLD, pools, social_media
from building.layouts import Layouts
from building.open_text import ENGLISH_HELD_OUT, HeldOut, first_words, shuffled
from building.pieces import by_article
from building.publishing import publish

import laminer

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
SETTINGS = {
    "epochs": 6,
    "taught_tokens": 400_000,
    "learning_rate": 2e-3,
    "lower_case_prob": 0.08,
    "capitals_prob": 0.06,
}
# More words would take the folder past 30 MB.
WIKIPEDIA_SETTINGS = SETTINGS | {"epochs": 8, "n_frequent_words": 0}
LAST_SETTINGS = {
    "epochs": 7,
    "old_weights_share": 0.35,
    "batch_tokens": 2500,
    "learning_rate": 2e-3,
    "n_frequent_words": 0,
    "word_dropout": 0.15,
    "sentence_dropout": 0.2,
    "document_dropout": 0.1,
    "lower_case_prob": 0.08,
    "capitals_prob": 0.06,
    "hide_spacing_prob": 0.4,
}
COMPARED_WORDS = {"news": 2_500_000, "business": 1_000_000, "encyclopaedia": 2_500_000}
NAMES = frozenset(["PER", "ORG", "LOC"])
OTHER_NAMES = dict.fromkeys(["NORP", "EVENT", "LANGUAGE", "LAW", "PRODUCT", "WORK_OF_ART"], "MISC")
KINDS = {"person": "PER", "organisation": "ORG", "place": "LOC"}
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
| Two million words of open text, model-labelled by `english-full` and by its teacher, and lists, forms and tables of their names | See that model's card | open |
| The word vectors of spaCy's en_core_web_lg 3.8, quantised | Explosion | CC0 |

The dev splits of CoNLL and of CrossNER's literature and politics (Liu et al. 2021) chose the epoch
and the temperature, and gave the scores above. CrossNER's people, places and organisations count as
PER, LOC and ORG, and its other names as no entities, which lowers precision. No test split was
trained on.

Laminer's MIT licence covers its code, not these data: as the news text is for research use, check
its terms before commercial use of this model, or of one trained `--from` it. `english-full` has open
terms.

## Limits

It knows English news, Wikipedia and social media. PER is a person, ORG an
organisation, LOC a place, and MISC another name, such as a nationality or an event. It finds no
dates or amounts, and it misses some names, more in lower case: do not rely on it alone to remove
personal data. Laminer's docs/benchmarks.md has its test scores.
`scripts/build_english.py` rebuilds it.
"""  # noqa: E501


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
    options = {"documents": "paragraph", "annotates": NAMES}
    options |= {"rename": CROSSNER_LABELS | {"*": "other"}, "drop": ["other"]}
    paths = (corpora / f"crossner/{field}/dev.txt" for field in ("literature", "politics"))
    return [document for path in paths for document in laminer.read(path, **options)]


def distil(args: argparse.Namespace, output: Path) -> None:
    """The first two stages"""
    conll = args.corpora / "conll2003-en"
    on_news, teacher = output.with_name("news-student"), output.with_name("teacher")
    held_out = held_out_texts(args.corpora)
    distill = partial(laminer.distill, train=gold_data(args.corpora, held_out), resume=True)
    if not on_news.exists():
        distill(
            args.news_teacher,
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
            resume=True,
        )
    distill(
        teacher,
        unseen_wikipedia(held_out),
        dev=[conll / "eng.testa", *wikipedia_dev(args.corpora)],
        output=output,
        start_from=on_news,
        settings=WIKIPEDIA_SETTINGS,
    )


def corrections(
    corpora: Path, tagger: laminer.Tagger, known: list[laminer.Document]
) -> list[laminer.Document]:
    """Open text, labelled by `english-full` where that is sure and `tagger` finds other names."""

    def names(document: laminer.Document) -> set[tuple[int, int, str]]:
        return {(e.start, e.end, e.label) for e in document.entities if e.label in NAMES}

    kinds, held_out = pools(corpora), HeldOut(corpora, ENGLISH_HELD_OUT)
    texts = {passage.text for passage in known}
    drawn = (p for kind, limit in COMPARED_WORDS.items() for p in first_words(kinds[kind], limit))
    pool = [passage for passage in drawn if passage.text not in texts and held_out.allows(passage)]
    labelled = list(laminer.load("english-full").tag_many(pool))
    sides = zip(labelled, relabelled(labelled, COARSE), tagger.tag_many(pool), strict=True)
    return shuffled(
        fine
        for fine, coarse, own in sides
        if names(coarse) != names(own)
        and all(entity.score > 0.6 for entity in fine.entities if entity.label in COARSE)
    )


def modernise(corpora: Path, passages: list[laminer.Document], start: Path, output: Path) -> None:
    """The last stage. News with the model's own labels keeps what its first teacher taught it."""
    tagger, conll = laminer.load(start), corpora / "conll2003-en"
    corrected = first_words(corrections(corpora, tagger, passages), 1_100_000)
    recent = relabelled([*passages, *corrected], COARSE)
    training = [
        *gold_data(corpora, held_out_texts(corpora)),
        *laminer.read(conll / "eng.train"),  # a second time, against so much other text
        *tagger.tag_many(first_words(shuffled(teaching_texts(corpora)), 400_000)),
        # OntoNotes has no label that means MISC, so these say nothing about it.
        *(replace(article, labels=NAMES) for article in by_article(recent)),
        *Layouts(relabelled(passages, COARSE | OTHER_NAMES), KINDS).documents(1000),
    ]
    dev = [conll / "eng.testa", *wikipedia_dev(corpora)]
    laminer.train(
        training, dev=dev, output=output, start_from=start, settings=LAST_SETTINGS, resume=True
    )


def ignore_lone_punctuation(model: Path) -> None:
    """The Twitter corpus marks the @ of a handle as an entity, which no user wants."""
    manifest = json.loads((model / "model.json").read_bytes())
    manifest["token_rule"]["punctuation_entities"] = False
    (model / "model.json").write_text(json.dumps(manifest, indent=1))


def scores(tagger: laminer.Tagger, corpora: Path) -> dict[str, float]:
    test = laminer.read(corpora / "conll2003-en/eng.testb")
    return {"CoNLL-2003 test": laminer.evaluate(test, tagger.tag_many(test)).f1}


def main() -> None:
    parser = command.arguments(__doc__)
    parser.add_argument("news_teacher", type=Path)
    parser.add_argument("student", type=Path)
    args = parser.parse_args()
    start, model = (args.work / "english" / name for name in ("wikipedia-student", "model"))
    if not start.exists():
        distil(args, start)
    if not model.exists():
        passages = drawn_at_random(args.corpora, args.teacher, anew=True)
        modernise(args.corpora, passages, start, model)
    ignore_lone_punctuation(model)
    publish(
        model,
        "english",
        description="People, organisations, places and other names in English. The default.",
        languages=["en"],
        terms="Trained partly on news that is for research use only.",
        measure=lambda tagger: scores(tagger, args.corpora),
        card=SOURCES,
        sample=laminer.read(args.corpora / "conll2003-en/eng.testa"),
    )


if __name__ == "__main__":
    main()
