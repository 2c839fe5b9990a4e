#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace infill {

using Bytes = std::vector<std::uint8_t>;

// A part of a stored model: see fields.h.
class Record;

// Readers call this on every size and index that they are about to trust.
inline void require_intact(bool intact) {
  if (!intact) throw std::runtime_error("The stored model is damaged. Fit it again.");
}

// A read-only view of items that someone else owns.
template <typename Item>
struct Span {
  const Item* data = nullptr;
  std::size_t size = 0;

  const Item& operator[](std::size_t index) const { return data[index]; }
  const Item* begin() const { return data; }
  const Item* end() const { return data + size; }

  // Removes the first `count` items from the view, and gives them.
  Span take(std::size_t count) {
    require_intact(count <= size);
    data += count;
    size -= count;
    return {data - count, count};
  }
};

}  // namespace infill
