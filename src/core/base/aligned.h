#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace infill {

// Floats in the widest vector register. Arrays padded to a multiple suit every instruction set.
constexpr int widest_lanes = 16;
constexpr int double_block = widest_lanes / 2;  // doubles in it

constexpr int padded(int count) { return (count + widest_lanes - 1) / widest_lanes * widest_lanes; }

// Starts arrays on a cache line, so that no vector load straddles two.
template <typename Item>
struct AlignedAllocator {
  using value_type = Item;
  static constexpr std::align_val_t alignment{64};

  AlignedAllocator() = default;
  template <typename Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

  Item* allocate(std::size_t count) {
    return static_cast<Item*>(::operator new(count * sizeof(Item), alignment));
  }
  void deallocate(Item* items, std::size_t /*count*/) { ::operator delete(items, alignment); }
  bool operator==(const AlignedAllocator& /*other*/) const { return true; }
  bool operator!=(const AlignedAllocator& /*other*/) const { return false; }
};

template <typename Item>
using AlignedVector = std::vector<Item, AlignedAllocator<Item>>;

}  // namespace infill
