"""Rebuild the bundled model `english`.

    python scripts/build_english.py CORPORA TEACHER STUDENT [--device D]

CORPORA is laid out as docs/benchmarks.md describes. TEACHER is the preset `accurate`, trained on
CoNLL-2003, and STUDENT is its student from benchmarks/distillation.py, which this goes on from and
whose word vectors it keeps. An interrupted build goes on when it is started again.
"""

import argparse
import json
import logging
import shutil
import sys
from pathlib import Path

import laminer
from laminer.settings import parse_assignments
from laminer.tagging.folder import BUNDLED, CARD, DEFAULT_MODEL, MANIFEST

sys.path.append(str(Path(__file__).parent.parent / "benchmarks"))
from news import teaching_texts

SETTINGS = {
    "epochs": 6,
    "taught_tokens": 400_000,
    "learning_rate": 2e-3,
    "lower_case_prob": 0.08,
    "capitals_prob": 0.06,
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
| The word vectors of spaCy's en_core_web_lg 3.8, quantised | Explosion | CC0 |

CoNLL's dev split chose the epoch and the temperature, and gave the scores above. No test split was
trained on. Laminer's MIT licence covers its code, not these data: as the news text is for research
use, check its terms before commercial use of this model, or of one trained `--from` it. Any other
model that you train takes only the CC0 vectors from this folder.

## Limits

It knows English news from 1987 to 2005, Wikipedia and social media. PER is a person, ORG an
organisation, LOC a place, and MISC another name, such as a nationality or an event. It finds no
dates or amounts, and it misses some names, more in lower case: do not rely on it alone to remove
personal data. As in the Twitter corpus, the `@` of a handle may come as an entity of its own.
Laminer's docs/benchmarks.md has its test scores. `scripts/build_english.py` rebuilds it.
"""  # noqa: E501


def social_media(corpora: Path) -> list[laminer.Document]:
    """One document per post. Neither corpus marks MISC as CoNLL does, so that is left open."""
    options = {"documents": "paragraph", "annotates": ["PER", "ORG", "LOC"]}
    # The Broad Twitter Corpus: section f is its test set and h its dev set.
    posts = [d for s in "abeg" for d in laminer.read(corpora / f"btc/{s}.conll", **options)]
    options["rename"] = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
    options["drop"] = ["product", "creative-work"]
    for name in ("wnut17train", "emerging.dev"):
        posts += laminer.read(corpora / f"wnut17/{name}.conll", **options)
    return posts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("teacher", type=Path)
    parser.add_argument("student", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work/english"))
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s")

    conll = args.corpora / "conll2003-en"
    held_out = [conll / "eng.testa", conll / "eng.testb"]
    held_out += [args.corpora / "btc" / f"{section}.conll" for section in "fh"]
    held_out += [args.corpora / "uner-en-pud" / "en_pud-ud-test.iob2"]
    reserved = {d.text for path in held_out for d in laminer.read(path, documents="paragraph")}
    extra = laminer.read(args.corpora / "wikigold/wikigold.conll.txt") + social_media(args.corpora)
    # Retweets put some texts of the held-out sections into the others.
    extra = [document for document in extra if reserved.isdisjoint(document.text.split("\n"))]
    laminer.distill(
        args.teacher,
        teaching_texts(args.corpora),
        train=[conll / "eng.train", *extra],
        dev=conll / "eng.testa",
        output=args.work,
        start_from=args.student,
        settings=SETTINGS | parse_assignments(args.set),
        device=args.device,
        resume=True,
        overwrite=True,
    )
    # The posts are tokenized too unevenly to learn a rule from.
    manifest = json.loads((args.work / MANIFEST).read_text("utf-8"))
    student = json.loads((args.student / MANIFEST).read_text("utf-8"))
    manifest["token_rule"] = student["token_rule"]
    (args.work / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")
    card = (args.work / CARD).read_text("utf-8")
    card = card.replace("# A Laminer model", "# english: Laminer's bundled model")
    card = card.replace("`laminer tag --model FOLDER` or `laminer.load(FOLDER)`", "`laminer tag`")
    (args.work / CARD).write_text(card + SOURCES, "utf-8")
    shutil.copytree(args.work, BUNDLED / DEFAULT_MODEL, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
