"""The settings of the papers' baselines, with their published values as defaults."""

from typing import Self

from pydantic import model_validator

from laminer.settings.presets import (
    Architecture,
    Count,
    Natural,
    Optimizer,
    PaperSettings,
    Positive,
    Schedule,
    Share,
    Weight,
    Width,
)


class BaselineSettings(PaperSettings):
    """Plain SGD on shuffled sentences, with word vectors that are fine-tuned."""

    optimizer: Optimizer = "sgd"
    schedule: Schedule = "constant"
    max_gradient_norm: Weight = 5.0
    n_frequent_words: Natural = 100_000
    min_word_count: Count = 1


class BilstmCrfSettings(BaselineSettings):
    """Huang et al. 2015."""

    network = "laminer.models.bilstm_crf:BilstmCrfNetwork"
    paper_vectors = "SENNA"
    usual_epochs = 10

    batch_sentences: Natural = 7  # about 100 tokens
    learning_rate: Positive = 0.1
    sentence_width: Width = 300  # per direction
    dropout: Share = 0.0
    use_spelling: Architecture[bool] = True
    use_word_ngrams: Architecture[bool] = True


class BilstmCnnSettings(BaselineSettings):
    """Chiu and Nichols 2016."""

    network = "laminer.models.bilstm_cnn:BilstmCnnNetwork"
    paper_vectors = "SENNA"
    usual_epochs = 80

    batch_sentences: Natural = 9
    learning_rate: Positive = 0.0105
    partial_matches: bool = True
    character_width: Width = 25
    n_character_filters: Width = 53
    sentence_width: Width = 275
    dropout: Share = 0.68

    @model_validator(mode="after")
    def _check_crf(self) -> Self:
        if self.pairwise_crf:
            raise ValueError("its scores are log-probabilities of tags, so not pairwise_crf's")
        return self


class NeuralNerSettings(BaselineSettings):
    """Lample et al. 2016."""

    network = "laminer.models.neural_ner:NeuralNerNetwork"
    paper_vectors = "skip-n-gram vectors"
    usual_epochs = 100

    batch_sentences: Natural = 1
    learning_rate: Positive = 0.005
    character_width: Width = 25
    character_lstm_width: Width = 25  # per direction
    sentence_width: Width = 100
    hidden_width: Width = 100
    dropout: Share = 0.5
    blank_singleton_prob: Share = 0.5


class ContextualStringsSettings(BaselineSettings):
    """Akbik et al. 2018, with Flair's defaults."""

    network = "laminer.models.contextual_strings:ContextualStringsNetwork"
    paper_vectors = "GloVe"
    usual_epochs = 150

    batch_sentences: Natural = 32
    learning_rate: Positive = 0.1
    schedule: Schedule = "plateau"
    n_frequent_words: Natural = 0
    sentence_width: Width = 256
    dropout: Share = 0.5
    blank_token_prob: Share = 0.05

    @model_validator(mode="after")
    def _check_language_model(self) -> Self:
        if self.encoder == "none":
            raise ValueError(
                "it needs an --encoder: a folder made by `laminer pretrain`, or one that holds "
                "Flair's forward and backward .pt files"
            )
        return self


class TransformerSettings(PaperSettings):
    """Beltagy et al. 2019: a fine-tuned encoder's top layer, into a CRF."""

    network = "laminer.models.transformer:TransformerNetwork"
    usual_epochs = 4

    encoder: str = "google-bert/bert-base-cased"
    fine_tune_encoder: Architecture[bool] = True
    vectors: str | None = "none"
    n_frequent_words: Natural = 0
    batch_tokens: Count = 400
    min_steps: Count = 200
    optimizer: Optimizer = "adamw"
    weight_decay: Weight = 0.01
    warmup_share: Share = 0.1
    dropout: Share = 0.1

    @model_validator(mode="after")
    def _check_language_model(self) -> Self:
        if self.encoder == "none":
            raise ValueError("it needs an --encoder")
        return self


class CollaboNetSettings(BaselineSettings):
    """Yoon et al. 2019. An epoch is a round, in which each corpus's model is the target once."""

    network = "laminer.models.collabonet:CollaboNet"
    paper_vectors = "vectors from PubMed"
    has_model_per_corpus = True
    usual_epochs = 30

    batch_sentences: Count = 10
    optimizer: Optimizer = "adagrad"
    learning_rate: Positive = 0.01
    schedule: Schedule = "decay"
    max_nesting: Count = 1
    solo_share: Share = 0.5  # of the epochs, before the models see each other
    character_width: Width = 30
    n_character_filters: Width = 200  # of each of the widths 3, 5 and 7
    sentence_width: Width = 300
    character_dropout: Share = 0.5
    dropout: Share = 0.3

    @model_validator(mode="after")
    def _check_nesting(self) -> Self:
        if self.max_nesting > 1:
            raise ValueError("it has a layer of tags for each corpus, and so no nesting")
        return self
