#pragma once

#include <algorithm>
#include <iterator>
#include <numeric>
#include <vector>

// Small operations on vectors, most of them on vectors of rows or columns.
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

template <typename Item>
std::vector<Item> pick(const Item* items, const std::vector<int>& places) {
  std::vector<Item> picked(places.size());
  for (std::size_t index = 0; index < places.size(); ++index) picked[index] = items[places[index]];
  return picked;
}

template <typename Condition>
std::vector<int> those_of(const std::vector<int>& indices, const Condition& condition) {
  std::vector<int> kept;
  kept.reserve(indices.size());
  std::copy_if(indices.begin(), indices.end(), std::back_inserter(kept), condition);
  return kept;
}

template <typename Item>
bool contains(const std::vector<Item>& items, Item item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

// By rising key(item). Ties keep their order, so the result is the same with every compiler.
template <typename Item, typename Key>
void sort_by(std::vector<Item>& items, const Key& key) {
  std::stable_sort(items.begin(), items.end(),
                   [&](const Item& one, const Item& other) { return key(one) < key(other); });
}

// At most `count` of the items: the middle one of each of as many equal stretches.
template <typename Item>
std::vector<Item> evenly_spaced(const std::vector<Item>& items, std::size_t count) {
  std::vector<Item> kept(std::min(items.size(), count));
  for (std::size_t index = 0; index < kept.size(); ++index) {
    kept[index] = items[(2 * index + 1) * items.size() / (2 * kept.size())];
  }
  return kept;
}

// The upper one, if there are two.
inline double median_of(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// The first, among ties.
template <typename Item>
int place_of_largest(const Item* items, int count) {
  return static_cast<int>(std::max_element(items, items + count) - items);
}

// Places in a lower triangle that is stored row after row.
constexpr int triangle(int size) { return size * (size + 1) / 2; }
constexpr int symmetric_index(int one, int two) {
  return one > two ? triangle(one) + two : triangle(two) + one;
}

// At most `most` of `rows`, at even spaces.
inline std::vector<int> evenly_thinned(const std::vector<int>& rows, std::size_t most) {
  std::vector<int> kept(std::min(rows.size(), most));
  for (std::size_t place = 0; place < kept.size(); ++place) {
    kept[place] = rows[place * rows.size() / kept.size()];
  }
  return kept;
}

}  // namespace infill
