"""The labels of `english-base`, and the open corpora that teach them.

No corpus marks all of these labels, and some mark only a family of them. An entity's label here
is therefore a choice such as "ACTOR|ARTIST|DIRECTOR", and a document's `labels` are those that
its annotators would have marked.
"""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import laminer
from laminer import Document, Entity

PEOPLE = "PERSON|ACTOR|ARTIST|ATHLETE|DIRECTOR|POLITICIAN|SCIENTIST|SOLDIER|DEITY"
GROUPS = "ORGANIZATION|BAND|COMPANY|GOVERNMENT|LEAGUE|MEDIA|PARTY|SCHOOL|TEAM"
BUILDINGS = "BUILDING|AIRPORT|HOSPITAL|HOTEL|RESTAURANT|ROAD|VENUE"
NATURE = "LOCATION|ISLAND|MOUNTAIN|WATER|CELESTIAL_BODY"
PRODUCTS = "PRODUCT|SOFTWARE|VEHICLE|WEAPON"
WORKS = "ARTWORK|BROADCAST|FILM|MUSIC|WRITING"
EVENTS = "EVENT|CONFLICT|ELECTION|SPORTS_EVENT"
COMMON_NOUNS = "ANATOMY|DEGREE|DISEASE|FOOD|GENRE|MOLECULE|ORGANISM|TREATMENT"
VALUES = "ADDRESS|DATE|MONEY|PHONE|QUANTITY|TIME"
_OTHERS = "AWARD|GPE|LANGUAGE|LAW|NATIONALITY"


def choices(*labels: str) -> frozenset[str]:
    return frozenset("|".join(labels).split("|"))


LABELS = choices(
    PEOPLE, GROUPS, BUILDINGS, NATURE, PRODUCTS, WORKS, EVENTS, COMMON_NOUNS, VALUES, _OTHERS
)

_FEW_NERD = {
    "art_broadcastprogram": "BROADCAST",
    "art_film": "FILM",
    "art_music": "MUSIC",
    "art_other": "ARTWORK",
    "art_writtenart": "WRITING",
    "building_airport": "AIRPORT",
    "building_hospital": "HOSPITAL",
    "building_hotel": "HOTEL",
    "building_restaurant": "RESTAURANT",
    "building_sportsfacility": "VENUE",
    "building_theater": "VENUE",
    "event_attack/battle/war/militaryconflict": "CONFLICT",
    "event_disaster": "EVENT",
    "event_election": "ELECTION",
    "event_protest": "EVENT",
    "event_sportsevent": "SPORTS_EVENT",
    "location_GPE": "GPE|NATIONALITY",
    "location_bodiesofwater": "WATER",
    "location_island": "ISLAND",
    "location_mountain": "MOUNTAIN",
    "location_other": "LOCATION",
    "location_road/railway/highway/transit": "ROAD",
    "organization_company": "COMPANY",
    "organization_education": "SCHOOL",
    "organization_government/governmentagency": "GOVERNMENT",
    "organization_media/newspaper": "MEDIA",
    "organization_other": "ORGANIZATION",
    "organization_politicalparty": "PARTY",
    "organization_sportsleague": "LEAGUE",
    "organization_sportsteam": "TEAM",
    "other_astronomything": "CELESTIAL_BODY",
    "other_award": "AWARD",
    "other_biologything": "MOLECULE",
    "other_disease": "DISEASE",
    "other_educationaldegree": "DEGREE",
    "other_god": "DEITY",
    "other_language": "LANGUAGE",
    "other_law": "LAW",
    "other_livingthing": "ORGANISM",
    "other_medical": "TREATMENT",
    "person_actor": "ACTOR",
    "person_artist/author": "ARTIST",
    "person_athlete": "ATHLETE",
    "person_director": "DIRECTOR",
    "person_politician": "POLITICIAN",
    "person_soldier": "SOLDIER",
    "product_airplane": "VEHICLE",
    "product_car": "VEHICLE",
    "product_food": "FOOD",
    "product_other": "PRODUCT",
    "product_ship": "VEHICLE",
    "product_software": "SOFTWARE",
    "product_weapon": "WEAPON",
}
_PARTLY_IN_FEW_NERD = choices("EVENT|NATIONALITY|VEHICLE|VENUE")
_MULTICONER = {
    **dict.fromkeys(["AerospaceManufacturer", "CarManufacturer"], "COMPANY"),
    **dict.fromkeys(["PrivateCorp", "PublicCorp"], "COMPANY"),
    **dict.fromkeys(["Athlete", "SportsManager"], "ATHLETE"),
    **dict.fromkeys(["Disease", "Symptom"], "DISEASE"),
    **dict.fromkeys(["Drink", "Food"], "FOOD"),
    **dict.fromkeys(["Facility", "Station"], f"{BUILDINGS}|SCHOOL"),
    **dict.fromkeys(["MedicalProcedure", "Medication/Vaccine"], "TREATMENT"),
    "AnatomicalStructure": "ANATOMY",
    "ArtWork": "ARTWORK",
    "Artist": "ACTOR|ARTIST|DIRECTOR",
    "Cleric": "PERSON",
    "Clothing": "PRODUCT",
    "HumanSettlement": "GPE",
    "MusicalGRP": "BAND",
    "MusicalWork": "MUSIC",
    "ORG": GROUPS,
    "OtherLOC": f"{NATURE}|{BUILDINGS}",
    "OtherPER": "PERSON|SOLDIER",
    "OtherPROD": PRODUCTS,
    "Politician": "POLITICIAN",
    "Scientist": "SCIENTIST",
    "Software": "SOFTWARE",
    "SportsGRP": "TEAM",
    "Vehicle": "VEHICLE",
    "VisualWork": "BROADCAST|FILM",
    "WrittenWork": "MEDIA|WRITING",
}
_ONTONOTES = {
    "DATE": "DATE",
    "EVENT": EVENTS,
    "FAC": BUILDINGS,
    "GPE": "GPE|ISLAND",
    "LANGUAGE": "LANGUAGE",
    "LAW": "LAW",
    "LOC": NATURE,
    "MONEY": "MONEY",
    "NORP": "NATIONALITY",
    "ORG": f"{GROUPS}|HOSPITAL|HOTEL|RESTAURANT",
    "PERCENT": "QUANTITY",
    "PERSON": PEOPLE,
    "PRODUCT": PRODUCTS,
    "QUANTITY": "QUANTITY",
    "TIME": "TIME",
    "WORK_OF_ART": f"{WORKS}|AWARD",
}
_GUM = {"person": PEOPLE, "organization": GROUPS, "place": f"GPE|{NATURE}|{BUILDINGS}"}
# The first pattern that is found in the name of a slot gives its label.
_SGD = {
    "date": "DATE",
    "wait_time|duration|rating|precipitation|temperature|humidity|wind": "QUANTITY",
    "time": "TIME",
    "phone": "PHONE",
    "address": "ADDRESS",
    "fare|price|rent$|balance|amount": "MONEY",
    "cuisine": "FOOD",
    "genre|category": "GENRE",
    "restaurant_name": "RESTAURANT",
    "hotel_name": "HOTEL",
    "theater_name|venue": "VENUE",
    "movie_name|title": "FILM",
    "song_name|album": "MUSIC",
    "artist": "ARTIST|BAND",
    "directed_by": "DIRECTOR",
    "dentist|doctor|recipient": "PERSON",
    "car_name": "VEHICLE",
    "airport": "AIRPORT",
    "city|area|where_to|origin$|(from|to)_location": "GPE",
    "property_name|attraction|station": f"{BUILDINGS}|{NATURE}",
}
_ARTICLE_OR_POSSESSIVE = re.compile(r"(?:the )?(.+?)(?: ?['’]s)?", re.DOTALL)
_SMALL_WORDS = frozenset("a an and at by de for from in la of on or the to van von with".split())  # noqa: SIM905


def _renamed(document: Document, names: Mapping[str, str], marked: Iterable[str]) -> Document:
    entities = [
        Entity(e.start, e.end, names[e.label]) for e in document.entities if e.label in names
    ]
    return dataclasses.replace(document, entities=tuple(entities), labels=frozenset(marked))


def few_nerd(corpora: Path) -> Iterator[Document]:
    for name in ("dev", "test", "big_test"):
        documents = laminer.read(corpora / f"few-nerd/{name}.txt.gz", documents="paragraph")
        marked = choices(*{_FEW_NERD[e.label] for d in documents for e in d.entities})
        yield from (_renamed(d, _FEW_NERD, marked - _PARTLY_IN_FEW_NERD) for d in documents)


def multiconer(corpora: Path, cased: Iterable[Document]) -> Iterator[Document]:
    """The corpus is in lower case. Names get capitals, and other words their usual spelling."""
    counts = Counter(word for document in cased for word in document.text.split()[1:])
    usual = {word.lower(): word for word, _ in reversed(counts.most_common())}
    marked = choices("ANATOMY|BAND|DISEASE|FOOD|SCIENTIST")  # of the others, only linked ones
    for name in ("en-train90.conll.gz", "en-train10.conll", "en_dev.conll"):
        for read in laminer.read(corpora / "multiconer2" / name, documents="paragraph"):
            document = _renamed(read, _MULTICONER, marked)
            yield dataclasses.replace(
                document,
                text=_with_capitals(document, usual),
                entities=tuple(Entity(e.start, e.end, e.label) for e in document.entities),
            )


def _with_capitals(document: Document, usual: Mapping[str, str]) -> str:
    common = choices(COMMON_NOUNS, PRODUCTS)
    names = [e for e in document.entities if common.isdisjoint(choices(e.label))]

    def spelled(match: re.Match[str]) -> str:
        word, start = usual.get(match[0], match[0]), match.start()
        opens = start == 0 or any(e.start == start for e in names)
        inside = word not in _SMALL_WORDS and any(e.start < start < e.end for e in names)
        word = word[0].upper() + word[1:] if opens or inside else word
        return word if len(word) == len(match[0]) else match[0]

    return re.sub(r"\S+", spelled, document.text)


def gum(corpora: Path) -> Iterator[Document]:
    """Only the mentions that are a plain name."""
    for genre in ("academic", "bio", "news", "voyage"):
        for document in laminer.read(corpora / f"gum/{genre}.conllu.gz"):
            names, end = [], 0
            for e in document.entities:
                opens_sentence = document.text[e.start - 1 : e.start] in ("", "\n")
                is_name = all(w.istitle() and w.isalpha() and len(w) > 2 for w in e.text.split())
                if is_name and not opens_sentence and e.start >= end:
                    names.append(e)
                    end = e.end
            yield _renamed(dataclasses.replace(document, entities=tuple(names)), _GUM, ())


def sgd(corpora: Path, n_dialogues: int) -> Iterator[Document]:
    dialogues = laminer.read(corpora / "sgd/train.jsonl.gz")
    slots = {e.label for d in dialogues for e in d.entities}
    names = {
        slot: label
        for pattern, label in reversed(_SGD.items())
        for slot in slots
        if re.search(pattern, slot.partition(".")[2])
    }
    for dialogue in dialogues[:: len(dialogues) // n_dialogues]:
        yield _renamed(dialogue, names, choices("ADDRESS|PHONE"))


def from_ontonotes(document: Document) -> Document:
    """Without the "the" and "'s" that only OntoNotes takes into a name."""
    entities = []
    for e in document.entities:
        match = _ARTICLE_OR_POSSESSIVE.fullmatch(e.text)
        assert match
        entities.append(Entity(e.start + match.start(1), e.start + match.end(1), e.label))
    unmarked = choices(COMMON_NOUNS, "ADDRESS|AWARD|ELECTION|PHONE|SPORTS_EVENT")
    trimmed = dataclasses.replace(document, entities=tuple(entities))
    return _renamed(trimmed, _ONTONOTES, LABELS - unmarked)
