// The BiLSTM of laminer/layers/recurrent/lane_lstm.py, over rows of whole sentences.
//
// A token's input is the sum of its word's state, its white space and its phrase matches. The gates
// are linear in that, so each part's share is computed once, and a step only multiplies the state.
#pragma once

#include "../text/tokens.h"
#include "../words/cache.h"
#include "dense.h"

namespace laminer {

class BiLstm {
 public:
  // A token or the separator between two sentences. Shares hold both directions' gates.
  struct Step {
    const int16_t* word;
    const float* layout;
    int16_t* state;  // where its two states go; null if it is only context
    float word_step;
  };
  using Row = std::span<const Step>;

  BiLstm(const Weights& stored, size_t input_width, size_t lexicon_width)
      : n_units_(stored.size("sentence_lstm.state_weights", 2)),
        width_(padded(n_units_)),
        state_scale_(unit_scale(2 * n_units_)) {
    Linear inputs(0, input_width);
    for (size_t direction : {0, 1}) {
      inputs.append(gate_layer(stored, "sentence_lstm.input_weights", direction, input_width));
      Linear recurrent = gate_layer(stored, "sentence_lstm.state_weights", direction, n_units_);
      auto bias =
          stored.take("sentence_lstm.bias", {2, 4 * n_units_}).subspan(direction * 4 * n_units_);
      for (size_t row = 0; row < 4 * n_units_; ++row) recurrent.bias[place_of(row)] = bias[row];
      recurrent_[direction] = Dense(recurrent, state_scale_);
    }
    from_word_ = Dense(inputs);

    no_word_.assign(n_gates(), 0);
    layouts_.assign((kSpacings + 1 + lexicon_width) * n_gates(), 0);
    auto spacing = stored.take("spacing.weight", {kSpacings, input_width});
    for (size_t kind = 0; kind < kSpacings; ++kind) {
      inputs.add_product(&spacing[kind * input_width], 1, 1, &layouts_[kind * n_gates()]);
    }
    auto separator = stored.take("sentence_lstm.separator", {1, input_width});
    inputs.add_product(separator.data(), 1, 1, &layouts_[kSpacings * n_gates()]);
    if (!lexicon_width && !stored.has("from_lexicon.weight")) return;
    auto matches = stored.take("from_lexicon.weight", {input_width, lexicon_width});
    for (size_t feature = 0; feature < lexicon_width; ++feature) {
      float* share = &layouts_[(kSpacings + 1 + feature) * n_gates()];
      inputs.add_product(&matches[feature], lexicon_width, kMatchScale, share);
    }
  }

  size_t n_units() const { return n_units_; }  // in each direction
  size_t n_gates() const { return 8 * width_; }
  float state_scale() const { return state_scale_; }
  const Dense& from_word() const { return from_word_; }
  const float* from_spacing(Spacing kind) const { return &layouts_[kind * n_gates()]; }
  const float* from_match(size_t feature) const {
    return &layouts_[(kSpacings + 1 + feature) * n_gates()];
  }
  Step separator() const { return {no_word_.data(), from_spacing(kSpacings), nullptr, 0}; }

  // Several rows advance together, so that each weight is loaded once for all of them. A lane
  // takes the next row as soon as its own ends; the longest go first, so that they end together.
  void read(const Kernels& kernels, std::vector<Row>& rows) const {
    std::ranges::sort(rows, std::greater(), &Row::size);
    for (size_t direction : {0, 1}) read_one_way(kernels, rows, direction);
  }

 private:
  static constexpr float kMatchScale = 4;
  static constexpr size_t kLanes = 6;

  // From PyTorch's order [gate, unit] to the kernels' [panel of units, gate, unit]
  size_t place_of(size_t row) const {
    size_t gate = row / n_units_, unit = row % n_units_;
    return (unit / kPanel * 4 + gate) * kPanel + unit % kPanel;
  }

  Linear gate_layer(const Weights& stored, const std::string& name, size_t direction,
                    size_t n_inputs) const {
    auto weights = stored.take(name, {2, 4 * n_units_, n_inputs});
    Linear layer(4 * width_, n_inputs);
    for (size_t row = 0; row < 4 * n_units_; ++row) {
      const float* own = &weights[(direction * 4 * n_units_ + row) * n_inputs];
      std::copy_n(own, n_inputs, layer.row(place_of(row)));
    }
    return layer;
  }

  void read_one_way(const Kernels& kernels, std::span<const Row> waiting, size_t direction) const {
    const size_t n_gates = 4 * width_, shift = direction * n_gates;
    Buffer<float> gates(kLanes * n_gates), cells(kLanes * width_);
    Buffer<int16_t> states(kLanes * width_);
    std::array<Row, kLanes> lanes;  // what is left of each one's row
    auto next = [&](Row row) -> const Step& { return direction ? row.back() : row.front(); };
    for (size_t n_lanes = kLanes;;) {
      for (size_t lane = n_lanes; lane-- > 0;) {
        if (!lanes[lane].empty()) continue;
        float* cell = &cells[lane * width_];
        int16_t* state = &states[lane * width_];
        if (!waiting.empty()) {
          lanes[lane] = waiting.front();
          waiting = waiting.subspan(1);
          std::fill_n(cell, width_, 0);
          std::fill_n(state, width_, 0);
        } else if (lane < --n_lanes) {  // the last lane moves into the gap
          lanes[lane] = lanes[n_lanes];
          std::copy_n(&cells[n_lanes * width_], width_, cell);
          std::copy_n(&states[n_lanes * width_], width_, state);
        }
      }
      if (!n_lanes) return;
      recurrent_[direction].apply(kernels, states.data(), width_, nullptr, n_lanes, gates.data());
      for (size_t lane = 0; lane < n_lanes; ++lane) {
        Row& row = lanes[lane];
        const Step& now = next(row);
        row = row.subspan(1 - direction, row.size() - 1);
        const int16_t* coming = (row.empty() ? now : next(row)).word + shift;
        int16_t* state = &states[lane * width_];
        kernels.lstm_step({&gates[lane * n_gates], now.word + shift, now.word_step,
                           now.layout + shift, coming, &cells[lane * width_], state},
                          width_, state_scale_);
        if (now.state) std::copy_n(state, n_units_, now.state + direction * n_units_);
      }
    }
  }

  size_t n_units_, width_;
  float state_scale_;
  Dense from_word_;
  std::array<Dense, 2> recurrent_;
  Buffer<int16_t> no_word_;
  Buffer<float> layouts_;  // a share for each kind of white space, the separator, and each match
};

}  // namespace laminer
