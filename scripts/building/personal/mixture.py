"""How much of each kind of text the model is trained on, and what is held out."""

from collections import Counter
from pathlib import Path

from building.open_text import first_words
from building.personal import real_text
from building.personal.messages import Messages
from building.personal.values import Values
from laminer import Document

DEV_CASES = 14  # the last of TAB's training cases
_DEV_PASSAGES = 300


def training_and_dev(
    corpora: Path, labelled: list[Document]
) -> tuple[list[Document], list[Document]]:
    """`labelled` is open text with OntoNotes' labels."""
    prose, cases = real_text.from_teacher(labelled), real_text.court_cases(corpora)
    counts = Counter((e.label, e.text) for d in prose for e in d.entities if "\n" not in e.text)
    names = {
        label: [name for (own, name), n in counts.items() if own == label and n >= least]
        for label, least in {"PERSON": 1, "LOCATION": 1, "ORG": 1, "GROUP": 2}.items()
    }
    values = Values(seed=1, per_locale=400, names=names)
    shuffle = values.random.shuffle
    turns = list({turn.text: turn for turn in real_text.dialogues(corpora)}.values())
    shuffle(prose)
    shuffle(turns)

    messages = Messages(values, is_dev=False)
    training = [messages.make() for _ in range(50_000)]
    passages = first_words(prose[_DEV_PASSAGES:], 700_000)
    training += [real_text.planted(d, values, values.random.choice([0, 0.7])) for d in passages]
    for has_entities, words in ((True, 100_000), (False, 50_000)):
        chosen = (turn for turn in turns if bool(turn.entities) == has_entities)
        training += [real_text.planted(d, values, 0.7) for d in first_words(chosen, words)]
    for share in (0, 0.5, 0.5, 0.8, 0.8):  # a firm in place of a court would teach nothing
        training += [real_text.planted(case, values, share, "ORG") for case in cases[:-DEV_CASES]]
    training += real_text.posts(corpora)

    unseen = Messages(Values(seed=2, per_locale=20, names=names), is_dev=True)
    dev = [*(unseen.make() for _ in range(800)), *prose[:_DEV_PASSAGES], *cases[-DEV_CASES:]]
    held_out = {document.text for document in dev}
    return [document for document in training if document.text not in held_out], dev
