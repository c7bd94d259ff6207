"""Language models in their real file formats, with a few random weights."""

import json

import h5py
import numpy as np
import torch
import toy
import transformers
from tokenizers import ByteLevelBPETokenizer, Tokenizer, models, pre_tokenizers, processors

SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "max_position_embeddings": 66,
    "initializer_range": 0.2,
}


def _save(folder, tokenizer, config, unknown):
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token=unknown)
    wrapped.save_pretrained(folder)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def bert(folder):
    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ".", *letters, *(f"##{c}" for c in letters)]
    tokenizer = Tokenizer(models.WordPiece({p: i for i, p in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    config = transformers.BertConfig(vocab_size=len(pieces), **SIZES)
    return _save(folder, tokenizer, config, "[UNK]")


def roberta(folder, model_type="roberta", **changes):
    """Another `model_type` gives that architecture over RoBERTa's kind of tokenizer."""
    trained = ByteLevelBPETokenizer()
    texts = [document.text for document in toy.corpus(50)]
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    trained.train_from_iterator(texts, 400, special_tokens=special, show_progress=False)
    tokenizer = Tokenizer.from_str(trained.to_str())
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    sizes = SIZES | {"vocab_size": tokenizer.get_vocab_size()} | changes
    ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(model_type, **sizes, **ids)
    return _save(folder, tokenizer, config, "<unk>")


def modernbert(folder):
    return roberta(folder, "modernbert", local_attention=8, cls_token_id=0, sep_token_id=2)


def longformer(folder):
    return roberta(folder, "longformer", attention_window=[8, 8, 8])


def bertweet(folder):
    (folder / "vocab.txt").write_text("a 1\nt@@ 1\n")
    (folder / "bpe.codes").write_text("t r 1\n")
    config = transformers.RobertaConfig(vocab_size=9, tokenizer_class="BertweetTokenizer", **SIZES)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def elmo(folder):
    characters = {"embedding": {"dim": 3}, "filters": [[1, 2], [3, 4]], "n_highway": 1}
    characters |= {"activation": "relu", "max_characters_per_token": 12}
    lstm = {"dim": 5, "projection_dim": 4, "n_layers": 2, "cell_clip": 3, "proj_clip": 3}
    options = {"char_cnn": characters, "lstm": lstm | {"use_skip_connections": True}}
    (folder / "options.json").write_text(json.dumps(options))
    shapes = {"char_embed": (261, 3), "CNN_proj/W_proj": (6, 4), "CNN_proj/b_proj": (4,)}
    for i, (size, count) in enumerate(characters["filters"]):
        shapes |= {f"CNN/W_cnn_{i}": (1, size, 3, count), f"CNN/b_cnn_{i}": (count,)}
    for part in ("transform", "carry"):
        shapes |= {f"CNN_high_0/W_{part}": (6, 6), f"CNN_high_0/b_{part}": (6,)}
    for cell in (f"RNN_{d}/RNN/MultiRNNCell/Cell{i}/LSTMCell" for d in (0, 1) for i in (0, 1)):
        shapes |= {f"{cell}/W_0": (8, 20), f"{cell}/B": (20,), f"{cell}/W_P_0": (5, 4)}
    generator = np.random.default_rng(0)
    with h5py.File(folder / "weights.hdf5", "w") as stored:
        for name, shape in shapes.items():
            stored[name] = generator.normal(0, 0.5, shape).astype(np.float32)
    return folder
