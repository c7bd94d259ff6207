"""The `multi-context` preset (Chen et al., AACL 2020), and `taglm`, which lacks its two contexts.

Numbers in brackets are the paper's equations. docs/multi-context.md lists the readings chosen.
"""

import torch
from torch import Tensor, nn

from laminer.features.batches import WindowSettings
from laminer.features.passages import MAX_SENTENCES
from laminer.features.vocabulary import RARE_WORD
from laminer.layers.attention.sentences import AttentionPooling, SelfAttention, SharedAttention
from laminer.layers.characters.embedding import CharacterEmbedding
from laminer.layers.characters.rnn import CharacterRNN
from laminer.layers.dropout import Dropout
from laminer.layers.recurrent.birnn import BiRNN
from laminer.layers.rows import SENTENCE_INPUTS, TOKEN_INPUTS, Rows
from laminer.models.network import Network, Scores, Task, Tensors
from laminer.settings.presets import MultiContextSettings

_POSITIONS = 100


class WordContext(nn.Module):
    """Section 3.3: p^label = softmax(W₂ tanh(W₁ [c; w; p] + b₁) + b₂) (8-9), before the softmax."""

    def __init__(self, settings: MultiContextSettings, task: Task, word_width: int) -> None:
        super().__init__()
        self.positions = nn.Embedding(_POSITIONS, settings.position_width)
        self.hidden = nn.Linear(word_width + settings.position_width, settings.classifier_width)
        self.scores = task.scores(settings.classifier_width)

    def forward(self, words: Tensor, positions: Tensor) -> Tensor:
        placed = torch.cat([words, self.positions(positions.clamp(max=_POSITIONS - 1))], dim=1)
        return self.scores(self.hidden(placed).tanh())


class DocumentContext(nn.Module):
    """Section 3.2: a vector d_i for each sentence, from all sentences of its document."""

    def __init__(self, settings: MultiContextSettings) -> None:
        super().__init__()
        width, inner = settings.sentence_total_width, settings.pooling_width
        self.pooling = AttentionPooling(
            input_width=settings.bottom_total_width, attention_width=inner
        )
        self.dropout = Dropout(settings.dropout)
        self.gru = BiRNN("GRU", input_width=settings.bottom_total_width, width=width)
        self.attention: nn.Module
        match settings.document_attention:  # Table 6
            case "multi-head":
                self.attention = SelfAttention(
                    width=width, n_heads=settings.n_heads, head_width=settings.head_width
                )
            case "self":
                self.attention = SelfAttention(width=width, n_heads=1, head_width=width)
            case "neural":
                self.attention = SharedAttention(input_width=width, attention_width=inner)

    def forward(self, states: Tensor, words: Rows, sentences: Rows) -> Tensor:
        """h^word [sentences, steps, d_wh] -> [sentences, d_sh]"""
        pooled = self.dropout(self.pooling(states, words.mask))
        in_order = self.gru(pooled, sentences.items, sentences.lengths)  # (5)
        return sentences.flatten(self.attention(in_order, sentences.mask))  # (6-7)


class MultiContextNetwork(Network):
    window_settings = WindowSettings(
        by_sentence=True,
        row_tokens=64,
        passage_sentences=MAX_SENTENCES,
        batch_tokens=512,
    )
    word_inputs = ("vectors", "characters", "frequent_words")
    context_inputs = ("word_ids", *TOKEN_INPUTS, *SENTENCE_INPUTS)

    def __init__(self, settings: MultiContextSettings, task: Task) -> None:
        super().__init__(settings, task)
        self.settings = settings
        self.document_fusion = settings.document_fusion if settings.use_document_context else None
        self.word_fusion = settings.word_fusion if settings.use_word_context else None
        vocabulary = task.vocabulary

        self.characters = CharacterEmbedding(vocabulary, width=settings.character_width)
        self.character_gru = CharacterRNN(
            "GRU",
            input_width=settings.character_width,
            width=settings.character_total_width,
            n_layers=2,
            dropout=settings.dropout,
        )
        # Fine-tuning is a trained change to each vector, so an unseen word keeps its own.
        self.vector_changes = nn.Embedding(
            1 + len(vocabulary.frequent_words), vocabulary.vectors.width, padding_idx=RARE_WORD
        )
        nn.init.zeros_(self.vector_changes.weight)
        word_width = self.character_gru.width + vocabulary.vectors.width

        def labels_at(place: str) -> int:
            return task.n_layers * len(task.tags) if self.word_fusion == place else 0

        self.word_context = WordContext(settings, task, word_width) if self.word_fusion else None
        self.document_context = DocumentContext(settings) if self.document_fusion else None
        self.dropout = Dropout(settings.dropout)
        input_width = word_width + labels_at("input")
        self.sentence_start = None  # <BOS>
        if self.document_fusion == "replace":
            self.sentence_start = nn.Parameter(0.1 * torch.randn(input_width))
        self.bottom = BiRNN("GRU", input_width=input_width, width=settings.bottom_total_width)
        middle_width = self.bottom.width + labels_at("bottom") + sum(self.evidence_widths)
        if self.document_fusion == "concatenate":
            middle_width += settings.sentence_total_width
        self.top = BiRNN("GRU", input_width=middle_width, width=settings.top_total_width)
        self.scores = task.scores(self.top.width + labels_at("crf"), settings.pairwise_crf)

    def encode_words(self, words: Tensors) -> Tensor:
        spelled = self.character_gru(*self.characters(words["characters"]))
        vectors = self.settings.vector_scale * words["vectors"]
        return torch.cat(
            [spelled, vectors + self.vector_changes(words["frequent_words"])], 1
        )  # (1)

    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores:
        rows = Rows.of_tokens(tokens)
        words = word_states.index_select(0, tokens["word_ids"])
        auxiliary, labels = [], {}
        if self.word_context:
            word_scores = self.word_context(words, rows.positions)
            auxiliary.append((self.settings.word_loss_weight, word_scores))  # (10-11)
            labels[self.word_fusion] = word_scores.softmax(dim=2).flatten(1)

        def with_labels(place: str, *parts: Tensor) -> Tensor:  # Table 5
            return torch.cat([*parts, labels[place]] if place in labels else parts, dim=1)

        bottom = self._read_bottom(self.dropout(with_labels("input", words)), rows)
        middle = with_labels("bottom", rows.flatten(bottom), *self.evidence(tokens))
        document = None
        if self.document_context:
            document = self.document_context(bottom, rows, Rows.of_sentences(tokens))
        top = self._read_top(middle, document, rows)
        return self.scores(with_labels("crf", rows.flatten(top))), auxiliary  # (3)

    def _read_bottom(self, inputs: Tensor, rows: Rows) -> Tensor:
        """h^word (2), [sentences, steps, d_wh]"""
        if self.sentence_start is None:
            return self.bottom(inputs, rows.items, rows.lengths)
        start = self.sentence_start.expand(rows.items.shape[0], -1)
        return _after_start(self.bottom, self.dropout(start), inputs, rows)

    def _read_top(self, middle: Tensor, document: Tensor | None, rows: Rows) -> Tensor:
        """h^seq (2), from [h^word; LM] [tokens, width] and d_i by one of Table 4's fusions."""

        def widened(states: Tensor) -> Tensor:  # zeros in the place of LM
            return nn.functional.pad(states, (0, middle.shape[1] - states.shape[1]))

        if document is not None and self.document_fusion == "add":
            middle = middle + widened(document.index_select(0, rows.owners))
        if document is not None and self.document_fusion == "concatenate":
            middle = torch.cat([middle, document.index_select(0, rows.owners)], dim=1)
        inputs = self.dropout(middle)
        if document is not None and self.document_fusion == "replace":
            return _after_start(self.top, self.dropout(widened(document)), inputs, rows)
        initial = document if self.document_fusion == "initialize" else None
        return self.top(inputs, rows.items, rows.lengths, initial)


def _after_start(gru: BiRNN, start: Tensor, inputs: Tensor, rows: Rows) -> Tensor:
    """Read `start` [sentences, width] at position 0, then drop that position."""
    firsts = torch.arange(start.shape[0], device=start.device)[:, None] + inputs.shape[0]
    items = torch.cat([firsts, rows.items], dim=1)
    return gru(torch.cat([inputs, start]), items, rows.lengths + 1)[:, 1:]
