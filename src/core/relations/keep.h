#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/relations/relation.h"
#include "core/stats/scale.h"

// Makes fills keep relations. Tables and fills are in the columns' own units, and a column's
// `lower` and `upper` are limits that no relation may pass.
namespace infill {

// What a column's fills may be, and how freely they move.
struct Domain {
  Support support;
  // Fills keep within these unless the observed cells of their row demand otherwise.
  double low = 0;
  double high = 0;
  double mean = 0;
  double deviation = 1;
  std::vector<double> frequencies;  // of the levels
  bool is_modelled = true;          // if not, its fills mean nothing, and follow the others

  double slack() const { return 1e-9 * deviation; }
};

// For each gap, the value that the identities give it from observed cells alone, or NaN.
Fills deduce_cells(const Table& table, const std::vector<Relation>& relations,
                   const std::vector<Domain>& domains, Context& context);

// 1 for some rows of a table, and 0 for the others.
struct RowFlags {
  // It took more than to share out the remainder of an identity: such a draw is better replaced.
  std::vector<int> forced;
  std::vector<int> broken;  // its other cells contradict a relation, which it goes without
};

// Moves `fills` as little as it can. With `draws`, rounding is at random.
RowFlags keep_relations(const Table& table, const std::vector<Relation>& relations,
                        const std::vector<Domain>& domains, bool draws, const Random& random,
                        Fills& fills, Context& context);

}  // namespace infill
