#pragma once

#include <numeric>
#include <vector>

namespace infill {

// 0 to count - 1, as for all rows or all columns.
inline std::vector<int> first_numbers(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

inline std::vector<int> other_columns(int width, int column) {
  std::vector<int> others = first_numbers(width);
  others.erase(others.begin() + column);
  return others;
}

// Places in a lower triangle that is stored row after row.
constexpr int triangle(int size) { return size * (size + 1) / 2; }
constexpr int symmetric_index(int one, int two) {
  return one > two ? triangle(one) + two : triangle(two) + one;
}

}  // namespace infill
