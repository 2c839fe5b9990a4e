#include "core/draws/basis.h"

#include <array>
#include <cmath>

namespace infill {
namespace {

using Block = std::array<float, rows_per_block>;

void evaluate(Atom atom, const ScaledChain& state, Span<int> rows, Block& block) {
  const float* values = state.values(atom.column, atom.scale);
  for (std::size_t index = 0; index < rows.size; ++index) block[index] = atom(values[rows[index]]);
}

void write_features(const Basis& basis, const ScaledChain& state, Span<int> rows, int stride,
                    double* target) {
  Block first;
  Block second;
  for (std::size_t index = 0; index < rows.size; ++index) target[index * stride] = 1;
  for (const Feature& feature : basis.features) {
    ++target;
    evaluate(feature.first, state, rows, first);
    if (feature.is_product()) {
      evaluate(feature.second, state, rows, second);
      for (std::size_t index = 0; index < rows.size; ++index) first[index] *= second[index];
    }
    for (std::size_t index = 0; index < rows.size; ++index) target[index * stride] = first[index];
  }
}

}  // namespace

Atom standardise(Atom atom, const ScaledChain& state, const std::vector<int>& rows) {
  constexpr double least_variance = 1e-10;
  const float* values = state.values(atom.column, atom.scale);
  double total = 0;
  double squares = 0;
  for (const int row : rows) {
    const double value = atom(values[row]);
    total += value;
    squares += value * value;
  }
  const auto count = static_cast<double>(rows.size());
  const double variance = (squares - total * total / count) / count;
  atom.centre = static_cast<float>(total / count);
  atom.factor = variance > least_variance ? static_cast<float>(1 / std::sqrt(variance)) : 0;
  return atom;
}

Layout Basis::layout(const Table& table, int spare) const {
  std::vector<Term> terms(features.size() + spare);
  for (std::size_t index = 0; index < terms.size(); ++index) {
    terms[index].column = static_cast<int>(index);
  }
  for (const int column : factors) terms.push_back({column, table.columns[column].levels});
  return Layout(std::move(terms));
}

Basis Basis::without(int column) const {
  Basis rest;
  std::remove_copy_if(features.begin(), features.end(), std::back_inserter(rest.features),
                      [&](const Feature& feature) { return feature.reads(column); });
  std::remove_copy(factors.begin(), factors.end(), std::back_inserter(rest.factors), column);
  return rest;
}

void Basis::mark(Views& views) const {
  for (const Feature& feature : features) {
    views.scales[feature.first.column] |= 1U << feature.first.scale;
    if (feature.is_product()) views.scales[feature.second.column] |= 1U << feature.second.scale;
  }
}

Design make_design(const Basis& basis, const Layout& layout, const ScaledChain& state,
                   Span<int> rows) {
  Design design(layout, static_cast<int>(rows.size));
  for (std::size_t first = 0; first < rows.size; first += rows_per_block) {
    const std::size_t count = std::min<std::size_t>(rows_per_block, rows.size - first);
    write_features(basis, state, {&rows[first], count}, design.stride,
                   &design.values[first * design.stride]);
  }
  design.set_dummies(state.table(), layout, rows.data);
  return design;
}

void write_responses(const std::vector<std::vector<double>>& responses, std::size_t first,
                     Design& design) {
  double* target = &design.values[design.dense - responses.size()];
  for (const std::vector<double>& response : responses) {
    for (std::size_t row = 0; row < static_cast<std::size_t>(design.rows); ++row) {
      target[row * design.stride] = response[first + row];
    }
    ++target;
  }
}

SymmetricMatrix cross_products(const Basis& basis, const ScaledChain& state,
                               const std::vector<int>& rows, const std::vector<double>& weights,
                               const std::vector<std::vector<double>>& responses) {
  const Layout layout = basis.layout(state.table(), static_cast<int>(responses.size()));
  SymmetricMatrix products(layout.width);
  for_design_blocks(basis, layout, state, rows, [&](Design& design, std::size_t first) {
    write_responses(responses, first, design);
    add_cross_products(design, &weights[first], products, state.context());
  });
  return products;
}

}  // namespace infill
