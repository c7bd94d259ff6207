// The kernels, over the vector type of the file that includes this one. That file defines Floats,
// Ints and Pairs with kLanes lanes, Doubles, their operations, and a tile that fits its registers.

// e^x = 2^n e^r, with n = round(x / ln 2) and a minimax polynomial for |r| ≤ ln 2 / 2
inline Floats exponential(Floats x, float limit) {
  x = minimum(maximum(x, splat(-limit)), splat(limit));
  Ints n = rounded(mul(x, splat(1.44269504f)));
  Floats r = fused(to_floats(n), splat(-0.693147181f), x);
  Floats p = fused(splat(0.00829765508f), r, splat(0.0419153820f));
  p = fused(p, r, splat(0.166675747f));
  p = fused(p, r, splat(0.499988949f));
  p = fused(p, r, splat(0.999999692f));
  return mul(fused(p, r, splat(1.00000007f)), power_of_two(n));
}

// 1 + e^(factor · x), small enough for the product of two. Its results end in 16 bits, so a shorter
// polynomial serves: for 2^r with |r| ≤ 1/2, to three parts in a million.
inline Floats one_plus_exp(Floats x, float factor) {
  x = minimum(maximum(mul(x, splat(factor * 1.44269504f)), splat(-57)), splat(57));
  Ints n = rounded(x);
  Floats r = sub(x, to_floats(n));
  Floats p = fused(splat(0.00957010188f), r, splat(0.0559178604f));
  p = fused(p, r, splat(0.240247448f));
  p = fused(p, r, splat(0.693121815f));
  return fused(fused(p, r, splat(0.999999261f)), power_of_two(n), splat(1));
}

// σ(gate) tanh(x) = (e^2x - 1) / ((e^2x + 1) (1 + e^-gate)), which takes one division
inline Floats gated_tanh(Floats gate, Floats x) {
  Floats above = one_plus_exp(x, 2);
  return divide(sub(above, splat(2)), mul(above, one_plus_exp(gate, -1)));
}

// NaN becomes the lower bound.
inline void store_rounded(int16_t* out, Floats x) {
  store(out, rounded(minimum(maximum(x, splat(-32767)), splat(32767))));
}

inline float total(Floats x) {
  float lanes[kLanes], sum = 0;
  store(lanes, x);
  for (float lane : lanes) sum += lane;
  return sum;
}

struct Tile {
  const PackedMatrix& matrix;
  const int16_t* rows;
  size_t stride;
  const float* row_steps;
  float* out;
  size_t column;
};

template <size_t Rows, size_t Vectors>
inline void multiply_tile(const Tile& tile) {
  const PackedMatrix& matrix = tile.matrix;
  const int16_t* weights[Vectors];
  Ints sums[Rows][Vectors];
  for (size_t v = 0; v < Vectors; ++v) {
    size_t column = tile.column + v * kLanes;
    weights[v] = matrix.weights + 2 * (column / kPanel * matrix.n_pairs * kPanel + column % kPanel);
    for (size_t r = 0; r < Rows; ++r) sums[r][v] = zeros();
  }
  for (size_t pair = 0; pair < matrix.n_pairs; ++pair) {
    Pairs columns[Vectors];
    for (size_t v = 0; v < Vectors; ++v) columns[v] = load_pairs(weights[v] + 2 * kPanel * pair);
    for (size_t r = 0; r < Rows; ++r) {
      Pairs inputs = splat_pair(tile.rows + r * tile.stride + 2 * pair);
      for (size_t v = 0; v < Vectors; ++v)
        sums[r][v] = add_products(sums[r][v], columns[v], inputs);
    }
  }
  for (size_t r = 0; r < Rows; ++r) {
    Floats row_step = splat(tile.row_steps ? tile.row_steps[r] : 1);
    for (size_t v = 0; v < Vectors; ++v) {
      size_t column = tile.column + v * kLanes;
      Floats step = mul(row_step, load(matrix.steps + column));
      store(tile.out + r * matrix.width + column,
            fused(to_floats(sums[r][v]), step, load(matrix.bias + column)));
    }
  }
}

template <size_t Rows, size_t Vectors>
void multiply_part(const Tile& tile, size_t n_rows, size_t n_vectors) {
  if constexpr (Rows > 1) {
    if (n_rows < Rows) return multiply_part<Rows - 1, Vectors>(tile, n_rows, n_vectors);
  }
  if constexpr (Vectors * kLanes > kPanel) {
    if (n_vectors < Vectors) return multiply_part<Rows, Vectors - 1>(tile, n_rows, n_vectors);
  }
  multiply_tile<Rows, Vectors>(tile);
}

void multiply(const PackedMatrix& matrix, const int16_t* rows, size_t stride,
              const float* row_steps, size_t n_rows, float* out) {
  // Columns are the outer loop, so that their weights stay in the first-level cache.
  for (size_t column = 0; column < matrix.width; column += kTileVectors * kLanes) {
    for (size_t row = 0; row < n_rows; row += kTileRows) {
      const float* steps = row_steps ? row_steps + row : nullptr;
      Tile tile{matrix, rows + row * stride, stride, steps, out + row * matrix.width, column};
      multiply_part<kTileRows, kTileVectors>(tile, n_rows - row, (matrix.width - column) / kLanes);
    }
  }
}

float quantize(const float* row, size_t width, float floor, int16_t* out) {
  Floats squares = splat(0);
  for (size_t i = 0; i < width; i += kLanes) {
    Floats x = maximum(load(row + i), splat(floor));
    squares = fused(x, x, squares);
  }
  // No number is larger than its row's length, so this bound serves for both.
  float step = std::sqrt(total(squares) + 1e-20f) / kLargestInput;
  for (size_t i = 0; i < width; i += kLanes) {
    store_rounded(out + i, mul(maximum(load(row + i), splat(floor)), splat(1 / step)));
  }
  return step;
}

inline Floats gate_input(const LstmStep& step, size_t at) {
  Floats others = add(load(step.from_state + at), load(step.from_layout + at));
  return fused(to_floats(load(step.from_word + at)), splat(step.word_step), others);
}

// c = σ(f) c + σ(i) tanh(g), h = σ(o) tanh(c). Two loops overlap better than one long chain.
void lstm_step(const LstmStep& given, size_t width, float state_scale) {
  const LstmStep step = given;  // a copy, which the stores below cannot alias
  for (size_t i = 0; i < 4 * width; i += 32) prefetch(step.coming_word + i);
  for (size_t unit = 0; unit < width; unit += kLanes) {
    size_t at = unit / kPanel * 4 * kPanel + unit % kPanel;
    Floats kept = divide(load(step.cell + unit), one_plus_exp(gate_input(step, at + kPanel), -1));
    Floats added = gated_tanh(gate_input(step, at), gate_input(step, at + 2 * kPanel));
    store(step.cell + unit, add(kept, added));
  }
  for (size_t unit = 0; unit < width; unit += kLanes) {
    size_t at = unit / kPanel * 4 * kPanel + unit % kPanel;
    Floats state = gated_tanh(gate_input(step, at + 3 * kPanel), load(step.cell + unit));
    store(step.state + unit, rounded(mul(state, splat(state_scale))));
  }
}

void pool_windows(const float* const* rows, size_t n_places, size_t width, float* out) {
  for (size_t i = 0; i < width; i += kLanes) {
    Floats best = splat(-1e4f);
    for (const float* const* row = rows; row < rows + 3 * n_places; row += 3) {
      best = maximum(add(add(load(row[0] + i), load(row[1] + i)), load(row[2] + i)), best);
    }
    store(out + i, best);
  }
}

void recall(const float* total, const float* own, float gate, float scale, size_t width,
            int16_t* out) {
  for (size_t i = 0; i < width; i += kLanes) {
    store_rounded(out + i, mul(fused(load(own + i), splat(-gate), load(total + i)), splat(scale)));
  }
}

void add_scaled(float* sum, const float* row, float factor, size_t width) {
  for (size_t i = 0; i < width; i += kLanes) {
    store(sum + i, fused(load(row + i), splat(factor), load(sum + i)));
  }
}

void tanh(const float* row, size_t width, float* out) {
  for (size_t i = 0; i < width; i += kLanes) {
    store(out + i, sub(splat(1), divide(splat(2), one_plus_exp(load(row + i), 2))));
  }
}

// x Φ(x) = max(x, 0) - |x| erfc(|x| / √2) / 2, with Abramowitz and Stegun's 7.1.26 for erfc
void gelu(float* row, size_t width) {
  for (size_t i = 0; i < width; i += kLanes) {
    Floats x = load(row + i), size = maximum(x, sub(splat(0), x));
    Floats t = divide(splat(1), fused(size, splat(0.3275911f * 0.70710678f), splat(1)));
    Floats p = fused(splat(1.061405429f), t, splat(-1.453152027f));
    p = fused(p, t, splat(1.421413741f));
    p = fused(p, t, splat(-0.284496736f));
    p = mul(fused(p, t, splat(0.254829592f)), t);
    Floats tail = mul(p, exponential(mul(mul(x, x), splat(-0.5f)), 40));
    store(row + i, fused(mul(size, splat(-0.5f)), tail, maximum(x, splat(0))));
  }
}

void exp(float* row, size_t width) {
  for (size_t i = 0; i < width; i += kLanes) store(row + i, exponential(load(row + i), 80));
}

// Partial results in eight lanes let the compiler vectorise a reduction without reordering it.
constexpr size_t kParts = 8;

float largest(const float* row, size_t size) {
  float parts[kParts], top = row[size - 1];
  for (float& part : parts) part = top;
  size_t i = 0;
  for (; i + kParts <= size; i += kParts) {
    for (size_t j = 0; j < kParts; ++j) parts[j] = row[i + j] > parts[j] ? row[i + j] : parts[j];
  }
  for (; i < size; ++i) top = row[i] > top ? row[i] : top;
  for (float part : parts) top = part > top ? part : top;
  return top;
}

inline double sum_of(const double* row, size_t size) {
  double parts[kParts] = {}, rest = 0;
  size_t i = 0;
  for (; i + kParts <= size; i += kParts) {
    for (size_t j = 0; j < kParts; ++j) parts[j] += row[i + j];
  }
  for (; i < size; ++i) rest += row[i];
  for (size_t j = 0; j < 4; ++j) parts[j] += parts[j + 4];
  return rest + ((parts[0] + parts[1]) + (parts[2] + parts[3]));
}

void mix_rows(const double* __restrict weights, const double* __restrict matrix, size_t size,
              double negligible, double* __restrict out) {
  constexpr size_t kAtOnce = 64;
  const double least = size > 2 * kParts ? negligible * sum_of(weights, size) : -1;
  for (size_t first = 0; first < size; first += kAtOnce) {
    size_t rows[kAtOnce], n_rows = 0;  // chosen without a branch, which would be mispredicted
    for (size_t i = first; i < size && i < first + kAtOnce; ++i) {
      rows[n_rows] = i;
      n_rows += !(weights[i] <= least);
    }
    for (size_t column = 0; column < size; column += kPanel) {
      Doubles sums[kPanel / kDoubleLanes];
      for (Doubles& sum : sums) sum = splat_double(0);
      for (size_t r = 0; r < n_rows; ++r) {
        const double* row = matrix + rows[r] * size + column;
        const Doubles weight = splat_double(weights[rows[r]]);
        for (size_t v = 0; v < kPanel / kDoubleLanes; ++v) {
          sums[v] = fused(load(row + v * kDoubleLanes), weight, sums[v]);
        }
      }
      double panel[kPanel];
      for (size_t v = 0; v < kPanel / kDoubleLanes; ++v) store(panel + v * kDoubleLanes, sums[v]);
      const size_t n = size - column < kPanel ? size - column : kPanel;
      for (size_t j = 0; j < n; ++j) out[column + j] = panel[j] + (first ? out[column + j] : 0);
    }
  }
}

double weigh_and_rescale(double* __restrict row, double* __restrict weights, size_t size) {
  for (size_t i = 0; i < size; ++i) row[i] *= weights[i];
  const double sum = sum_of(row, size), factor = 1 / sum;
  for (size_t i = 0; i < size; ++i) row[i] *= factor, weights[i] *= factor;
  return sum;
}

constexpr Kernels kKernels{
    kName, multiply, quantize, lstm_step, pool_windows, recall,           add_scaled,
    tanh,  gelu,     exp,      largest,   mix_rows,     weigh_and_rescale};
