#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/base/bytes.h"
#include "core/draws/scaled_chain.h"
#include "core/regress/algebra.h"
#include "core/regress/model.h"

namespace infill {

// A standardised function of one column on one of its scales. It is the value held between `low`
// and `high`, which makes a line or a hinge, or if these are equal the indicator of that value.
struct Atom {
  std::int32_t column = -1;
  std::int32_t scale = 0;
  float low = std::numeric_limits<float>::lowest();
  float high = std::numeric_limits<float>::max();
  float centre = 0;
  float factor = 1;

  bool is_indicator() const { return low == high; }
  float operator()(float value) const {
    const float raw =
        is_indicator() ? static_cast<float>(value == low) : std::min(std::max(value, low), high);
    return (raw - centre) * factor;
  }
};

inline Atom indicator(int column, int scale, float value) { return {column, scale, value, value}; }

// The atom with mean 0 and variance 1 over `rows`. Its factor is 0 if it does not vary there.
Atom standardise(Atom atom, const ScaledChain& state, const std::vector<int>& rows);

// An atom, or the product of two.
struct Feature {
  Atom first;
  Atom second = {};

  bool is_product() const { return second.column >= 0; }
  bool is_line() const { return !is_product() && first.high == Atom().high; }
  // The commonest kind: a column on its scale, as it is.
  bool is_plain() const { return is_line() && first.centre == 0 && first.factor == 1; }
  bool reads(int column) const { return first.column == column || second.column == column; }
};

// target += coefficient * feature, for `count` rows in whole vectors. `first` and `second` are the
// cells that its atoms read.
void add_feature(const Feature& feature, const float* first, const float* second, float coefficient,
                 int count, float* target);

// The predictors of a regression: an intercept, features, and an effect for each level of factors.
struct Basis {
  std::vector<Feature> features;
  std::vector<int> factors;

  // Feature i is the layout's term i. `spare` more numeric terms follow, for the caller to fill.
  Layout layout(const Table& table, int spare = 0) const;
  Basis without(int column) const;
  void mark(Transforms& transforms) const;
};

Design make_design(const Basis& basis, const Layout& layout, const ScaledChain& state,
                   Span<int> rows);
// The same, in a design of this layout that was made for as many rows or more.
void write_design(const Basis& basis, const Layout& layout, const ScaledChain& state,
                  Span<int> rows, Design& design);

// The linear predictor of a model with one output, for every row of the table. Whole vectors of
// rows cost less than picking out a few.
std::vector<float> score_table(const Basis& basis, const Regression& model,
                               const ScaledChain& state);

// Fills the spare terms of a design with the entries of `responses` from `first` on.
void write_responses(const std::vector<std::vector<double>>& responses, std::size_t first,
                     Design& design);

// Calls visit(design, first) for blocks of rows whose design stays in the cache.
template <typename Visit>
void for_design_blocks(const Basis& basis, const Layout& layout, const ScaledChain& state,
                       const std::vector<int>& rows, const Visit& visit) {
  Design design(layout, static_cast<int>(std::min<std::size_t>(rows_per_block, rows.size())));
  for (std::size_t first = 0; first < rows.size(); first += rows_per_block) {
    state.context().check();
    const std::size_t count = std::min<std::size_t>(rows_per_block, rows.size() - first);
    write_design(basis, layout, state, {&rows[first], count}, design);
    visit(design, first);
  }
}

// X' diag(weights) X, where the spare terms of the layout are `responses`. These and the weights
// have a value for each of `rows`.
SymmetricMatrix cross_products(const Basis& basis, const ScaledChain& state,
                               const std::vector<int>& rows, const std::vector<double>& weights,
                               const std::vector<std::vector<double>>& responses);

}  // namespace infill
