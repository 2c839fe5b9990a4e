#pragma once

#include <array>

#include "core/base/bytes.h"
#include "core/tree/target.h"
#include "core/tree/tree.h"

namespace infill {

// The adjacent samples of one class in a node.
struct ClassRun {
  int end;
  float share;  // of the node's weight
};

// A node to be split. With more than two classes it has runs, and `mean` is not used.
struct SplitProblem {
  const Sample* samples;
  int count;
  float weight;
  float mean;
  Span<ClassRun> runs;
  float purity;  // the sum of the squares of the runs' shares
  float min_leaf;
  const Predictor* predictors;
  Span<int> candidates;
};

struct Split {
  float gain;          // the fall in impurity; negative if no cut leaves both sides heavy enough
  std::uint32_t rule;  // as in a Node
};

// Candidates are searched this many at a time, so that one sum need not wait for the last.
constexpr int search_width = 4;

struct SplitScratch {
  // Weight and amount by bin, in turns. All zero between searches.
  alignas(64) std::array<std::array<float, 2 * max_bins>, search_width> histograms{};
};

// The best cut of any candidate, by the kernel that suits this processor.
using SplitSearch = Split (*)(const SplitProblem&, SplitScratch&);

}  // namespace infill
