"""The Anonymizer beside Presidio: what each hides, and how fast on one thread.

python -m accuracy.anonymizing CORPORA --spacy-model FOLDER [--store]

It needs presidio-analyzer, and en_core_web_lg in FOLDER. Nothing is downloaded.
"""

import argparse
import json
import logging
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from measuring import store

import laminer
from accuracy import hiding

THRESHOLDS = (0.05, 0.2, 0.5, 0.9)


def presidio(spacy_model: Path):
    """With its default settings, except that it also reports organisations."""
    import tldextract

    # Its e-mail recognizer would download the list of domain suffixes.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    import spacy
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import (
        NerModelConfiguration,
        NlpEngineProvider,
        SpacyNlpEngine,
    )

    logging.getLogger("presidio-analyzer").setLevel(logging.ERROR)
    settings = NlpEngineProvider().nlp_configuration["ner_model_configuration"]
    ignored = set(settings["labels_to_ignore"]) - {"ORG", "ORGANIZATION"}
    configuration = NerModelConfiguration.from_dict(settings | {"labels_to_ignore": ignored})
    engine = SpacyNlpEngine(ner_model_configuration=configuration)
    engine.nlp = {"en": spacy.load(spacy_model)}
    return AnalyzerEngine(nlp_engine=engine, supported_languages=["en"])


def timed(work: Callable[[], object], texts: list[str]) -> tuple[int, object]:
    """Words a second of processor time, and the result."""
    started = time.process_time()
    result = work()
    return round(sum(len(text.split()) for text in texts) / (time.process_time() - started)), result


def measure(gold: list[laminer.Document], model: str, analyzer, warm_up: list[str]) -> dict:
    """Each system has read other text before, but not the timed text."""
    texts = [document.text for document in gold]

    def speed(work: Callable[[laminer.Anonymizer], object]) -> int:
        rates = []
        for _ in range(3):
            tagger = laminer.load(model, threads=1)
            laminer.Anonymizer(tagger).anonymize_many(warm_up)
            anonymizer = laminer.Anonymizer(tagger)
            rates.append(timed(lambda: work(anonymizer), texts)[0])  # noqa: B023
        return sorted(rates)[1]

    tagger = laminer.load(model, threads=1)
    result = {
        "laminer": hiding.anonymizer_scores(tagger, gold)
        | {
            "words_per_second": speed(lambda anonymizer: anonymizer.anonymize_many(texts)),
            "words_per_second_one_by_one": speed(lambda a: list(map(a.anonymize, texts))),
        },
        "by_min_score": {
            p: hiding.anonymizer_scores(tagger, gold, min_score=p) for p in THRESHOLDS
        },
    }
    for row in result["by_min_score"].values():
        del row["recall_by_label"]
    if analyzer:
        for text in warm_up:
            analyzer.analyze(text, "en")
        rate, found = timed(lambda: [analyzer.analyze(text, "en") for text in texts], texts)
        spans = ([(r.start, r.end) for r in results] for results in found)
        result["presidio"] = hiding.scores(gold, spans) | {"words_per_second": rate}
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--spacy-model", type=Path, help="Without it, Presidio is not run.")
    parser.add_argument("--model", default="personal-data")
    parser.add_argument("--store", action="store_true")
    given = parser.parse_args()
    analyzer = given.spacy_model and presidio(given.spacy_model)
    tickets = Path(__file__).parents[2] / "examples/tickets.csv"
    warm_up = [*tickets.read_text("utf-8").splitlines(), hiding.tab(given.corpora, "train")[0].text]
    sets = {
        "presidio-synth": hiding.presidio_synth(given.corpora),
        "tab-dev": hiding.tab(given.corpora, "dev"),
    }
    result = {name: measure(gold, given.model, analyzer, warm_up) for name, gold in sets.items()}
    if given.store:
        store("anonymizing", {"presidio": version("presidio-analyzer")} | result)
    else:
        print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
