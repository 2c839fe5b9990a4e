#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/table.h"

// Columns that follow from another by a look-up, as labels do from codes.
namespace infill {

struct Partner {
  double value = 0;
  int rows = 0;
};

// For each level of `factor`, the one value that `other` has with it in `rows`. Empty if a level
// has two.
std::vector<Partner> find_partners(const Column& factor, const Column& other,
                                   const std::vector<int>& rows);

// Whether `fine` decides the factor `coarse` in all of `rows` that hold both, and in too many for
// chance: each of its levels has one class, as cities have a country, or it is a number and the
// classes are cuts of it.
bool decides(const Table& table, const std::vector<int>& rows, int fine, int coarse);

// The level of the factor `target` (`labels`) that goes with each value of `source` (`codes`).
struct Recoding {
  int source;
  int target;
  std::vector<double> codes;
  std::vector<double> labels;
};

// Those that hold in every row. `least_surprise` is minus the log of the largest probability of
// that by chance.
std::vector<Recoding> find_recodings(const Table& table, double least_surprise, Context& context);

}  // namespace infill
