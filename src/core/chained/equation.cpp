#include "core/chained/equation.h"

#include <algorithm>
#include <utility>

#include "core/base/indices.h"
#include "core/stats/collinear.h"
#include "core/stats/screen.h"

namespace infill {
namespace {

// The coefficients that each column brings to a regression.
std::vector<int> feature_counts(const Table& data, const std::vector<int>& rows) {
  std::vector<int> counts;
  for (const Column& column : data.columns) {
    counts.push_back(column.categorical()
                         ? std::max(static_cast<int>(column.levels_in(rows).size()) - 1, 1)
                         : 1);
  }
  return counts;
}

std::vector<int> candidates(const Equation& equation, int width) {
  return equation.predictors ? *equation.predictors : other_columns(width, equation.column);
}

bool is_crowded(const std::vector<int>& predictors, const std::vector<int>& counts, double rows,
                const SystemOptions& options) {
  double features = 0;
  for (const int column : predictors) features += counts[column];
  return !predictors.empty() &&
         (features + 1 >= options.crowded * rows || features > options.most_features ||
          static_cast<int>(predictors.size()) > options.most_predictors);
}

// As many of the `ranked` predictors as `rows` have room for.
std::vector<int> strongest(const std::vector<int>& ranked, const std::vector<int>& counts,
                           double rows, const SystemOptions& options) {
  double room = std::min<double>(options.roomy * rows, options.most_features);
  if (rows > 2) room = std::max(room, 1.0);
  std::vector<int> kept;
  for (const int column : ranked) {
    if (counts[column] > room) continue;
    room -= counts[column];
    kept.push_back(column);
    if (static_cast<int>(kept.size()) == options.most_predictors) break;
  }
  std::sort(kept.begin(), kept.end());
  return kept;
}

// Returns the columns that lost predictors.
std::vector<int> choose_predictors(const Table& data, const ChainRows& chain_rows,
                                   const std::vector<int>& usable_rows,
                                   const SystemOptions& options, std::vector<Equation>& equations,
                                   Context& context) {
  const std::vector<int> counts = feature_counts(data, usable_rows);
  const auto rows = [&](int column) { return static_cast<double>(chain_rows[column].fit.size()); };
  std::vector<Equation*> crowded;
  std::vector<int> columns;
  for (Equation& equation : equations) {
    context.check();
    std::vector<int> all = candidates(equation, data.width());
    if (equation.is_regression() && is_crowded(all, counts, rows(equation.column), options)) {
      crowded.push_back(&equation);
      columns.push_back(equation.column);
    } else {
      equation.predictors = std::move(all);
    }
  }
  if (crowded.empty()) return columns;
  const Screen screen(data, usable_rows);
  context.parallel_for(static_cast<int>(crowded.size()), [&](int task, int /*worker*/) {
    Equation& own = *crowded[task];
    const std::vector<int> ranked = screen.rank(own.column, candidates(own, data.width()));
    own.predictors = strongest(ranked, counts, rows(own.column), options);
  });
  return columns;
}

// Notes which predictors are exactly related to the column. `aliases` are all of the column's.
void mark_exact(const Table& data, const std::vector<int>& rows, const std::vector<int>& aliases,
                Equation& equation) {
  for (const int predictor : *equation.predictors) {
    const bool copy =
        contains(aliases, predictor) || decides(data, rows, predictor, equation.column);
    if (copy) equation.copies.push_back(predictor);
    if (copy || decides(data, rows, equation.column, predictor)) {
      equation.categorical.exact.push_back(predictor);
    }
  }
}

// The sets of `columns` that get a visit for the rows that lack them, each after its subsets. Of
// many columns there would be too many sets, so only the `aliases` among them and the whole do.
std::vector<std::vector<int>> ways_to_lack(const std::vector<int>& columns,
                                           const std::vector<int>& aliases) {
  constexpr std::size_t most_columns = 3;
  if (columns.size() > most_columns) {
    if (aliases.empty() || aliases == columns) return {columns};
    return {aliases, columns};
  }
  std::vector<std::vector<int>> sets;
  for (const int column : columns) {
    const std::vector<std::vector<int>> smaller = sets;
    sets.push_back({column});
    for (std::vector<int> set : smaller) {
      set.push_back(column);
      sets.push_back(std::move(set));
    }
  }
  return sets;
}

// The same equation without some predictors, for the rows in which they are missing too.
Equation without(Equation equation, const std::vector<int>& absent) {
  const auto stays = [&](int column) { return !contains(absent, column); };
  equation.predictors = those_of(*equation.predictors, stays);
  equation.copies = those_of(equation.copies, stays);
  equation.categorical.exact = those_of(equation.categorical.exact, stays);
  equation.aliases = absent;
  return equation;
}

}  // namespace

EquationSystem prepare_equations(const Table& data, const ChainRows& chain_rows,
                                 const std::vector<int>& usable_rows,
                                 std::vector<Equation> equations, const SystemOptions& options,
                                 Context& context) {
  EquationSystem system;
  system.screened = choose_predictors(data, chain_rows, usable_rows, options, equations, context);
  const bool redraws = options.collinear_threshold <= 1;
  std::vector<std::vector<int>> aliases(data.width());
  if (redraws) aliases = find_collinear(data, usable_rows, options.collinear_threshold, context);
  std::vector<bool> visited(data.width());
  for (Equation& equation : equations) {
    context.check();
    const std::vector<int>& own_aliases = aliases[equation.column];
    mark_exact(data, usable_rows, own_aliases, equation);
    system.equations.push_back(equation);
    if (!redraws || equation.method == EquationMethod::host) continue;
    visited[equation.column] = true;
    const std::vector<int> later =
        those_of(equation.categorical.exact, [&](int column) { return !visited[column]; });
    const std::vector<int> later_aliases =
        those_of(later, [&](int column) { return contains(own_aliases, column); });
    if (!later_aliases.empty()) system.collinear.push_back(equation.column);
    for (const std::vector<int>& absent : ways_to_lack(later, later_aliases)) {
      system.equations.push_back(without(equation, absent));
    }
  }
  return system;
}

std::vector<int> cells_to_fill(const Chain& chain, int column, const std::vector<int>& aliases) {
  const std::vector<int>& rows = chain.rows(column).fill;
  return those_of(first_numbers(rows.size()), [&](int cell) {
    const auto lacks = [&](int alias) { return is_missing(chain.data().at(rows[cell], alias)); };
    return std::all_of(aliases.begin(), aliases.end(), lacks);
  });
}

}  // namespace infill
