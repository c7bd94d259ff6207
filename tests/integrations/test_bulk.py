"""Shards, errors and reruns. Here the shards are done in a plain loop; test_ray.py has Ray."""

import datetime
import gzip
import json
from contextlib import nullcontext
from decimal import Decimal
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from toy import assert_one_error, assert_same_entities, run

import laminer
from laminer import LaminerError, TagOptions
from laminer.integrations.ray import bulk, plan, worker
from laminer.integrations.ray.output import Output

MODEL = str(Path(__file__).parent.parent / "stored/format-1")
STORED = laminer.read(f"{MODEL}.jsonl")
TEXTS = [STORED[n % len(STORED)].text for n in range(40)]
LINES = [json.dumps({"id": n, "text": t, "url": [n]}).encode() for n, t in enumerate(TEXTS)]


@pytest.fixture
def tag(monkeypatch, tmp_path):
    """Tags into tmp_path/out, and gives the names of the shards that it had to make."""

    def tag(*paths, **options):
        def in_a_loop(shards, job, output, cores):
            for shard in shards:
                worker.tag_shard(shard, job, output)
                made.append(shard.name)

        made = []
        monkeypatch.setattr(bulk, "_run", in_a_loop)
        bulk.tag_files(list(map(str, paths)), tmp_path / "out", **{"model": MODEL} | options)
        return made

    monkeypatch.setattr(bulk, "connected", lambda *arguments: nullcontext())
    monkeypatch.setattr(bulk, "make_plan", partial(plan.make_plan, shard_bytes=1000))
    return tag


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def lines(file):
    return file(b"\n".join(LINES), "in.jsonl")


def documents(folder):
    return [d for shard in sorted(folder.glob("part-*")) for d in laminer.read(shard)]


def errors(folder):
    return list(map(json.loads, (folder / "_errors.jsonl").read_text().splitlines()))


def assert_complete(folder):
    tagged = documents(folder)
    assert [(d.id, d.meta) for d in tagged] == [(n, {"url": [n]}) for n in range(40)]
    for document, expected in zip(tagged, laminer.load(MODEL).tag_many(TEXTS), strict=True):
        assert_same_entities(document, expected)
    assert json.loads((folder / "_SUCCESS").read_text())["documents"] == 40


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.jsonl", b"\n".join(LINES)),
        ("windows.JSONL", b"\xef\xbb\xbf" + b"\r\n\r\n".join(LINES) + b"\r\n"),
        ("packed.ndjson.gz", gzip.compress(b"\n".join(LINES))),
    ],
    ids=["plain", "windows", "gzip"],
)
def test_json_lines_come_out_as_from_one_process(tag, file, out, name, content):
    assert len(tag(file(content, name))) > 2
    assert_complete(out)
    assert not (out / "_errors.jsonl").exists()


def test_bad_records_are_set_aside_with_their_place_and_cause(tag, file, out):
    bad = [b'{"text": "cut', b'{"id": 7}', b'{"text": "caf\xe9"}', b"[" * 10_000]
    path = file(b"\n".join([*LINES[:30], b"", *bad, *LINES[30:]]), "in.jsonl")
    tag(path)
    assert_complete(out)
    assert [(e["file"], e["line"]) for e in errors(out)] == [(str(path), n) for n in range(32, 36)]
    causes = ["this is not JSON", "each record must be", "this is not utf-8", "this is not JSON"]
    assert [e["error"][: len(c)] for e, c in zip(errors(out), causes, strict=True)] == causes
    assert errors(out)[1]["record"] == '{"id": 7}'


def test_only_bad_records_is_a_failure(tag, file, out):
    with pytest.raises(LaminerError, match=r"Nothing could be tagged.*line 1: each record"):
        tag(file('{"body": "Oslo"}', "in.jsonl"))
    assert not (out / "_SUCCESS").exists()


def test_odd_texts_and_other_encodings(tag, file, out):
    tag(
        file(b'{"text": ""}\n{"text": "caf\xe9 \\ud83c\\u0000\x85"}', "in.json"), encoding="latin-1"
    )
    assert [document.text for document in documents(out)] == ["", "café \ud83c\0\x85"]


def test_labels_and_scores_filter(tag, lines, out):
    every = [e for d in laminer.load(MODEL).tag_many(TEXTS) for e in d.entities]
    label = every[0].label
    scores = sorted({e.score for e in every if e.label == label})
    least = (scores[0] + scores[-1]) / 2
    tag(lines, options=TagOptions(labels=[label], min_score=least))
    kept = [e.text for e in every if e.label == label and e.score >= least]
    assert [e.text for d in documents(out) for e in d.entities] == kept
    assert {d.labels for d in documents(out)} == {frozenset([label])}


def test_phrases_and_mentions(tag, lines, out):
    options = TagOptions(phrases={TEXTS[0].split()[-1]: "LISTED"}, all_mentions=True)
    tag(lines, options=options)
    assert "LISTED" in {entity.label for entity in documents(out)[0].entities}
    expected = laminer.load(MODEL).tag_many(TEXTS, options)
    for pair in zip(documents(out), expected, strict=True):
        assert_same_entities(*pair)


@pytest.mark.parametrize("group_rows", [3, 1000])
@pytest.mark.parametrize("kind", [pa.string(), pa.dictionary(pa.int32(), pa.string())])
def test_parquet_keeps_its_columns_and_their_types(tag, tmp_path, out, group_rows, kind):
    table = pa.table(
        {
            "id": pa.array([2**63 + n for n in range(41)], pa.uint64()),
            "text": pa.array([*TEXTS[:25], None, *TEXTS[25:]], kind),
            "entities": ["stale"] * 41,
            "seen": [datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC)] * 41,
            "price": [None] * 40 + [Decimal("1.10")],
        }
    )
    (tmp_path / "in/year=2020").mkdir(parents=True)
    (tmp_path / "in/_SUCCESS").touch()
    pq.write_table(table, tmp_path / "in/year=2020/a.parquet", row_group_size=group_rows)
    assert len(tag(tmp_path / "in")) > 2
    result = pq.read_table(out)
    kept = ["id", "text", "seen", "price"]
    source = pq.read_table(tmp_path / "in").select(kept)
    assert result.select(kept).schema == source.schema
    assert result.select(kept).to_pylist() == [r for r in source.to_pylist() if r["text"]]
    assert set(result["year"].to_pylist()) == {2020}
    expected = [[(e.start, e.end, e.label) for e in d.entities] for d in STORED]
    assert [
        [(e["start"], e["end"], e["label"]) for e in row] for row in result["entities"].to_pylist()
    ] == [expected[n % len(STORED)] for n in range(40)]
    [error] = errors(out)
    assert (error["row"], error["id"]) == (26, 2**63 + 25)
    assert "null" in error["error"]


def test_a_rerun_makes_only_what_is_missing(tag, file, out, monkeypatch):
    path = file(b"\n".join([b"bad", *LINES]), "in.jsonl")
    real = worker._tag_lines

    def crash(shard, *arguments):
        count = real(shard, *arguments)
        if shard.name == "part-000002.jsonl":
            raise KeyboardInterrupt
        return count

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(worker, "_tag_lines", crash)
        tag(path)
    assert sorted(p.name for p in out.glob("[!.]*")) == ["part-000000.jsonl", "part-000001.jsonl"]
    assert tag(path)[0] == "part-000002.jsonl"
    assert tag(path.rename(path.with_name("moved.jsonl"))) == []
    (out / "part-000000.jsonl").unlink()
    assert tag(path.with_name("moved.jsonl")) == ["part-000000.jsonl"]
    assert_complete(out)
    assert len(errors(out)) == 1


def test_two_different_runs_never_mix(tag, lines, out):
    tag(lines)
    for options, cause in [
        ({"model": "english"}, "the model"),
        ({"options": TagOptions(min_score=0.5)}, "--min-score"),
        ({"options": TagOptions(phrases={"won": "X"})}, "--phrases"),
    ]:
        with pytest.raises(LaminerError, match=f"differs in .*{cause}"):
            tag(lines, **options)
    lines.write_bytes(lines.read_bytes().replace(b"[39]", b"[38]"))
    with pytest.raises(LaminerError, match="differs in the input"):
        tag(lines)
    assert_complete(out)


def test_a_folder_that_is_busy_or_not_ours_is_refused(tag, lines, out):
    out.mkdir()
    (out / "notes.txt").touch()
    with pytest.raises(LaminerError, match="holds other files"):
        tag(lines)
    (out / "notes.txt").unlink()
    with Output(out).claimed({}), pytest.raises(LaminerError, match="Another run"):
        tag(lines)


@pytest.mark.parametrize("change", ["input", "folder"])
def test_a_worker_must_see_what_the_driver_saw(tag, lines, out, monkeypatch, change):
    def meanwhile(*arguments):
        lines.write_bytes(b"{}") if change == "input" else (out / ".laminer/run.json").unlink()
        return nullcontext()

    worker._stream.cache_clear()
    monkeypatch.setattr(bulk, "connected", meanwhile)
    with pytest.raises(LaminerError, match=r"changed during the run|all nodes share"):
        tag(lines)
    assert documents(out) == []


def parquet(**columns):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_the_texts_may_be_in_another_column(tag, file, out, format):
    content = parquet(body=TEXTS[:1]) if format == "parquet" else json.dumps({"body": TEXTS[0]})
    [name] = tag(file(content, f"in.{format}"), column="body")
    [row] = (
        pq.read_table(out).to_pylist()
        if format == "parquet"
        else [json.loads((out / name).read_bytes())]
    )
    assert [e["text"] for e in row["entities"]] == [e.text for e in STORED[0].entities]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", b"Oslo", {}, "suggests neither"),
        ("a.jsonl.gz", gzip.compress(LINES[0])[:-9], {}, "cut off"),
        ("a.jsonl", "{}".encode("utf-16"), {}, "is UTF-16"),
        ("a.jsonl", b"", {"encoding": "utf-16"}, "cannot cut"),
        ("a.jsonl", b"", {"to": "conll"}, "the input's format"),
        ("a.jsonl", b"", {"options": TagOptions(labels=["NOTHING"])}, "no label 'NOTHING'"),
        ("a.parquet", b"PAR1", {}, "damaged"),
        ("a.parquet", parquet(body=["Oslo"]), {}, "It has body"),
        ("a.parquet", parquet(text=[1]), {}, "holds int64"),
    ],
    ids=range(9),
)
def test_mistakes_are_named_before_work_begins(tag, file, out, name, content, options, message):
    with pytest.raises(LaminerError, match=message):
        tag(file(content, name), **options)
    assert not out.exists()


@pytest.mark.slow
def test_the_command_needs_a_folder_outside_its_input(lines, out):
    assert_one_error(run("tag", lines, "--ray"), "-o FOLDER")
    assert_one_error(run("tag", lines.parent, "-o", out, "--ray"), "lies in the input")
