import httpx
import pytest

from laminer import TagOptions

pytestmark = pytest.mark.slow


def post(url, route, **body):
    return httpx.post(f"{url}/{route}", json=body, timeout=60, trust_env=False)


def test_the_key_travels_with_the_client(url):
    first = post(url, "anonymize", texts=["Mara Voss wrote. Thanks, Mara"]).json()
    assert first["texts"] == ["[PERSON_1] wrote. Thanks, [PERSON_1]"]
    assert post(url, "anonymize", texts=["Karl Berg wrote."]).json()["texts"] == [
        "[PERSON_1] wrote."
    ]
    second = post(url, "anonymize", texts=["Karl Berg wrote."], key=first["key"]).json()
    restored = post(url, "restore", texts=[*first["texts"], "Hi [PERSON_2]"], key=second["key"])
    assert restored.json() == {"texts": ["Mara Voss wrote. Thanks, Mara", "Hi Karl Berg"]}
    assert restored.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("restore", {}, "not a Laminer key"),
        ("anonymize", {"key": "key.json"}, "not a Laminer key"),
        ("restore", {"key": {"laminer_key": 1}}, "damaged"),
        ("anonymize", {"options": {"keep": ["CAT"]}}, "no label 'CAT'"),
        ("anonymize", {"options": {"replace": "stars"}}, "options.replace"),
        ("tag", {"options": {"patterns": {"a": "A"}}}, "--patterns FILE"),
    ],
)
def test_refusals(url, route, body, message):
    response = post(url, route, texts=["a"], **body)
    assert response.status_code == 422
    assert message in response.json()["detail"]


def test_the_servers_own_patterns_and_token_apply(serving, english):
    with serving(english, options=TagOptions(patterns={r"INV-\d+": "INVOICE"})) as url:
        answer = post(url, "anonymize", texts=["INV-7"], options={"replace": "label"})
        assert answer.json()["texts"] == ["[INVOICE]"]
    with serving(english, token="secret") as url:
        assert {post(url, route, texts=[]).status_code for route in ("anonymize", "restore")} == {
            401
        }
