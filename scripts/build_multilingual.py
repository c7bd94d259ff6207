"""Rebuild the bundled model `multilingual`.

    python scripts/build_multilingual.py CORPORA [--work FOLDER]

A frozen XLM-R learns from open gold in four languages, and labels open text in seven. An
interrupted build goes on when it is started again.
"""

import json
import shutil
from pathlib import Path
from statistics import mean

import regex
import safetensors.numpy
from building import command
from building.english_labels import STUDENT
from building.layouts import Layouts
from building.multilingual_text import (
    ENCODER,
    MULTILINGUAL_HELD_OUT,
    TEXT_FILES,
    gold,
    pools,
    split_off_dev,
)
from building.open_text import ENGLISH_HELD_OUT, HeldOut, first_words, shuffled
from building.pieces import by_article
from building.publishing import publish
from huggingface_hub import hf_hub_download

import laminer
from laminer import Document, Tagger
from laminer.training.recipes.teachers import open_teacher

NAME = "multilingual"
VECTORS = "google-bert/bert-base-multilingual-cased"
TEACHERS_GOLD_WORDS = {"de": 110_000, "fr": 80_000, "pt": 70_000, "en": 40_000}
TAUGHT_WORDS = {
    "de": 100_000,
    "nl": 180_000,
    "es": 160_000,
    "it": 160_000,
    "fr": 90_000,
    "pt": 90_000,
    "en": 140_000,
}
SETTINGS = STUDENT | {
    "epochs": 8,
    "learning_rate": 4e-3,
    "n_frequent_words": 20_000,
    "word_dropout": 0.2,
    "sentence_dropout": 0.2,
    "swap_names_prob": 0.25,
    "lower_case_prob": 0.04,
    "hide_spacing_prob": 0.3,
}
KINDS = {"person": "PER", "organisation": "ORG", "place": "LOC"}
CARD = """
## Training data and terms

| Data | Labelled or made by | Terms |
|---|---|---|
| GermEval 2014, the dev and test splits | Benikova, Biemann and Reznicek (2014) | CC BY 4.0 |
| WiNER-fr | Dupont (2019) | CC BY 4.0 |
| Universal NER, Portuguese Bosque, the training split | Mayhew et al. (2024) | CC BY-SA 4.0 |
| WikiGold | Balasuriya et al. (2009) | CC BY 4.0 |
| 920,000 words of Wikipedia and Wikinews, model-labelled by a frozen XLM-R (MIT) trained on the four above | Wikipedia's and Wikinews' authors | CC BY-SA; CC BY 2.5 |
| Multilingual BERT's input vectors for the Latin script, quantised | Devlin et al. (2019) | Apache 2.0 |

No research-only or non-commercial data was trained on. A held-out part of the gold and of the
model-labelled text chose the epoch and the temperature.

## Limits

Spanish, Italian and Dutch had no gold data, and most of the text is Wikipedia's. WikiNEuRal's
labels are automatic. It has no label for other names, such as events and works. For English alone,
`english` and `english-full` are better. `scripts/build_multilingual.py` rebuilds it.
"""  # noqa: E501


def latin_vectors(folder: Path) -> Path:
    """The pieces of other scripts all get one row, which takes no room in the wheel."""
    if not (folder / "config.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        tokenizer = Path(shutil.copy(hf_hub_download(VECTORS, "tokenizer.json"), folder))
        name = "bert.embeddings.word_embeddings.weight"
        rows = safetensors.numpy.load_file(hf_hub_download(VECTORS, "model.safetensors"))[name]
        pieces = json.loads(tokenizer.read_bytes())["model"]["vocab"]
        foreign = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
        others = [row for piece, row in pieces.items() if foreign.search(piece)]
        rows[others] = 0
        rows[others] = rows.sum(axis=0) / (len(rows) - len(others))
        safetensors.numpy.save_file({name: rows}, folder / "model.safetensors")
        shutil.copy(hf_hub_download(VECTORS, "config.json"), folder)
    return folder


def train(corpora: Path, work: Path) -> None:
    held_out = HeldOut(corpora, (*MULTILINGUAL_HELD_OUT, *ENGLISH_HELD_OUT))
    splits = {
        language: split_off_dev(list(filter(held_out.allows, documents)), 4000)
        for language, documents in gold(corpora).items()
    }
    dev = [document for _, own in splits.values() for document in own]
    if not (work / "teacher").exists():
        laminer.train(
            [d for k, (own, _) in splits.items() for d in first_words(own, TEACHERS_GOLD_WORDS[k])],
            dev=dev,
            output=work / "teacher",
            preset="accurate",
            encoder=ENCODER,
            vectors="none",
            epochs=4,
            settings={"batch_tokens": 1000, "sentence_width": 96},
            resume=True,
        )
    teacher, texts = open_teacher(work / "teacher"), pools(corpora)
    passages: list[Document] = []
    for language, limit in TAUGHT_WORDS.items():
        chosen = first_words(filter(held_out.allows, texts[language]), limit)
        passages += teacher.label(list(chosen), progress=True)
    passages = shuffled(passages)
    dev, passages = dev + passages[:600], passages[600:]
    layouts = Layouts(passages, KINDS, multilingual=True)
    training = [
        *(d for own, _ in splits.values() for d in first_words(own, 140_000)),
        *by_article(passages),
        *layouts.documents(1500),
        *layouts.mixed_lists(300),
    ]
    vectors = latin_vectors(work / "multilingual-bert-latin")
    output = work / "model"
    laminer.train(training, dev=dev, output=output, vectors=vectors, settings=SETTINGS, resume=True)


def scores(tagger: Tagger, corpora: Path) -> dict[str, float]:
    def f1(name: str, **options: object) -> float:
        test = laminer.read(corpora / name, **options)
        return laminer.evaluate(test, tagger.tag_many(test)).f1

    own = {
        f"WikiNEuRal val, {language}": f1(f"wikineural/{language}/val.conllu.gz", drop=["MISC"])
        for language in TEXT_FILES
    }
    english = f1("uner-en-pud/en_pud-ud-test.iob2")
    return {"WikiNEuRal val, mean of six languages": mean(own.values()), **own, "PUD, en": english}


def main() -> None:
    args = command.arguments(__doc__, has_teacher=False).parse_args()
    work = args.work / NAME
    if not (work / "model").exists():
        train(args.corpora, work)
    publish(
        work / "model",
        NAME,
        description="People, organisations and places in seven European languages.",
        languages=sorted(["en", *TEXT_FILES]),
        terms="Open, commercial use included; credit the sources on its card.",
        measure=lambda tagger: scores(tagger, args.corpora),
        card=CARD,
        sample=laminer.read(args.corpora / "conll2002-nl/ned.testa"),
        new_table="multilingual-latin",
    )


if __name__ == "__main__":
    main()
