"""Rebuild the bundled model `english-full`.

    python scripts/build_english_full.py CORPORA [--teacher FOLDER] [--work FOLDER]

CORPORA is laid out as docs/benchmarks.md describes. The teacher is spaCy's en_core_web_trf 3.8,
which needs spacy-curated-transformers<1. An interrupted build goes on when it is started again.
"""

import re
from pathlib import Path

from building import command
from building.english_labels import (
    STUDENT,
    drawn_at_random,
    first_student,
    labelled,
    posts,
    with_whole_amounts,
)
from building.layouts import Layouts, with_other_names
from building.open_text import ENGLISH_HELD_OUT, HeldOut, first_words
from building.pieces import by_article
from building.publishing import publish
from building.treebank import as_treebank

import laminer
from laminer import Document

NAME = "english-full"
SETTINGS = STUDENT | {
    "epochs": 8,
    "learning_rate": 4e-3,
    "word_width": 160,
    "sentence_width": 96,
    "memory_width": 31,
    "document_width": 128,
    "word_dropout": 0.15,
    "sentence_dropout": 0.15,
    "lower_case_prob": 0.05,
    "capitals_prob": 0.03,
    "hide_spacing_prob": 0.2,
}
FINE_TUNING = SETTINGS | {
    "epochs": 3,
    "learning_rate": 1.5e-3,
    "n_frequent_words": 0,
    "old_weights_share": 0.5,
}
KINDS = {
    "person": "PERSON",
    "organisation": "ORG",
    "place": "GPE",
    "date": "DATE",
    "money": "MONEY",
}
# The beginnings of Few-NERD's types, for the labels that the teacher seldom meets
FEW_NERD_LABELS = {
    "building": "FAC",
    "location_road": "FAC",
    "location_bodiesofwater": "LOC",
    "location_island": "LOC",
    "location_mountain": "LOC",
    "event": "EVENT",
    "art": "WORK_OF_ART",
    "product": "PRODUCT",
    "other_law": "LAW",
    "other_language": "LANGUAGE",
}
CARD = """
## Training data and terms

| Data | Labelled or made by | Terms |
|---|---|---|
| 2.7 million words, model-labelled by spaCy's en_core_web_trf 3.8 | Explosion | MIT |
| Of those: Wikinews | Wikinews' authors | CC BY 2.5 |
| Wikipedia | Wikipedia's authors | CC BY-SA |
| Government prose | The Open American National Corpus; court cases of Pilán et al. (2022) | any use; MIT |
| Contracts | CUAD, Hendrycks et al. (2021) | CC BY 4.0 |
| Chat | Schema-Guided Dialogue, Rastogi et al. (2020) | CC BY-SA 4.0 |
| Interviews and hearings | GUM, Zeldes (2017) and Georgetown's students | CC BY or CC BY-SA |
| Broad Twitter Corpus, sections a, b, e and g | Derczynski, Bontcheva and Roberts (2016) | CC BY 4.0 |
| WNUT-17, the training and dev splits | Derczynski et al. (2017) | CC BY 4.0 |
| Names from Few-NERD, put into the labelled text | Ding et al. (2021) | CC BY-SA 4.0 |
| The word vectors of spaCy's en_core_web_lg 3.5, quantised | Explosion | CC0 |

No research-only or non-commercial text was trained on or given to the teacher. The teacher itself
is RoBERTa, fine-tuned by Explosion on OntoNotes 5 under a commercial licence and released under
MIT. A held-out part of the model-labelled text chose the epoch and the temperature, so the dev
scores above measure agreement with the teacher. OntoNotes' dev split was measured on while the
recipe was designed.

## Limits

It follows OntoNotes: a span often includes a leading "the" or a final "'s", and an amount of money
often leaves out its sign. WORK_OF_ART, PRODUCT, EVENT, FAC and LAW are its weakest labels. It
misses some names, more in lower case. `scripts/build_english_full.py` rebuilds it.
"""  # noqa: E501


def rare_names(corpora: Path) -> dict[str, list[str]]:
    held_out, names = HeldOut(corpora, ENGLISH_HELD_OUT), dict[str, set[str]]()
    for path in sorted((corpora / "few-nerd").glob("*.txt.gz")):
        for document in filter(held_out.allows, laminer.read(path, documents="paragraph")):
            for entity in document.entities:
                label = next(
                    (v for k, v in FEW_NERD_LABELS.items() if entity.label.startswith(k)), ""
                )
                if label and re.fullmatch(r"(?!The )[A-Z][\w ]{2,45}", entity.text):
                    names.setdefault(label, set()).add(entity.text)
    return {label: sorted(own) for label, own in names.items()}


def training_text(corpora: Path, passages: list[Document], student: Path) -> list[Document]:
    """`student` adds the labels that the gold of social media lacks."""
    names = rare_names(corpora)
    with_rare = (p for p in passages if any(entity.label in names for entity in p.entities))
    tokenized = len(passages) // 4
    return [
        *as_treebank(by_article(passages[:tokenized])),
        *by_article(passages[tokenized:]),
        *with_other_names(first_words(with_rare, 150_000), names),
        *Layouts(passages, KINDS).documents(2400),
        *posts(corpora, student),
    ]


def split_off_dev(passages: list[Document]) -> tuple[list[Document], list[Document]]:
    passages = list(map(with_whole_amounts, passages))
    return passages[1000:], passages[:1000]


def train(corpora: Path, passages: list[Document], student: Path, output: Path) -> None:
    passages, dev = split_off_dev(passages)
    training = training_text(corpora, passages, student)
    laminer.train(training, dev=dev, output=output, settings=SETTINGS, resume=True)


def fine_tune(corpora: Path, passages: list[Document], start: Path, output: Path) -> None:
    """The second stage, on new text and with long lists"""
    passages, dev = split_off_dev(passages)
    lists = Layouts(passages, KINDS).mixed_lists(900)
    training = [*training_text(corpora, passages, start), *lists]
    laminer.train(
        training, dev=dev, output=output, start_from=start, settings=FINE_TUNING, resume=True
    )


def main() -> None:
    args = command.arguments(__doc__).parse_args()
    start, model = (args.work / NAME / name for name in ("first-stage", "model"))
    if not start.exists():
        passages = labelled(args.corpora, args.work, args.teacher)
        train(args.corpora, passages, first_student(passages, args.work), start)
    if not model.exists():
        passages = drawn_at_random(args.corpora, args.teacher, anew=True)
        fine_tune(args.corpora, passages, start, model)
    test = laminer.read(args.corpora / "ontonotes5/test.txt.gz")
    publish(
        model,
        NAME,
        description="Names, dates, amounts and numbers in English, under spaCy's 18 labels.",
        languages=["en"],
        terms="Open, commercial use included; credit the sources on its card.",
        measure=lambda tagger: {
            "OntoNotes 5 test": laminer.evaluate(test, tagger.tag_many(test)).f1
        },
        card=CARD,
        sample=laminer.read(args.corpora / "ontonotes5/dev.txt.gz"),
    )


if __name__ == "__main__":
    main()
