import json
import random
import re
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from faker import Faker
from hypothesis import given
from hypothesis import strategies as st

import laminer
from laminer import Anonymizer, LaminerError
from laminer.privacy.fakes import Fakes

REVERSIBLE = ["numbered", "hash", "fake"]
LETTER = "Mara Voss <mara@example.com> left Oslo on 3 May 2021.\r\nMARA VOSS, Ms Voss, mara."


def test_a_person_has_one_stand_in_however_the_name_is_written(anonymizer):
    safe = anonymizer.anonymize("Mara wrote. MARA VOSS (Voss, Mara) is Mara Voss, or Ms Voss's.")
    assert safe == "[PERSON_1] wrote. [PERSON_1] ([PERSON_1]) is [PERSON_1], or [PERSON_1]'s."
    assert anonymizer.anonymize("Ms Voss and Zoë Ünal") == "[PERSON_1] and [PERSON_2]"
    assert anonymizer.restore("Ask [PERSON_1].") == "Ask Mara Voss."


def test_people_who_share_a_surname_stay_apart(anonymizer):
    safe = anonymizer.anonymize("Mara Voss, Karl Voss, Karl. Mr Voss and Ms Voss.")
    assert safe == "[PERSON_1], [PERSON_2], [PERSON_2]. [PERSON_3] and [PERSON_4]."


def test_a_name_is_hidden_in_handles_but_not_as_an_ordinary_word(listed):
    text = "Will Berg will use /home/wberg, @thebergs, berg_cv.pdf and w.berg@example.com. Will?"
    assert Anonymizer(listed, "label", keep=["EMAIL"]).anonymize(text) == (
        "[PERSON] will use /home/[USERNAME], @[USERNAME], [PERSON]_cv.pdf and "
        "w.[USERNAME]@example.com. [PERSON]?"
    )


def test_each_style(listed):
    def hidden(style):
        return Anonymizer(listed, style).anonymize("Mara Voss, Oslo, Ms Voss")

    assert hidden("label") == "[PERSON], [LOCATION], [PERSON]"
    assert hidden("mask") == "**** ****, ****, ** ****"
    assert re.fullmatch(r"(\[PERSON_[0-9a-f]{12}\]), \[LOCATION_\w{12}\], \1", hidden("hash"))
    assert hidden("hash") != hidden("hash")  # each key has its own secret
    assert re.fullmatch(r"(?!Mara)\S+ (?!Voss)(\S+), (?!Oslo)[\w ]+, Ms \1", hidden("fake"))


def test_labels_are_kept_words_allowed_and_rules_added(listed):
    options = {"keep": ["DATE"], "allow": ["paypal", "Acme", "help@example.com", "Voss"]}
    anonymizer = Anonymizer(listed, **options, patterns={r"INV-\d+": "my invoice"})
    text = "PayPal, Acme Ltd, 3 May 2021, help@example.com, a@acme.example, Mara Voss, INV-7"
    safe = "PayPal, Acme Ltd, 3 May 2021, help@example.com, [EMAIL_1], [PERSON_1], [MY_INVOICE_1]"
    assert anonymizer.anonymize(text) == safe
    assert anonymizer.restore("[my_invoice_1]") == "INV-7"


def test_a_rule_inside_a_prediction_uncovers_none_of_it(listed):
    anonymizer = Anonymizer(listed, "label", patterns={"Leeds LS6": "AREA"})
    assert anonymizer.anonymize("14 Alder\nRoad, Leeds LS6") == "[ADDRESS]\n[ADDRESS], [AREA]"
    assert anonymizer.anonymize("HP-4417-X.") == "[ID]."


@pytest.mark.parametrize(
    ("answer", "restored"),
    [
        ("[person_1], [Person 1], PERSON_1.", "Mara Voss, Mara Voss, Mara Voss."),
        (
            r"**[PERSON_1]**, \[PERSON\_1\], [**PERSON_1**]",
            "**Mara Voss**, Mara Voss, **Mara Voss**",
        ),
        ("[PERSON_1]'s, [PERSON_1’s], _PERSON_1_", "Mara Voss's, Mara Voss’s, _Mara Voss_"),
        ("[PERSON_1](mailto:[EMAIL_1])", "[Mara Voss](mailto:mara@example.com)"),
        ("[Dear PERSON_1] [PERSON_1, EMAIL_1]", "[Dear Mara Voss] [Mara Voss, mara@example.com]"),
        ("Goodbye, [PERSON_1", "Goodbye, Mara Voss"),
        ("[PERSON_12] [CAT_1] person 1 SALESPERSON_1 [PERS", None),
    ],
)
def test_what_a_language_model_does_to_placeholders(anonymizer, answer, restored):
    anonymizer.anonymize(LETTER)
    assert anonymizer.restore(answer) == (restored or answer)
    padding = "and so on " * 6
    answer, restored = (f"{padding}{answer} {padding}{answer}", None)
    for size in range(1, 12):
        chunks = [answer[i : i + size] for i in range(0, len(answer), size)]
        pieces = list(anonymizer.restore_stream(chunks))
        assert "".join(pieces) == anonymizer.restore(answer)
        assert len(pieces) > 2


def test_fakes_are_restored_in_a_new_text(listed):
    anonymizer = Anonymizer(listed, "fake")
    first, last, email = anonymizer.anonymize("Mara Voss mara@example.com").split()
    answer = f"Dear Ms {last}, {first.upper()}'s address is {email}."
    assert anonymizer.restore(answer) == "Dear Ms Voss, MARA's address is mara@example.com."
    assert "".join(anonymizer.restore_stream(answer)) == anonymizer.restore(answer)


def test_a_placeholder_in_the_input_fetches_nobodys_name(anonymizer):
    anonymizer.anonymize("Mara Voss")
    safe = anonymizer.anonymize("Who are [PERSON_1], person_2 and [LITERAL_1]? Karl Voss")
    assert safe == "Who are [LITERAL_1], [LITERAL_2] and [LITERAL_3]? [PERSON_2]"
    assert (
        anonymizer.restore(safe + "!") == "Who are [PERSON_1], person_2 and [LITERAL_1]? Karl Voss!"
    )


PIECES = [*LETTER.split(" "), "Mara Voss", "Zoë Ünal", "İ", "[PERSON_1]", "PERSON_", "1", "4417"]
PIECES += [*" \n\t[]\\_*'(", "\ud83c", "(http", "+44 20 7946 0958", "[EMAIL_1"]


@pytest.mark.parametrize("style", REVERSIBLE)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_any_text_comes_back_exactly(listed, style, text):
    anonymizer = Anonymizer(listed, style)
    anonymizer.anonymize(LETTER)
    assert anonymizer.restore(anonymizer.anonymize(text)) == text


@pytest.mark.parametrize("style", REVERSIBLE)
def test_with_the_model_texts_come_back_and_no_hidden_value_remains(personal_data, style, tmp_path):
    fake, rng = Faker(["en_US", "de_DE", "tr_TR"]), random.Random(0)
    fake.seed_instance(0)

    def message():
        name = fake.name()
        values = [name, name.upper(), name.lower(), name.split()[-1], fake.email(), fake.address()]
        values += [fake.phone_number(), fake.iban(), fake.company(), fake.date(), "[PERSON_2]"]
        cues = ["I am ", "ask ", "", "write to ", "ref ", "\r\n"]
        return f"{name} wrote: " + ". ".join(rng.choice(cues) + v for v in rng.sample(values, 7))

    texts = [message() for _ in range(60)]
    anonymizer = Anonymizer(personal_data, style, tmp_path / "key.json")
    items = list(map(anonymizer.find, texts))
    results = anonymizer.anonymize_many(texts)
    later = Anonymizer(personal_data, style, tmp_path / "key.json")
    assert list(map(later.restore, results)) == texts
    for text, found, safe in zip(texts, items, results, strict=True):
        assert len(found) >= 4
        assert re.findall(r"\r|\n", safe) == re.findall(r"\r|\n", text)
        # A short value such as "2" may be part of any stand-in.
        for value in (item.text for item in found if len(item.text) > 4):
            assert not re.search(rf"(?<!\w){re.escape(value)}(?!\w)", safe) or value == "[PERSON_2]"


def test_a_key_file_is_private_and_carries_over(listed, tmp_path):
    key = tmp_path / "key.json"
    assert Anonymizer(listed, key=key).anonymize("Oslo, Mara Voss") == "[LOCATION_1], [PERSON_1]"
    later = Anonymizer(listed, key=key)
    assert later.anonymize("Karl Voss met mara voss") == "[PERSON_2] met [PERSON_1]"
    assert [path.name for path in tmp_path.iterdir()] == ["key.json"]
    assert sys.platform == "win32" or stat.S_IMODE(key.stat().st_mode) == 0o600


@pytest.mark.skipif(sys.platform == "win32", reason="the key is not locked there")
def test_anonymizers_that_share_a_key_never_give_one_number_twice(listed, tmp_path):
    def work(number):
        return Anonymizer(listed, key=tmp_path / "key").anonymize(f"user{number}@example.com")

    with ThreadPoolExecutor(4) as pool:
        safe = list(pool.map(work, range(24)))
    restored = map(Anonymizer(listed, key=tmp_path / "key").restore, safe)
    assert list(restored) == [f"user{number}@example.com" for number in range(24)]


def test_a_failed_write_leaves_the_old_key(listed, tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    anonymizer = Anonymizer(listed, key=(key := tmp_path / "key"))
    anonymizer.anonymize("Mara Voss")
    before = key.read_bytes()
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(LaminerError, match="No space"):
        anonymizer.anonymize("Karl Voss")
    assert (list(tmp_path.iterdir()), key.read_bytes()) == ([key], before)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Mara Voss", "not a Laminer key"),
        ({"laminer_key": 2}, "newer"),
        ({"laminer_key": 1, "secret": "00", "entries": [{"value": "Mara Voss"}]}, "damaged"),
    ],
)
def test_a_bad_key_is_refused_without_being_quoted_or_replaced(listed, file, content, message):
    path = file(content if isinstance(content, str) else json.dumps(content), "key")
    with pytest.raises(LaminerError, match=message) as error:
        Anonymizer(listed, key=path)
    assert "Mara" not in str(error.value)


def test_mistaken_arguments(listed, anonymizer):
    for mistake, message in [
        (lambda: Anonymizer(listed, "stars"), "one of label"),
        (lambda: Anonymizer(listed, keep=["DATES"]), "Choose from"),
        (lambda: Anonymizer(listed, allow=[1]), "list of strings"),
        (lambda: anonymizer.anonymize(None), "must be a str"),
        (lambda: anonymizer.anonymize_many("one"), "several"),
    ]:
        with pytest.raises(LaminerError, match=message):
            mistake()


def test_the_bundled_model_and_a_saved_copy_have_the_patterns(personal_data, tmp_path):
    personal_data.save(tmp_path / "copy")
    for model in (personal_data, tmp_path / "copy"):
        safe = Anonymizer(model).anonymize("Mara Voss <mara@example.com> called.")
        assert safe == "[PERSON_1] <[EMAIL_1]> called."
    text = "Priya Raman, 34, of 9 Mill Lane, has policy number HP-204417."
    labels = [entity.label for entity in personal_data.tag(text).entities]
    assert labels == ["PERSON", "AGE", "ADDRESS", "ID"]


def test_a_model_with_conll_labels_also_links_people(english):
    safe = laminer.Anonymizer(english).anonymize("Mara Voss won. Write to Voss at 1@example.com")
    assert (safe.count("[PERSON_1]"), safe.count("[EMAIL_1]")) == (2, 1)


@pytest.mark.parametrize("kind", ["FIRST_NAME", "SURNAME"])
def test_no_fake_name_is_too_short_to_be_restored(kind):
    fakes = Fakes()
    lengths = {len(fakes.make(kind, "Voss", str(seed))) for seed in range(3000)}
    assert min(lengths - {0}) >= 3
