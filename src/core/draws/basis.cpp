#include "core/draws/basis.h"

#include <cmath>

#define INFILL_KERNELS "core/draws/basis_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

// The scores of this many rows stay in the cache while every term is added.
constexpr int rows_per_stretch = 2048;
// And so does this much of a design, while every feature is written.
constexpr std::size_t rows_per_write = 64;

// Feature by feature, since `rows` are scattered.
void write_features(const Basis& basis, const ScaledChain& state, Span<int> rows, int stride,
                    double* target) {
  const auto write = [&](const auto& value_in) {
    double* cell = target++;
#pragma GCC unroll 4
    for (std::size_t index = 0; index < rows.size; ++index, cell += stride) {
      *cell = value_in(rows[index]);
    }
  };
  write([](int /*row*/) { return 1.0; });
  for (const Feature feature : basis.features) {
    const float* first = state.values(feature.first.column, feature.first.scale);
    if (feature.is_product()) {
      const float* second = state.values(feature.second.column, feature.second.scale);
      write([&](int row) { return feature.first(first[row]) * feature.second(second[row]); });
    } else if (feature.is_plain()) {
      write([&](int row) { return first[row]; });
    } else {
      write([&](int row) { return feature.first(first[row]); });
    }
  }
}

// Adds the terms of `count` rows from `first` on.
void add_terms(const Basis& basis, const Regression& model, const ScaledChain& state, int first,
               int count, float* scores) {
  const Layout& layout = model.layout;
  const auto cells = [&](const Atom& atom) {
    return state.values(atom.column, atom.scale) + first;
  };
  for (int term = 0; term < layout.term_count(); ++term) {
    const double* effects = &model.coefficients[layout.offsets[term]];
    if (layout.terms[term].levels > 0) {
      const double* codes = state.table().columns[layout.terms[term].column].values + first;
      for (int row = 0; row < count; ++row) {
        scores[row] += static_cast<float>(effects[static_cast<int>(codes[row])]);
      }
      continue;
    }
    const Feature& feature = basis.features[term];
    add_feature(feature, cells(feature.first),
                feature.is_product() ? cells(feature.second) : nullptr,
                static_cast<float>(*effects), count, scores);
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

void add_feature(const Feature& feature, const float* first, const float* second, float coefficient,
                 int count, float* target) {
  INFILL_DISPATCH(add_feature)(feature, first, second, coefficient, count, target);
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

void Basis::mark(Transforms& transforms) const {
  for (const Feature& feature : features) {
    transforms.scales[feature.first.column] |= 1U << feature.first.scale;
    if (feature.is_product())
      transforms.scales[feature.second.column] |= 1U << feature.second.scale;
  }
}

void write_design(const Basis& basis, const Layout& layout, const ScaledChain& state,
                  Span<int> rows, Design& design) {
  design.rows = static_cast<int>(rows.size);
  for (std::size_t first = 0; first < rows.size; first += rows_per_write) {
    const std::size_t count = std::min(rows_per_write, rows.size - first);
    write_features(basis, state, {&rows[first], count}, design.stride,
                   &design.values[first * design.stride]);
  }
  design.set_dummies(state.table(), layout, rows.data);
}

Design make_design(const Basis& basis, const Layout& layout, const ScaledChain& state,
                   Span<int> rows) {
  Design design(layout, static_cast<int>(rows.size));
  write_design(basis, layout, state, rows, design);
  return design;
}

std::vector<float> score_table(const Basis& basis, const Regression& model,
                               const ScaledChain& state) {
  const int rows = state.table().rows;
  std::vector<float> scores(padded(rows), static_cast<float>(model.coefficients[0]));
  for (int first = 0; first < rows; first += rows_per_stretch) {
    add_terms(basis, model, state, first, std::min(rows_per_stretch, rows - first), &scores[first]);
  }
  return scores;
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
