"""Training on annotations as they come, and the speed of reading them. Each case stores its result.

python -m accuracy.annotations CASE DATA [--device cuda] [--seed N] [--epochs N] [--limit N]

DATA holds corpora/ and formats/. With --limit (documents a file), nothing is stored.
"""

import argparse
import json
import logging
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from measuring import percent, store

import laminer
from laminer import Document, Entity

Arguments = argparse.Namespace
Result = dict[str, Any]

LABEL_STUDIO = "formats/label-studio/project-1-at-2025-01-24-22-16-54047e52.json"
# Model-labelled. No street is in the export; the second half asks for things that it never names.
NEW_REQUESTS = [
    ("need {} at {}", "food", "742 Alder St"),
    ("{} near {}", "shelter", "58 Kingsway Ave"),
    ("looking for a {} by {}", "toilet", "1900 Commercial Dr"),
    ("{} {}", "WIFI", "310 Cordova street"),
    ("any {} around {} please", "water", "27 Fraser Rd"),
    ("where can I get {} close to {}", "breakfast", "4410 Oak St"),
    ("I need a {} tonight, I am at {}", "bed", "865 Hornby st"),
    ("{1} need a {0}", "restroom", "12-903 Victoria Dr"),
    ("at {1}, is there {0}?", "internet", "2205 19th Ave E"),
    ("{1} {0}", "food", "76 maple crescent"),
    ("need {} at {}", "blankets", "903 Cambie St"),
    ("{} near {}", "laundry", "45 Nanaimo Ave"),
    ("need a {} {}", "shower", "1520 Davie st"),
    ("{1} {0}", "CLOTHES", "618 Powell Rd"),
    ("looking for {} at {}", "soup", "3301 Dunbar St"),
    ("{1} need a {0}", "doctor", "88 Water Lane"),
    ("{} at {}", "medicine", "5120 41st Ave W"),
    ("need {} {}", "socks", "207 carrall street"),
    ("can I get {} near {}", "coffee", "9 Seymour Blvd"),
    ("{1} {0}", "groceries", "1477 Renfrew Dr."),
]
READ_FILES = [
    "corpora/conll2003-en/eng.train",
    "corpora/jnlpba/train.tsv",
    "corpora/ncbi-disease/conll-mtl/train.tsv",
    "corpora/ncbi-disease/pubtator/NCBItrainset_corpus.txt",
    "corpora/scierc/train.json",
    "corpora/germeval2014/NER-de-test.tsv",
    "formats/conllu/no_nynorsk-ud-test.conllu",
    "formats/kaggle-csv/ner_dataset.csv",
]
# In a process of its own, so that the peak is that of one reading (Linux).
READ_ONCE = """
import sys, time, laminer
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
before, started = peak(), time.process_time()
documents = laminer.read(sys.argv[1])
print(time.process_time() - started, peak() - before)
"""


def read(args: Arguments, name: str, **options: Any) -> list[Document]:
    return laminer.read(args.data / "corpora" / name, **options)[: args.limit]


def train(args: Arguments, data: Any, dev: Any = None, **options: Any) -> laminer.Tagger:
    options |= {"device": args.device, "seed": args.seed, "epochs": args.epochs}
    return laminer.train(data, dev=dev, output=args.keep, resume=bool(args.keep), **options)


def scores(gold: list[Document], tagged: list[Document]) -> Result:
    report = laminer.evaluate(gold, tagged)
    return {
        "f1": percent(report.f1),
        "precision": percent(report.precision),
        "recall": percent(report.recall),
        "gold": report.gold,
        "f1_by_label": {label: percent(score.f1) for label, score in report.by_label.items()},
    }


def scored(tagger: laminer.Tagger, gold: list[Document]) -> Result:
    return scores(gold, list(tagger.tag_many(gold)))


def ncbi(args: Arguments, pubtator: bool) -> Result:
    """Each is scored on the test file of its own form: the same 960 entities."""
    names = [f"conll-mtl/{part}.tsv" for part in ("train", "devel", "test")]
    if pubtator:
        names = [f"pubtator/NCBI{part}set_corpus.txt" for part in ("train", "develop", "test")]
    training, dev, test = (read(args, f"ncbi-disease/{n}", rename={"*": "Disease"}) for n in names)
    return scored(train(args, training, dev), test)


def germeval(args: Arguments) -> Result:
    """Trained on the test file and scored on dev, as the training file is not at hand."""

    def inner(document: Document) -> Document:
        kept, reach = [], 0
        for entity in document.entities:
            if entity.end <= reach:
                kept.append(entity)
            reach = max(reach, entity.end)
        return Document(document.text, tuple(kept))

    tagger = train(args, read(args, "germeval2014/NER-de-test.tsv"), vectors=args.vectors)
    gold = read(args, "germeval2014/NER-de-dev.tsv")
    tagged = list(tagger.tag_many(gold))
    return {
        "vectors": Path(args.vectors or "english").name,
        "all": scores(gold, tagged),
        "inner": scores(list(map(inner, gold)), list(map(inner, tagged))),
    }


def conll(args: Arguments, btc: bool, annotates: list[str] | None = None) -> Result:
    training, dev, test = (read(args, f"conll2003-en/eng.{s}") for s in ("train", "testa", "testb"))
    for section in "abegh" if btc else ():
        training += read(args, f"btc/{section}.conll", annotates=annotates)
    tagger = train(args, training, dev)
    tweets = read(args, "btc/f.conll", annotates=["PER", "LOC", "ORG"])
    sets = {"conll_dev": dev, "conll_test": test, "btc_f": tweets}
    return {name: scored(tagger, gold) for name, gold in sets.items()}


def label_studio(args: Arguments) -> Result:
    gold = []
    for template, resource, address in NEW_REQUESTS:
        text = template.format(resource, address)
        found = (
            (text.index(name), name, label)
            for name, label in ((resource, "RESOURCE"), (address, "ADDRESS"))
        )
        gold.append(
            Document(text, tuple(Entity(a, a + len(name), label) for a, name, label in found))
        )
    tagged = list(train(args, args.data / LABEL_STUDIO).tag_many(gold))
    return {
        "all": scores(gold, tagged),
        "known_resources": scores(gold[:10], tagged[:10]),
        "new_resources": scores(gold[10:], tagged[10:]),
        "found": {d.text: ", ".join(f"{e.text} ({e.label})" for e in d.entities) for d in tagged},
    }


def reading(args: Arguments) -> Result:
    """Processor time, the best of several runs. In raw text, a token is what spaces separate."""
    logging.disable()
    speeds = {}
    for name in READ_FILES:
        timings = []
        for _ in range(7):
            started = time.process_time()
            documents = laminer.read(args.data / name)
            timings.append(time.process_time() - started)
            tokens = sum(sum(map(len, d.sentences or [d.text.split()])) for d in documents)
            del documents
        speeds[name] = int(round(tokens / min(timings), -3))
    scale = {}
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            path = Path(folder, "repeated.conll")
            path.write_bytes((args.data / READ_FILES[0]).read_bytes() * times)
            command = [sys.executable, "-c", READ_ONCE, str(path)]
            runs = [subprocess.run(command, capture_output=True, check=True) for _ in range(3)]
            seconds, megabytes = min(tuple(map(float, run.stdout.split())) for run in runs)
            scale[times] = {"seconds": round(seconds, 2), "added_mb": round(megabytes)}
    return {"tokens_per_second": speeds, "conll_repeated": scale}


CASES = {
    "ncbi-pubtator": partial(ncbi, pubtator=True),
    "ncbi-tokens": partial(ncbi, pubtator=False),
    "germeval": germeval,
    "conll-alone": partial(conll, btc=False),
    "conll-btc": partial(conll, btc=True, annotates=["PER", "LOC", "ORG"]),
    "conll-btc-undeclared": partial(conll, btc=True),
    "label-studio": label_studio,
    "reading": reading,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--vectors", help="German ones, for germeval")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--keep", type=Path, help="a folder for the model; the run then resumes")
    parser.add_argument("--limit", type=int)
    args = parser.parse_args()
    result = CASES[args.case](args)
    if args.limit:
        print(json.dumps(result, indent=2))
    elif args.case == "reading":
        store("annotations/reading", result)
    else:
        schedule = f"-{args.epochs}-epochs" if args.epochs else ""
        store(f"annotations/{args.case}{schedule}-seed-{args.seed}", result, args.device)


if __name__ == "__main__":
    main()
