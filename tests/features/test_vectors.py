import gzip
import json
import re

import msgpack
import numpy as np
import pytest
import safetensors.torch
import spacy
import torch
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from tokenizers import Tokenizer, models, pre_tokenizers

from laminer import LaminerError
from laminer.features.quantization import QuantizedRows
from laminer.features.vector_files import bundled_vectors, read_vectors
from laminer.features.vector_files.spacy import string_key
from laminer.features.vectors import WholeWordVectors, WordVectors

WORDS = ["the", "Oslo", "köln", "0", "US", "us"]
ROWS = np.random.default_rng(0).normal(size=(6, 8)).astype(np.float32)


def scaled(rows):
    centred = rows - rows.mean(axis=0)
    return centred / np.sqrt((centred**2).mean(axis=1, keepdims=True))


def assert_holds(path, words=WORDS, rows=ROWS):
    vectors = WordVectors.from_arrays(read_vectors(str(path), 1000).arrays)
    np.testing.assert_allclose(vectors.lookup(words), scaled(rows), atol=5e-3)


def table(words=WORDS, end="\n"):
    return "".join(" ".join([w, *map(str, row)]) + end for w, row in zip(words, ROWS, strict=True))


@pytest.mark.parametrize(
    "content",
    [table(), "\ufeff" + table(end="\r\n"), "6 8\n" + table(end=" \n"), table().replace(" ", "\t")],
)
def test_text_tables(file, content):
    assert_holds(file(content, "v.txt"))
    assert_holds(file(gzip.compress(content.encode()), "v.txt.gz"))


def test_a_glove_word_with_spaces(file):
    words = [*WORDS[:5], ". . ."]
    assert_holds(file(table(words), "v.txt"), words)


@pytest.mark.parametrize("place", [0, 3, 5])
@pytest.mark.parametrize("kind", ["text", "binary", "no header"])
def test_an_empty_word_is_read_as_gensim_reads_it(tmp_path, kind, place):
    words, path = [*WORDS[:place], "", *WORDS[place + 1 :]], tmp_path / "v.vec"
    binary, has_header = kind == "binary", kind != "no header"
    vectors = KeyedVectors(8)
    vectors.add_vectors(words, ROWS)
    vectors.save_word2vec_format(path, binary=binary, write_header=has_header)
    read = KeyedVectors.load_word2vec_format(path, binary=binary, no_header=not has_header)
    assert_holds(path, words, read[words])


def test_a_word_of_white_space_and_an_indented_table(file):
    words = [*WORDS[:3], "\t", " ", "\u2028"]
    assert_holds(file(table(words), "v.txt"), words)
    assert read_vectors(str(file(" 1996 0.5 0.25\n the 0.1 0.2\n", "v.txt")), 9).width == 2


@pytest.mark.parametrize("binary", [False, True])
def test_word2vec_as_gensim_writes_it(tmp_path, binary):
    vectors = KeyedVectors(8)
    vectors.add_vectors(WORDS, ROWS)
    vectors.save_word2vec_format(tmp_path / "v", binary=binary)
    assert_holds(tmp_path / "v")


def test_a_fasttext_model_gives_the_vectors_that_gensim_computes(tmp_path):
    model = FastText([WORDS] * 5, vector_size=8, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "v.bin"))
    assert_holds(tmp_path / "v.bin", WORDS, model.wv[WORDS])


def test_a_senna_folder(tmp_path):
    for folder in ("hash", "embeddings"):
        (tmp_path / folder).mkdir()
    (tmp_path / "hash/words.lst").write_text("\n".join(WORDS), "utf-8")
    np.savetxt(tmp_path / "embeddings/embeddings.txt", ROWS)
    assert_holds(tmp_path)


def test_a_spacy_folder(tmp_path):
    assert string_key("coffee") == 3197928453018144401  # the example in spaCy's documentation
    vocab = tmp_path / "vocab"
    vocab.mkdir()
    (vocab / "strings.json").write_text(json.dumps(["no vector", *WORDS]))
    (vocab / "key2row").write_bytes(msgpack.packb({string_key(w): i for i, w in enumerate(WORDS)}))
    with (vocab / "vectors").open("wb") as stream:
        np.save(stream, ROWS)
    assert_holds(tmp_path)


def test_every_symbol_of_spacys_that_could_be_a_word_has_spacys_key():
    strings = spacy.strings.StringStore()
    # The rest name flags and features, such as IS_ALPHA and DEPRECATED001.
    words = [s for s in spacy.symbols.IDS if s and not re.match(r"IS_|LIKE_|FLAG|DEPRECATED", s)]
    assert {"number", "ID", "X", "_"} < set(words)
    assert {w: string_key(w) for w in words} == {w: strings[w] for w in words}


def test_reserved_words_get_the_rows_that_spacy_gives(tmp_path):
    words = ["number", "agent", "Oslo", "mark", "root", "ID"]
    pipeline = spacy.blank("en")
    for word, row in zip(words, ROWS, strict=True):
        pipeline.vocab.set_vector(word, row)
    pipeline.vocab.vectors.resize(ROWS.shape)  # without the spare rows, which move the mean
    pipeline.to_disk(tmp_path)
    assert_holds(tmp_path, words, np.array([pipeline.vocab[word].vector for word in words]))


def test_the_bundled_table_has_spacys_reserved_words_and_tells_cases_apart():
    vectors = bundled_vectors()

    def nearest(word, *others):
        own, *rest = vectors.lookup([word, *others])
        return others[np.argmax(np.array(rest) @ own)]

    # A missing word would be given the vector of another spelling.
    for word in ("number", "agent", "mark", "root", "bush"):
        lower, title = vectors.lookup([word, word.title()])
        assert lower.any()
        assert not np.array_equal(lower, title)
    assert nearest("Bush", "shrub", "Clinton") == "Clinton"
    assert nearest("bush", "Clinton", "shrub") == "shrub"


def test_an_encoder_folder(tmp_path):
    pieces = {piece: i for i, piece in enumerate(["[UNK]", "Os", "##lo", "the", "a", "b"])}
    tokenizer = Tokenizer(models.WordPiece(pieces, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(["[UNK]"])
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "config.json").write_text("{}")
    weights = {"bert.embeddings.word_embeddings.weight": torch.tensor(ROWS).bfloat16()}
    safetensors.torch.save_file(weights, tmp_path / "model.safetensors")
    vectors = WordVectors.from_arrays(read_vectors(str(tmp_path), 1000).arrays)
    oslo, unknown = vectors.lookup(["Oslo", "zzz"])
    expected = scaled(ROWS)[1:3].sum(axis=0)
    np.testing.assert_allclose(oslo, expected / np.sqrt((expected**2).mean()), atol=0.02)
    assert not unknown.any()


def test_real_glove(data):
    vectors = read_vectors(str(data / "formats/glove/glove.6B.50d-first-2000.txt"), 10_000)
    he, she, percent = vectors.lookup(["He", "she", "percent"])
    assert vectors.width == 50
    assert he @ she > 25 > he @ percent


def test_spellings_that_are_tried():
    vectors = WholeWordVectors.build(zip(WORDS, range(6), strict=True), ROWS)
    found = vectors.lookup(["The", "OSLO", "oslo", "US", "us", "1996", "missing"])
    np.testing.assert_allclose(found[:-1], scaled(ROWS)[[0, 1, 1, 4, 5, 3]], atol=5e-3)
    assert not found[-1].any()


def test_rows_past_the_limit_are_left_out_with_a_warning(file, caplog):
    vectors = read_vectors(str(file(table(), "v.txt")), 2)
    assert vectors.lookup(WORDS).any(axis=1).tolist() == [True] * 2 + [False] * 4
    assert "only the first 2 rows" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no word vectors"),
        ("a 1 2\nb 1\n", "line 2: expected a word and 2"),
        ("a 1 2\nb 0.125 2 3\n", "line 2: expected a word and 2"),
        ("a 1 2\n 0.5\n", "line 2: expected a word and 2"),
        ("a 1,5 2,5\n", "line 1"),
        ("a nan 1\n", "NaN"),
        ("3 2\na 1 2\n", "promises 3 rows"),
        (b"2 2\na \0\0\0\0\0\0\0\0b \0", "cut off"),
        (b"PK\x03\x04", "zip archive"),
    ],
)
def test_a_defective_table(file, content, message):
    with pytest.raises(LaminerError, match=message):
        read_vectors(str(file(content, "v.txt")), 1000)


def test_a_mistyped_path_is_not_taken_for_a_hub_name():
    with pytest.raises(LaminerError, match="No such file"):
        read_vectors("vectors/glove.txt", 1000)


def test_quantised_rows_stay_close():
    rows = np.random.default_rng(0).normal(size=(3000, 20)).astype(np.float32)
    restored = QuantizedRows.fit(rows).take(np.arange(3000))[:, :20]
    assert ((restored - rows) ** 2).mean() < 0.2
