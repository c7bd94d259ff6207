import pytest
from toy import run

import laminer
from laminer.text.languages import OTHER_SCRIPT, guess_language

GERMAN = "Am Montag fuhr Anna nach Berlin."
ENGLISH = "On Monday she went to Berlin with the rest of the team, and they stayed for a week."


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", GERMAN),
        ("es", "El presidente llegó ayer a Madrid para hablar con los ministros."),
        ("fr", "Le président est arrivé à Paris avec sa femme."),
        ("it", "Il presidente è arrivato ieri a Roma con la moglie."),
        ("nl", "De koning is gisteren naar Utrecht gegaan voor een bezoek."),
        ("pt", "O presidente chegou ontem a Lisboa para uma visita."),
        (OTHER_SCRIPT, "Президент приехал в Москву в понедельник."),
        (OTHER_SCRIPT, "总统星期一抵达北京并会见了各位部长。"),
    ],
)
def test_a_sentence_shows_its_language(language, text):
    assert guess_language(text).language == language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Ursula von der Leyen\nJan van den Berg\nMaria de la Cruz\nJoão dos Santos e Silva",
        "Gesellschaft für Informatik, Institut für Physik, Museum für Kunst",
        "Menu: chili con carne, pie à la mode, café au lait",
        "im so done lol im in la rn",
        "con = connect(); del a; e = con.cursor()",
        "He said „das ist nicht gut“ and left the room with his coat.",
        "𝓗𝓪𝓹𝓹𝔂 𝓫𝓲𝓻𝓽𝓱𝓭𝓪𝔂 𝓜𝓪𝓻𝓪 🎉",
    ],
    ids=ascii,
)
def test_names_lists_and_code_are_no_other_language(text):
    assert guess_language(text).language in ("en", None)


def test_a_tagger_warns_once_and_not_of_a_stray_text(caplog):
    tagger = laminer.load()
    list(tagger.tag_many([ENGLISH, ENGLISH, GERMAN, ENGLISH]))
    assert not caplog.messages
    list(tagger.tag_many([ENGLISH] * 20 + [" ".join([GERMAN] * 40)] * 200))
    tagger.tag(GERMAN)
    (message,) = caplog.messages
    assert "German" in message
    assert "--model multilingual" in message


def test_a_users_own_model_never_warns(tagger, caplog):
    tagger.tag(GERMAN)
    assert not caplog.messages


def test_the_command_warns_on_standard_error():
    result = run("tag", input=f"{GERMAN}\n" * 3)
    assert result.stderr.count("Warning: The text seems to be in German") == 1
    assert len(result.stdout.splitlines()) == 3
