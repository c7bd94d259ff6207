"""Real token-per-line files, against counts made independently."""

import pytest

import laminer

# name: documents (None if unmarked), sentences, entities
COUNTS = {
    "conll2003-en/eng.train": (946, 14041, 23499),
    "conll2003-en/eng.testa": (216, 3250, 5942),
    "conll2003-en/eng.testb": (231, 3453, 5648),
    "conll2003-de/train.txt": (553, 12153, 11851),
    "conll2003-de/original/deu.testa": (201, 2867, 4833),
    "conll2002-nl/ned.train": (287, 15806, 13344),
    "conll2002-nl/ned.testb": (119, 5195, 3941),
    "wikigold/wikigold.conll.txt": (145, 1696, 3558),
    "ncbi-disease/conll-mtl/train.tsv": (None, 5424, 5134),
    "scierc/flat-scibert/train.txt": (350, 1861, 5572),
    "jnlpba/test.tsv": (404, 3856, 8662),
    "jnlpba/original/Genia4EReval2.iob2": (404, 3856, 8662),
    "wnut17/wnut17train.conll": (None, 3394, 1975),
    "wnut17/emerging.test.annotated": (None, 1287, 1079),
    "btc/f.conll": (None, 2001, 4376),
    "btc/h.conll": (None, 2001, 3368),
    "germeval2014/NER-de-dev.tsv": (None, 2200, 2674 + 212),
    "uner-en-pud/en_pud-ud-test.iob2": (397, 1000, 1075),
    "crossner/politics/train.txt": (None, 200, 1304),
    "crossner/literature/test.txt": (None, 416, 2266),
    "weibo/weiboNER_2nd_conll.train": (None, 1350, 1895),
}


@pytest.mark.parametrize(("name", "counts"), COUNTS.items())
def test_counts(data, name, counts):
    encoding = "latin-1" if "deu." in name else "utf-8"
    documents = laminer.read(data / "corpora" / name, encoding=encoding)
    assert counts[0] in (None, len(documents))
    assert sum(len(document.sentences) for document in documents) == counts[1]
    assert sum(len(document.entities) for document in documents) == counts[2]


def test_weibo_tokens_are_characters(data):
    document = laminer.read(data / "corpora/weibo/weiboNER_2nd_conll.dev")[0]
    assert {end - start for start, end in document.sentences[0]} == {1}


# name: documents, annotated ones, entities
SAMPLES = {
    "corpora/ncbi-disease/pubtator/NCBItrainset_corpus.txt": (593, 593, 5145),
    "corpora/ncbi-disease/pubtator/NCBIdevelopset_corpus.txt": (100, 100, 787),
    "corpora/ncbi-disease/pubtator/NCBItestset_corpus.txt": (100, 100, 960),
    "corpora/scierc/train.json": (350, 350, 5598),
    "corpora/scierc/dev.json": (50, 50, 811),
    "corpora/scierc/test.json": (100, 100, 1685),
    "corpora/germeval2014/NER-de-test.tsv": (5100, 5100, 6178 + 515),
    "formats/brat": (6, 6, 65),
    "formats/conllu/no_nynorsk-ud-test.conllu": (95, 95, 1010),
    "formats/doccano/export-relation_extraction.jsonl": (1, 1, 4),
    "formats/doccano/old-labeling.jsonl": (2, 2, 11),
    "formats/doccano/old-labeling_text_label.jsonl": (2, 2, 11),
    "formats/hf-jsonl": (10, 10, 25),
    "formats/kaggle-csv": (519, 519, 19341),
    "formats/label-studio": (1 + 102, 1 + 102, 1 + 205),
    "formats/prodigy": (373, 372, 303),
    "formats/spacy": (15, 15, 39),
    "formats/webanno-tsv3": (10, 9, 37),
}


@pytest.mark.parametrize(("name", "counts"), SAMPLES.items())
def test_samples(data, name, counts):
    documents = laminer.read(data / name)
    annotated = sum(document.annotated for document in documents)
    assert (len(documents), annotated, sum(len(d.entities) for d in documents)) == counts


def test_a_sample_with_a_defect_gets_it_named(data):
    with pytest.raises(laminer.LaminerError, match=r'line 3: .*a string under "text"'):
        laminer.read(data / "formats/doccano/test-example.jsonl")
