"""How often the warning about a text's language comes, and what it costs.

python -m accuracy.language_warning CORPORA
"""

import sys
import sysconfig
import timeit
from collections import Counter, deque
from pathlib import Path

from measuring import percent, store

import laminer
from accuracy.ready_made import name_lists
from laminer.store.folder import ModelFolder
from laminer.tagging.language_check import LanguageCheck
from laminer.text.languages import guess_language

SENTENCES = {
    "en": {
        "conll": "conll2003-en/eng.testb",
        "pud": "uner-en-pud/en_pud-ud-test.iob2",
        "tweets": "btc/f.conll",
        "wnut": "wnut17/wnut17train.conll",
        "crossner": "crossner/literature/test.txt",
        "ncbi": "ncbi-disease/conll-mtl/test.tsv",
    },
    "de": {"conll": "conll2003-de/test.txt", "pud": "uner-de-pud/de_pud-ud-test.iob2.gz"},
    "nl": {"conll": "conll2002-nl/ned.testb"},
    "pt": {"pud": "uner-pt-pud/pt_pud-ud-test.iob2.gz"},
    **{code: {"wikineural": f"wikineural/{code}/val.conllu.gz"} for code in ("es", "fr", "it")},
}


def rates(texts: list[str], language: str) -> dict[str, float]:
    """Of texts that are each given alone, the share that warn, and that name their language."""
    guesses = Counter(guess_language(text[:500]).language for text in texts)
    warned = len(texts) - guesses["en"] - guesses[None]
    result = {"texts": len(texts), "warned": warned, "percent": percent(warned / len(texts))}
    if language != "en":
        result["percent_right_language"] = percent(guesses[language] / len(texts))
    return result


def cost(texts: list[str]) -> float:
    """In percent of the time of a tagger that reads a million words a second."""
    documents, folder = list(map(laminer.Document, texts)), ModelFolder.open("english")
    seconds = timeit.repeat(
        lambda: deque(LanguageCheck(folder).watch(iter(documents)), 0), number=1
    )
    return percent(min(seconds) * 1e6 / sum(len(text.split()) for text in texts))


def main() -> None:
    corpora, result, lines = Path(sys.argv[1]), {}, {}
    for language, files in SENTENCES.items():
        for name, path in files.items():
            documents = laminer.read(corpora / path)
            own = lines[language, name] = [s for d in documents for s in d.text.split("\n")]
            result[f"{language}_{name}_sentences"] = rates(own, language)
            if language != "en":
                fives = [" ".join(own[first : first + 5]) for first in range(0, len(own), 5)]
                result[f"{language}_{name}_five_sentences"] = rates(fives, language)
            if name in ("conll", "wikineural"):
                names = [d.text for d in name_lists(documents, "\n")]
                result[f"{language}_{name}_name_lists"] = rates(_cut(names), "en")
    news = [d.text for d in laminer.read(corpora / "unlabelled/bbc-news.jsonl.gz")]
    library = Path(sysconfig.get_path("stdlib"))
    code = [path.read_text("utf-8") for path in sorted(library.glob("*.py"))]
    result |= {"en_news": rates(_cut(news), "en"), "python": rates(_cut(code), "en")}
    result["cost_percent"] = {"articles": cost(news), "sentences": cost(lines["en", "conll"] * 10)}
    store("language_warning", result)


def _cut(texts: list[str]) -> list[str]:
    return [text[first : first + 500] for text in texts for first in range(0, len(text), 500)]


if __name__ == "__main__":
    main()
