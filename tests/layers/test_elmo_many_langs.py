"""ELMoForManyLangs' folders. stored/elmo-many-langs/make.py ran the original package on them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import toy
from encoder_checks import SHAPES, load, passage, reader
from trainers import finish, start

from laminer import LaminerError
from laminer.layers.encoders import elmo_many_langs_files
from laminer.training.data.feature_cache import digest_encoder
from laminer.training.export import int8
from laminer.training.export.graphs import export_encoder
from laminer.training.export.model_files import export_model

STORED = Path(__file__).parents[1] / "stored/elmo-many-langs"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(STORED / "words", tmp_path / "de.model"))


def replace(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def point_to(folder, architecture):
    (folder / "config.json").write_text(json.dumps({"config_path": str(architecture)}))


def assert_equals_the_original(folder):
    expected = json.loads((folder / "expected.json").read_bytes())
    found = load(folder).read(passage(*map(" ".join, expected["sentences"])))
    np.testing.assert_allclose(found, expected["vectors"], atol=1e-5)


@pytest.mark.parametrize("name", ["words", "characters"])
def test_every_layer_equals_the_original_packages(name):
    assert_equals_the_original(STORED / name)


@pytest.mark.parametrize(
    ("place", "given"),
    [
        ("tiny.json", "tiny.json"),
        ("tiny.json", "C:\\models\\tiny.json"),
        ("configs/tiny.json", "configs/tiny.json"),
        ("../tiny.json", "{folder}/../tiny.json"),
    ],
)
def test_where_the_architecture_may_lie(folder, place, given):
    (folder / "configs").mkdir()
    (folder / "tiny.json").rename(folder / place)
    point_to(folder, given.format(folder=folder))
    assert_equals_the_original(folder)


def test_only_the_published_architecture_may_be_missing(folder, monkeypatch):
    tiny = json.loads((folder / "tiny.json").read_bytes())
    (folder / "tiny.json").unlink()
    with pytest.raises(LaminerError, match=r"Copy tiny\.json into the folder"):
        load(folder)
    monkeypatch.setattr(elmo_many_langs_files, "_PUBLISHED", tiny)  # the real one takes 400 MB
    point_to(folder, "/Users/author/word_elmo/cnn_50_100_512_4096_sample.json")
    assert_equals_the_original(folder)


@pytest.mark.parametrize("blank", ["\u3000\t", "\t", ""])
def test_the_row_of_the_ideographic_space_and_windows_line_ends(folder, blank):
    for name in ("char.dic", "word.dic"):
        replace(folder / name, "\u3000\t", blank)
        replace(folder / name, "\n", "\r\n")
    assert load(folder).text.description["words"]["\u3000"] == 4
    assert_equals_the_original(folder)


def test_an_entry_may_be_a_unicode_line_separator(folder):
    replace(folder / "char.dic", "\u3000", "\u2028")
    assert_equals_the_original(folder)


def test_odd_words_are_just_text(folder):
    encoder = load(folder)
    (window,) = encoder.text.windows(passage("<eos> <pad> \xad \ud83c Ko\u0308ln " + "京" * 500))
    assert window["words"].tolist() == [1, 2, 0, 0, 0, 0, 7, 0]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("config.json", "config_path", "path", r"config\.json is damaged \('config_path' is"),
        ("tiny.json", "{", "[", r"tiny\.json is damaged"),
        ("tiny.json", '"filters"', '"f"', "not an architecture .*'filters' is missing"),
        ("tiny.json", "relu", "gelu", "'gelu' is missing or unknown"),
        ("tiny.json", ": 12", ": 2", "max_characters_per_token is too small"),
        ("tiny.json", '"cnn"', '"lstm"', "token_embedder 'lstm'.* only the published kind"),
        ("tiny.json", '"elmo"', '"lstm"', "encoder 'lstm'.* only the published kind"),
        ("tiny.json", '"char_dim": 3', '"char_dim": 0', "char_dim 0"),
        ("tiny.json", '"dim": 5', '"dim": 6', "do not fit .* size mismatch"),
        ("tiny.json", '"n_layers": 2', '"n_layers": 1', "backward_layer_1.* is left over"),
        ("tiny.json", '"n_layers": 2', '"n_layers": 3', "forward_layer_2.* is missing"),
        ("char.dic", "<bow>", "<cow>", r"char\.dic is damaged \(it lacks <bow>"),
        ("word.dic", "nach\t5\n", "", r"word\.dic is damaged \(a row is missing"),
        ("word.dic", "\t5", "\tfive", r"word\.dic is damaged"),
        ("word.dic", "Oslo\t9\n", "", "do not fit its dictionaries"),
    ],
)
def test_a_damaged_or_unsupported_folder(folder, name, old, new, message):
    replace(folder / name, old, new)
    with pytest.raises(LaminerError, match=message):
        load(folder)


@pytest.mark.parametrize(
    "name", ["config.json", "char.dic", "word.dic", "encoder.pkl", "token_embedder.pkl"]
)
def test_a_file_that_is_cut_off_or_missing_is_named(folder, name):
    content = (folder / name).read_bytes()
    for length in (0, len(content) // 3):
        (folder / name).write_bytes(content[:length])
        with pytest.raises(LaminerError, match=f"{name} is damaged"):
            load(folder)
    (folder / name).unlink()
    with pytest.raises(LaminerError, match=f"Cannot read .*{name}: No such file"):
        load(folder)


def test_a_pickle_is_never_run(folder):
    class MakesAFolder:
        def __reduce__(self):
            return Path.mkdir, (folder / "made",)

    torch.save({"weight": MakesAFolder()}, folder / "encoder.pkl")
    with pytest.raises(LaminerError, match="not a file of tensors alone"):
        load(folder)
    assert not (folder / "made").exists()


def test_its_layers_cannot_be_chosen(folder):
    with pytest.raises(LaminerError, match="Remove encoder_layers"):
        load(folder, encoder_layers=[1])


@pytest.mark.slow
def test_the_exported_graphs_equal_pytorch_in_every_shape(monkeypatch):
    encoder = load(STORED / "characters")
    _, graph = export_encoder(encoder)
    monkeypatch.setattr(int8, "_MIN_WEIGHTS", 20)
    rounded = int8.with_int8_products(graph, encoder.text.windows(SHAPES[1]))
    read, read_rounded = reader(graph, encoder), reader(rounded, encoder)
    for text in SHAPES:
        expected = encoder.read(text)
        np.testing.assert_allclose(read(text), expected, atol=1e-4)
        assert (read_rounded(text) - expected).std() < 0.05 * expected.std()


@pytest.mark.slow
@pytest.mark.parametrize("fine_tune", [False, True])
def test_a_trained_model_tags_without_pytorch_or_the_folder(folder, tmp_path, fine_tune):
    settings = {"encoder": str(folder), "fine_tune_encoder": fine_tune, "epochs": 6}
    trainer = start(toy.corpus(60), preset="bilstm-crf", **settings)
    text = " ".join(document.text for document in toy.corpus(5, seed=1))
    expected = finish(trainer).tag(text).entities
    assert expected
    assert (digest_encoder(trainer.encoder) != trainer.encoder_digest) == fine_tune
    for name, content in export_model(trainer, "bilstm-crf").contents().items():
        (tmp_path / name).write_bytes(content)
    shutil.rmtree(folder)
    script = (
        "import sys; sys.modules['torch'] = None; import laminer; "
        "print([e.score for e in laminer.load(sys.argv[1]).tag(sys.argv[2]).entities])"
    )
    scores = json.loads(subprocess.check_output([sys.executable, "-c", script, tmp_path, text]))
    assert scores == pytest.approx([entity.score for entity in expected], abs=5e-3)
