#pragma once

#include <vector>

#include "core/draws/joint_normal.h"

namespace infill {

constexpr int neighbour_count = 16;
// In a wider table every row is about as far away as any other.
constexpr int most_columns_for_neighbours = 64;

struct Neighbour {
  int row = -1;  // none
  float distance = 0;
};

// neighbour_count for each row of a table in turn, the nearest first.
using NeighbourTable = std::vector<Neighbour>;

// Distances from a row's observed cells to those of other rows, or to guesses where they have gaps.
// No draw enters them, so one search serves all chains.
class RowSpace {
 public:
  RowSpace(const Table& data, const ChainRows& chain_rows, const Profiles& profiles,
           const std::vector<JointNormal>& normals, Context& context);

  // For each of `rows` the nearest among `others`, without regard to column `ignored`.
  NeighbourTable search(const std::vector<int>& rows, const std::vector<int>& others,
                        int ignored) const;

  // For every row with gaps. A long table is first cut into blocks of like rows.
  NeighbourTable search_all() const;

 private:
  void search_into(const std::vector<int>& rows, const std::vector<int>& others, int ignored,
                   NeighbourTable& found) const;
  void halve(std::vector<int>& rows, std::vector<int>& upper_half) const;

  const Table& data_;
  Context& context_;
  std::vector<std::vector<float>> coordinates_;  // by column
};

}  // namespace infill
