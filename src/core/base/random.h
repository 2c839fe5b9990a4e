#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace infill {

// A SplitMix64 random stream. The distributions are written out because those of the standard
// library differ between compilers.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  // An independent stream for one task. It leaves this stream where it is.
  Random stream(std::uint64_t key) const { return Random(state_ ^ mix(key + step)); }

  std::uint64_t bits() { return mix(state_ += step); }

  // Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

  // A whole number from 0 to count - 1.
  int below(int count) {
    return static_cast<int>(((bits() >> 32U) * static_cast<std::uint64_t>(count)) >> 32U);
  }

  double normal();
  // A normal draw given that it lies between the limits, either of which may be infinite.
  double truncated_normal(double mean, double deviation, double lower, double upper);
  double gamma(double shape);
  double chi_square(double degrees) { return 2 * gamma(degrees / 2); }

  // An index drawn in proportion to weights that need not sum to one.
  template <typename Weight>
  int category(const Weight* weights, int count) {
    double total = 0;
    for (int index = 0; index < count; ++index) total += weights[index];
    double rest = uniform() * total;
    // Counted without a branch, which would be mispredicted.
    int passed = 0;
    for (int index = 0; index < count - 1; ++index) {
      rest -= weights[index];
      passed += static_cast<int>(!(rest < 0));
    }
    return passed;
  }

  // Moves a uniform sample of `count` items, in random order, to the front.
  template <typename Item>
  void sample_to_front(std::vector<Item>& items, int count) {
    const int size = static_cast<int>(items.size());
    for (int index = 0; index < count; ++index) {
      std::swap(items[index], items[index + below(size - index)]);
    }
  }

  // At most `most` of the items, in random order.
  template <typename Item>
  std::vector<Item> sample(std::vector<Item> items, int most) {
    const int count = std::min(static_cast<int>(items.size()), most);
    sample_to_front(items, count);
    items.resize(count);
    return items;
  }

  template <typename Item>
  void shuffle(std::vector<Item>& items) {
    sample_to_front(items, static_cast<int>(items.size()));
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15ULL;

  static std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    value = (value ^ (value >> 27U)) * 0x94d049bb133111ebULL;
    return value ^ (value >> 31U);
  }

  double standard_truncated(double lower, double upper);

  std::uint64_t state_;
  double spare_normal_ = 0;
  bool has_spare_ = false;
};

}  // namespace infill
