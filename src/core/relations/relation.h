#pragma once

#include <cmath>
#include <vector>

#include "core/base/context.h"
#include "core/base/table.h"

// Exact relations between the columns of a table whose numbers are in their own units.
namespace infill {

// In the order of `relation_kinds` in R/relations.R. The last three all limit a target by the state
// of a source.
enum class RelationKind {
  identity,   // the sum of coefficient * value is `constant`; two levels count as 0 and 1
  order,      // the second column is at least the first, and above it unless `constant` is 0
  nesting,    // every level of the source has one value of the target
  structure,  // some states of the source fix the target, or bar its point mass
  cuts        // the levels of the source are stretches of the target
};

// What one state of a source allows its target to be.
struct Limit {
  double lowest = -HUGE_VAL;
  double highest = HUGE_VAL;
  double barred = NAN;

  bool is_set() const { return lowest > -HUGE_VAL || highest < HUGE_VAL || !is_missing(barred); }
};

struct Relation {
  RelationKind kind = RelationKind::identity;
  std::vector<int> columns;  // the source comes first
  std::vector<double> coefficients = {};
  double constant = 0;  // of an order: the least difference that was observed
  // By state: a level, or for a numeric source 0 at its point mass and 1 off it.
  std::vector<Limit> limits = {};
  double mass = NAN;
  double usual = NAN;    // a typical value off the point mass, of the source or else of the target
  double tolerance = 0;  // by which the rounding of its members may move an identity's sum
};

struct FinderOptions {
  // Only numeric columns with the same number here are compared for their order.
  std::vector<int> kinds;
  std::vector<int> are_times;  // not 0 for dates and times, where an order needs less evidence
  std::vector<double> steps;   // of each column's grid, or 0
};

// Those that hold in every row that shows them, and in too many for chance. It draws no random
// numbers, so a table always gives the same list.
std::vector<Relation> find_relations(const Table& table, const FinderOptions& options,
                                     Context& context);

}  // namespace infill
