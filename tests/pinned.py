"""The stored models, and the questions whose answers were recorded for each with Laminer 0.2.0."""

from pathlib import Path

from laminer import Document, LaminerError

STORED = Path(__file__).parent / "stored"
RESULTS = STORED / "results"
_PRESETS = """fast fast-nested accurate amff multi-context taglm bilstm-crf bilstm-cnn neural-ner
contextual-strings transformer collabonet"""
MODELS = {
    "format-1": STORED / "format-1",
    "format-2": STORED / "format-2",  # fine-tuned, with two networks and a lexicon
    **{name: STORED / "presets" / name for name in _PRESETS.split()},
}

ARTICLE = (
    "Mara Voss flew to Oslo on Tuesday. Then Karl won, and the Bank of Oslo said that Dr. Ines "
    "Berg's team at Nordvik Shipping Ltd. would move to New\nYork.\n\n"
    "\"We met karl in Lima,\" Voss told Norwegian reporters. ACME LLC's Oslo-based rival didn't "
    "comment on the Winter Games. A Lidocaine-induced rash. Call José or Tim OʼDell in Zürich."
)
TEXTS = [
    ARTICLE,
    "We met Karl in New York. It was new. Oslo won.",
    "The Bank of Oslo won.",
    "",
    Document.from_tokens([["Call", "Mara", "Voss"], ["New", "York", "won", "."]]),
    "so on " * 1100 + "Mara Voss flew to Oslo",  # longer than every window
]
PHRASES = {"Bank of Oslo": "BANK", "Voss": "SURNAME", "lima": "CITY", "York. It": "ODD"}


def observe(tagger):
    """For each way of calling the tagger, each text's [start, end, label, score] lists."""

    def found(texts, **options):
        tagged = tagger.tag_many(texts, **options)
        return [[[e.start, e.end, e.label, e.score] for e in d.entities] for d in tagged]

    try:
        explanation = tagger.explain(TEXTS[1] + " Call Karl.").to_dict()
    except LaminerError:
        explanation = None
    return {
        "labels": list(tagger.labels),
        "best path": found(TEXTS),
        "candidates": found(TEXTS[:5], min_score=0.05),
        "high scores": found(TEXTS[:5], min_score=0.8),
        "phrases": found(TEXTS[:5], phrases=PHRASES),
        "mentions": found(TEXTS[:5], all_mentions=True),
        "all options": found(TEXTS[:5], min_score=0.3, all_mentions=True, phrases=PHRASES),
        "explanation": explanation,
    }
