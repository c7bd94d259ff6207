"""The work behind the annotation page, without a browser."""

import signal
import time

import httpx
import psutil
import pytest
import toy
from fastapi.testclient import TestClient
from toy import assert_one_error, run, spans

import laminer
from laminer import Document, LaminerError
from laminer.integrations.annotation import curve, suggestions
from laminer.integrations.annotation.app import create_app
from laminer.integrations.annotation.decisions import Decisions, Snapshot, key_of

KARL, OSLO = (0, 4, "PER"), (13, 17, "LOC")


def label(project, count, chosen=(KARL, OSLO)):
    shown = []
    for _ in range(count):
        shown.append(project.current())
        project.decide(shown[-1]["key"], chosen)
    return shown


def test_each_decision_is_on_disk_and_a_restart_continues(project_of, output):
    project = project_of()
    [first] = label(project, 1)
    [saved] = laminer.read(output)
    assert (saved.text, spans(saved)) == (first["text"], [KARL, OSLO])
    assert f"day {saved.id}." in saved.text
    [skipped] = label(project, 1, None)
    project.add_label("DATE")

    project = project_of(labels=())
    assert project.labels == ["PER", "LOC", "DATE"]
    rest = {shown["text"] for shown in label(project, 48, ())}
    assert len(rest - {first["text"], skipped["text"]}) == 48
    assert project.current() is None
    # The first text was labelled before anybody looked for dates.
    assert [len(d.labels) for d in laminer.read(output)] == [2] + [3] * 48


def test_undo_takes_back_a_label_a_change_and_a_skip(project_of, output):
    project = project_of()
    first, second = label(project, 2)
    project.decide(first["key"], [KARL])
    assert [spans(d) for d in laminer.read(output)] == [[KARL], [KARL, OSLO]]
    [skipped] = label(project, 1, None)
    assert project.undo()["key"] == skipped["key"] == project.current()["key"]
    assert project.undo()["spans"] == [KARL, OSLO]
    assert project.undo()["key"] == second["key"]
    assert [(d.text, spans(d)) for d in laminer.read(output)] == [(first["text"], [KARL, OSLO])]


def test_held_out_texts_get_no_suggestions_and_are_never_trained_on(project_of):
    project = project_of(phrases={"Oslo": "LOC"})
    shown = label(project, 10)
    assert [s["held_out"] for s in shown] == ([False] * 4 + [True]) * 2
    assert [s["spans"] for s in shown] == ([[OSLO]] * 4 + [[]]) * 2
    job = project_of().wait_for_job()
    held_out = {document.text for document in job.held_out}
    assert {s["text"] for s in shown if s["held_out"]} <= held_out
    assert len(job.training) == 8
    assert held_out.isdisjoint(document.text for document in job.training + job.candidates)
    assert not any(document.entities for document in job.held_out)


def test_a_given_model_suggests_the_labels_that_were_asked_for(project_of):
    project = project_of(labels=["LOC", "DATE"], model="english")
    assert project.current()["spans"] == [OSLO]
    result = suggestions.run(project.wait_for_job(), project.sources)
    project.finish_job(result)
    label(project, 1, ())
    assert project.current()["key"] == next(filter(project._is_open, result.queue))


def test_the_curve_scores_old_models_on_the_texts_labelled_since():
    gold = {"a": Document("Karl flew to Oslo", [KARL, OSLO]), "b": Document("Karl", [KARL])}
    early = Snapshot(n_texts=4, found={"a": [KARL], "b": [(0, 4, "LOC")], "c": [KARL]})
    late = Snapshot(n_texts=8, found={"a": [KARL, OSLO], "b": [KARL], "c": []})
    points = curve.points([early, late], gold)
    assert [(p["texts"], p["f1"]) for p in points] == [(4, 0.4), (8, 1.0)]
    assert points[1]["margin"] > 0.2
    snapshots = []
    for n_texts in range(4, 2000, 4):
        snapshots = curve.extended(snapshots, Snapshot(n_texts=n_texts, found={}))
    assert 10 < len(snapshots) < 50
    assert snapshots[-1].n_texts == 1996


def test_what_cannot_be_saved_is_refused_and_changes_nothing(project_of, output):
    project = project_of()
    label(project, 1)
    before, key = output.read_bytes(), project.current()["key"]
    for wrong, message in (([(0, 99, "PER")], "outside the text"), ([(0, 4, "X")], "no label")):
        with pytest.raises(LaminerError, match=message):
            project.decide(key, wrong)
    with pytest.raises(LaminerError, match="Another `laminer annotate`"), Decisions.opened(output):
        pass
    output.write_bytes(edited := before.replace(b"LOC", b"PLACE"))
    with pytest.raises(LaminerError, match="Another program has changed"):
        project.decide(key, [])
    assert output.read_bytes() == edited


def test_a_file_of_raw_text_is_not_taken_for_the_output(project_of, output):
    output.write_text('{"text": "Oslo won."}\n')
    with pytest.raises(LaminerError, match=r"line 1 has no .entities"):
        project_of()
    assert output.read_text() == '{"text": "Oslo won."}\n'


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com:8000"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused(project_of, output, headers):
    client = TestClient(create_app(project_of(), 8000), base_url="http://127.0.0.1:8000")
    decision = {"key": client.get("/next").json()["text"]["key"], "spans": []}
    assert client.get("/next", headers=headers).status_code == 403
    assert client.post("/decisions", json=decision, headers=headers).status_code == 403
    assert output.read_text() == ""
    own = {"Origin": "http://127.0.0.1:8000"}
    assert client.post("/decisions", json=decision, headers=own).status_code == 200


def test_the_command_needs_labels_and_a_jsonl_file(file, output):
    texts = file("Oslo won.\nLima lost.\n", "texts.txt")
    assert_one_error(run("annotate", texts, "-o", output, "--port=0"), "--labels")
    assert_one_error(run("annotate", texts, "-o", output.with_suffix(".csv")), ".jsonl")


@pytest.mark.slow
def test_it_learns_in_the_background_and_survives_being_killed(annotate, output, tmp_path):
    gold = {
        key_of(d): d for d in toy.corpus(300) if {e.label for e in d.entities} <= {"PER", "LOC"}
    }
    laminer.write([Document(d.text, annotated=False) for d in gold.values()], tmp_path / "in.jsonl")
    server, address = annotate(tmp_path / "in.jsonl", "--labels=PER,LOC")
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:

        def decide():
            key = client.get("/next").json()["text"]["key"]
            return client.post("/decisions", json={"key": key, "spans": spans(gold[key])}).json()

        for _ in range(20):
            status = decide()["status"]
        deadline = time.monotonic() + 600
        while (status["trained_on"] or 0) < 12:
            assert status["problem"] is None
            assert time.monotonic() < deadline
            time.sleep(0.3)
            status = client.get("/status").json()["status"]
        assert status["curve"][-1]["f1"] > 0.5
        assert decide()["text"]["spans"]

    children = psutil.Process(server.pid).children()
    server.kill()
    _, alive = psutil.wait_procs(children, timeout=10)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert len(laminer.read(output)) == 21
    server, address = annotate(tmp_path / "in.jsonl")
    resumed = httpx.get(f"{address}/status", trust_env=False, timeout=60).json()["status"]
    assert resumed["labelled"] == 21
    assert resumed["curve"]
    server.send_signal(signal.SIGINT)
    assert "laminer train" in server.stderr.read()
    assert server.wait() == 0
