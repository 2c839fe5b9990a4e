#pragma once

#include <cstdint>
#include <vector>

#include "core/draws/scaled_chain.h"

namespace infill {

// Two factors of which one lies within the other, as cities do in countries.
struct Nesting {
  std::int32_t fine;
  std::int32_t coarse;
  std::vector<int> parents;  // of each fine level; -1 if it was never observed with a coarse one

  // Whether `row` may take `level` in `column`, which is one of the two.
  bool allows(const Table& table, int row, int column, int level) const {
    const int parent = parents[column == fine ? level : static_cast<int>(table.at(row, fine))];
    return parent < 0 || parent == (column == fine ? table.at(row, coarse) : level);
  }
};

// Those that join a column to one of its predictors.
std::vector<Nesting> find_nestings(int column, const std::vector<int>& predictors,
                                   const ScaledChain& state);

// Learns the parents from the observed cells of a table. A level with two of them has none.
void learn_parents(Nesting& nesting, const Table& data);

}  // namespace infill
