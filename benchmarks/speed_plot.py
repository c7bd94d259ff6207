"""Draw F1 against speed for the README, from the stored results.

python benchmarks/speed_plot.py
"""

import json

from measuring import RESULTS
from plots import figure

PUBLISHED_BERT_F1 = 91.3  # on its model card


def stored(name: str) -> dict:
    return json.loads((RESULTS / f"{name}.json").read_text())


def main() -> None:
    speeds = stored("speed_transformers")["systems"] | stored("speed")["systems"]
    points = {
        "english": ("Laminer, bundled", stored("robustness/english")["conll_test"]),
        "fast": ("Laminer, fast", stored("training/fast-seed-0")["test_f1"]),
        "accurate": ("Laminer, accurate", stored("robustness/accurate-int8")["conll_test"]),
        "spacy-trained": ("spaCy", stored("spacy")["test_f1"]),
        "bert": ("bert-base-NER", PUBLISHED_BERT_F1),
    }
    with figure("speed", (6.4, 3.4)) as axes:
        for key, (name, f1) in points.items():
            place = speeds[key]["words_per_second"], f1
            axes.scatter(*place, s=50, color="#1f66c1" if name.startswith("Laminer") else "#777")
            above = -16 if key == "fast" else 8
            axes.annotate(name, place, (0, above), textcoords="offset points", ha="center")
        axes.set(xscale="log", xlim=(50, 1_000_000), ylim=(84, 95))
        axes.set(xlabel="Words a second on one thread", ylabel="Test F1 on CoNLL-2003")
        axes.xaxis.set_major_formatter("{x:,.0f}")


if __name__ == "__main__":
    main()
