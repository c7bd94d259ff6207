"""Train the peer: spaCy's efficiency NER with static vectors, on CoNLL-2003 English.

python benchmarks/train_spacy.py CORPORA SPACY_VECTORS WORK_FOLDER
"""

import argparse
import json
import re
import time
from pathlib import Path

import spacy
from spacy.cli.evaluate import evaluate
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training.converters import conll_ner_to_docs


def convert(source: Path, target: Path) -> str:
    # spaCy's converter knows only this spelling of the document mark.
    columns = re.sub(r"(?m)^-DOCSTART-.*$", "-DOCSTART- -X- O O", source.read_text("utf-8"))
    DocBin(docs=conll_ner_to_docs(columns, n_sents=0, no_print=True)).to_disk(target)
    return str(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "vectors", "work"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    training, dev, test = (
        convert(args.corpora / "conll2003-en" / f"eng.{split}", args.work / f"{split}.spacy")
        for split in ("train", "testa", "testb")
    )
    config = init_config(lang="en", pipeline=["ner"], optimize="efficiency")
    config["components"]["tok2vec"]["model"]["embed"]["include_static_vectors"] = True
    config.to_disk(args.work / "config.cfg")
    paths = {"paths.train": training, "paths.dev": dev, "paths.vectors": str(args.vectors)}
    started = time.process_time()
    train(args.work / "config.cfg", args.work, overrides=paths)
    result = {"spacy": spacy.__version__, "cpu_minutes": (time.process_time() - started) / 60}
    for name, path in (("dev_f1", dev), ("test_f1", test)):
        result[name] = evaluate(str(args.work / "model-best"), Path(path))["ents_f"]
    (args.work / "result.json").write_text(json.dumps(result, indent=2) + "\n")


if __name__ == "__main__":
    main()
