#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/relations/orthogonal.h"
#include "core/relations/relation.h"

// The parts of find_relations(). Evidence is a surprise: minus the log of the probability that
// chance would show the relation.
namespace infill {

// The surprise that one of `log_tried` (a logarithm) candidates needs, so that chance passes any of
// them in one table in a thousand.
inline double surprise_needed(double log_tried) { return log_tried + std::log(1000.0); }

// Those of `rows` in which all of `columns` are observed.
std::vector<int> complete_rows(const Table& table, std::vector<int> rows,
                               const std::vector<int>& columns);

// For each column, the others that it is searched with.
using Companions = std::vector<std::vector<int>>;

// `sample` is the rows to search in, in an order that mixes them. All rows confirm a find.
std::vector<Relation> find_identities(const Table& table, const std::vector<int>& sample,
                                      const Companions& companions,
                                      const std::vector<double>& steps, Context& context);

// The identity that all of `members` take part in, if the rows show one beyond chance. With
// `coefficients`, only those are tried.
std::optional<Relation> confirm_identity(const Table& table, std::vector<int> members,
                                         std::vector<double> coefficients = {});

// Likewise, if it holds but for the rounding of each column to its step.
std::optional<Relation> confirm_rounded_identity(const Table& table,
                                                 const std::vector<int>& members,
                                                 const std::vector<double>& column_steps);

// `target` and those of the `added` columns that leave it `residuals` no larger than rounding does.
std::vector<int> propose_rounded(const OrthogonalColumns& columns,
                                 const OrthogonalColumns::Rest& residuals,
                                 const std::vector<int>& added, int target,
                                 const std::vector<double>& column_steps);

constexpr std::size_t most_confirming_rows = 5000;  // that estimate coefficients and evidence

// The number with the fewest decimals within `noise` of `value`.
double tidy_number(double value, double noise);

inline bool is_plain_sum(const Relation& identity) {
  return std::all_of(identity.coefficients.begin(), identity.coefficients.end(),
                     [](double own) { return std::abs(own) == 1; });
}

inline bool limits_any(const Relation& relation) {
  return std::any_of(relation.limits.begin(), relation.limits.end(),
                     [](const Limit& limit) { return limit.is_set(); });
}

// What the observed cells of a numeric column say on their own.
struct Margin {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  double mass = NAN;   // its commonest point mass at zero or at an end
  double usual = NAN;  // the median of the other values
};

struct PairSearch {
  const Table& table;
  const std::vector<int>& sample;
  const std::vector<int>& all_rows;
  const std::vector<Margin>& margins;
  double needed;  // surprise
};

std::optional<Relation> find_order(const PairSearch& search, int first, int second, bool are_times);
std::optional<Relation> find_look_up(const PairSearch& search, int source, int target);
std::optional<Relation> find_cuts(const PairSearch& search, int source, int target);

}  // namespace infill
