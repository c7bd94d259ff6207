"""Rebuild the bundled model `personal-data`.

    python scripts/build_personal_data.py CORPORA [--teacher FOLDER] [--work FOLDER]

CORPORA is laid out as docs/benchmarks.md describes. The open text is labelled as for english-full.
An interrupted build goes on when it is started again.
"""

import sys
from pathlib import Path

from building import command
from building.english_labels import drawn_at_random, first_student
from building.personal.mixture import training_and_dev
from building.personal.recall import favouring_recall
from building.publishing import publish

import laminer
from laminer.store.folder import ModelFolder
from laminer.store.saving import write_folder

sys.path.append(str(Path(__file__).parent.parent / "benchmarks"))
from accuracy import hiding

NAME = "personal-data"
SETTINGS = {
    "epochs": 4,
    "keep_old_labels": "none",
    "max_nesting": 1,
    "batch_tokens": 2500,
    "n_frequent_words": 3000,
    "learning_rate": 4e-3,
    "word_dropout": 0.15,
    "sentence_dropout": 0.15,
    "document_dropout": 0.1,
    "blank_vector_prob": 0.08,
    "swap_names_prob": 0.15,
    "lower_case_prob": 0.04,
    "hide_spacing_prob": 0.02,
}
# Chosen on the dev set. Beyond it, precision falls much faster than recall rises.
OUTSIDE_COST = 1.0
CARD = """
## What it is

A network for personal data, and validated patterns that add the labels API_KEY, CARD, EMAIL, IBAN,
IP_ADDRESS, NATIONAL_ID and URL. Its test scores are the harmonic mean of the recall and precision
of what `laminer anonymize` hides, ignoring labels; the manual's guide to anonymising defines both.
The dev scores are those of the network alone, before it was made to favour recall.

## Training data and terms

| Data | Labelled or made by | Terms |
|---|---|---|
| 50,000 sentences, tickets, chats, forms and logs | Model-labelled: a language model wrote their templates, and Faker their values | MIT |
| 700,000 words of Wikinews, Wikipedia, government prose, CUAD's contracts and GUM's speech, half with other values planted | Model-labelled by spaCy's en_core_web_trf 3.8 | CC BY, CC BY-SA or any use |
| 78 court cases of the Text Anonymization Benchmark's training split | Pilán et al. (2022) | MIT |
| Turns of Schema-Guided Dialogue | Rastogi et al. (2020) | CC BY-SA 4.0 |
| Broad Twitter Corpus, sections a, b, e and g | Derczynski, Bontcheva and Roberts (2016) | CC BY 4.0 |
| WNUT-17, the training and dev splits | Derczynski et al. (2017) | CC BY 4.0 |
| The word vectors of spaCy's en_core_web_lg 3.5, quantised | Explosion | CC0 |

It was fine-tuned from the first student that the build of english-full trains. No text or template
of Presidio's test set was trained on or read, though that set's values also come from Faker.

## Limits

It is for English, misses some items, and is no guarantee of anonymity. It has no label for health,
events or descriptions that identify a person. It often takes products and abbreviations for
organisations. `scripts/build_personal_data.py` rebuilds it.
"""  # noqa: E501


def hiding_f1(tagger: laminer.Tagger, gold: list[laminer.Document]) -> float:
    scores = hiding.anonymizer_scores(tagger, gold)
    return 2 / (100 / scores["recall"] + 100 / scores["precision"])


def main() -> None:
    args = command.arguments(__doc__).parse_args()
    network, model = args.work / NAME / "network", args.work / NAME / "model"
    if not network.exists():
        passages = drawn_at_random(args.corpora, args.teacher)
        training, dev = training_and_dev(args.corpora, passages)
        start = first_student(passages, args.work)
        laminer.train(
            training, dev=dev, output=network, start_from=start, settings=SETTINGS, resume=True
        )
    write_folder(favouring_recall(ModelFolder.open(network), OUTSIDE_COST).contents(), model)
    publish(
        model,
        NAME,
        description="Personal data in English, for laminer anonymize.",
        languages=["en"],
        terms="Open, commercial use included; credit the sources on its card.",
        measure=lambda tagger: {
            "presidio-synth": hiding_f1(tagger, hiding.presidio_synth(args.corpora)),
            "TAB dev": hiding_f1(tagger, hiding.tab(args.corpora, "dev")),
        },
        card=CARD,
        sample=hiding.tab(args.corpora, "train"),
    )


if __name__ == "__main__":
    main()
