"""What tools and corpora call the parts of an annotation, in headings, keys and attributes.

A name is compared in its `plain` form. Where several are present, the earliest one here is taken.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

_SEPARATORS = re.compile(r"[\s_:-]+")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """So that `NER Tags`, `nerTags` and `ner_tags` are one name."""
    return _SEPARATORS.sub("", name.strip('" ').lower())


def find(keys: Iterable[str], names: Sequence[str]) -> str | None:
    """The key that has the earliest of these names."""
    present = {plain(key): key for key in keys}
    return next((present[name] for name in names if name in present), None)


def listed(names: str) -> tuple[str, ...]:
    return tuple(map(plain, names.split()))


TEXT_NAMES = listed(
    "text content data sentence full_text source_text raw_text original_text document body "
    "utterance paragraph passage context input sent raw text_content"
)
TOKEN_NAMES = listed("token tokens word words form tokenized_text sentence_tokens str_words text")
TAG_NAMES = listed(
    "ner_tags ner_tag ner ne_coarse_lit ne ne_tag ne_tags ner_label ner_labels bio_tag bio_tags "
    "iob_tag iob_tags entity_tag entity_tags word_labels tag tags label labels bio iob"
)
# The list of a record's spans, and the parts of one span.
SPANS_NAMES = listed(
    "entities label labels spans annotations annotation ents ner mentions entity_mentions "
    "named_entities entity_list entity_spans denotations"
)
START_NAMES = listed(
    "start start_offset begin start_char char_start start_idx start_index start_pos "
    "start_position begin_offset offset_start span_start offset from"
)
END_NAMES = listed(
    "end end_offset end_char char_end end_idx end_index end_pos end_position offset_end span_end "
    "stop to"
)
TOKEN_START_NAMES = listed("token_start start_token start_tok first_token start_word")
TOKEN_END_NAMES = listed("token_end end_token end_tok last_token end_word")
LENGTH_NAMES = listed("length len")
RANGE_NAMES = listed("span offsets offset indices position pos range char_span char_offset spans")
LABEL_NAMES = listed(
    "label labels entity_type entity_group entity_label type tag category class ner entity obj kind"
)
QUOTE_NAMES = listed(
    "text word mention entity_value entity_text entity_name surface quote span entity name"
)
USUAL_LABELS = listed(
    "per pers person loc location org organization organisation gpe misc norp fac product "
    "persName placeName orgName geogName"
)
_GOLD = re.compile("gold|true|truth|actual|reference|expected|correct|target|human|manual")
_PREDICTED = re.compile("pred|guess|suggest|system|model|output|hyp|auto")


def is_predicted(key: str) -> bool:
    return bool(_PREDICTED.search(plain(key)))


@lru_cache(maxsize=4096)
def is_gold_or_predicted(key: str) -> bool:
    return bool(_GOLD.search(plain(key))) or is_predicted(key)


def gold_or_predicted(keys: Sequence[str], *, predicted: bool) -> str | None:
    """Of several columns or keys with entities, the one whose name shows it to be the wanted."""
    wanted, other = (_PREDICTED, _GOLD) if predicted else (_GOLD, _PREDICTED)
    rest = [key for key in keys if not other.search(plain(key))]
    named = [key for key in rest if wanted.search(plain(key))]
    return next((found[0] for found in (named, rest) if len(found) == 1 < len(keys)), None)
