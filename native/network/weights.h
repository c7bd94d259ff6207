// A stored network's arrays, checked as they are taken: the folder may come from anyone.
#pragma once

#include <cmath>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace laminer {

inline void check_numbers(std::span<const float> numbers, const std::string& name) {
  bool are_usable = true;
  for (float number : numbers) are_usable &= std::abs(number) <= 1e5f;
  if (!are_usable) throw std::invalid_argument(name + " holds NaN or a huge number");
}

// Views of the arrays, by their names in weights.safetensors. Layers copy what they need.
class Weights {
 public:
  void add(const std::string& name, std::vector<size_t> shape, std::span<const float> numbers) {
    arrays_[name] = {std::move(shape), numbers};
  }

  bool has(const std::string& name) const { return arrays_.contains(name); }

  size_t size(const std::string& name, size_t axis) const {
    const auto& shape = find(name).shape;
    if (axis >= shape.size() || !shape[axis] || find(name).numbers.empty()) throw misshapen(name);
    return shape[axis];
  }

  std::span<const float> take(const std::string& name, const std::vector<size_t>& shape) const {
    if (find(name).shape != shape) throw misshapen(name);
    check_numbers(find(name).numbers, name);
    return find(name).numbers;
  }

 private:
  struct Array {
    std::vector<size_t> shape;
    std::span<const float> numbers;
  };

  const Array& find(const std::string& name) const {
    if (!has(name)) throw std::invalid_argument(name + " is missing");
    return arrays_.at(name);
  }
  static std::invalid_argument misshapen(const std::string& name) {
    return std::invalid_argument(name + " has the wrong shape");
  }

  std::map<std::string, Array> arrays_;
};

}  // namespace laminer
