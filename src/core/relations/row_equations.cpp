#include "core/relations/row_equations.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/base/indices.h"
#include "core/linalg/decompositions.h"

namespace infill {
namespace {

// Equations in the changes of some cells, in reduced row echelon form. Changes are in units that
// make the shortest solution the one that is wanted.
class Echelon {
 public:
  // The last entry of a row is its right side. Earlier unknowns are preferred as pivots.
  Echelon(std::vector<std::vector<double>> equations, int unknowns)
      : rows_(std::move(equations)), unknowns_(unknowns) {
    for (int unknown = 0; unknown < unknowns; ++unknown) eliminate(unknown);
    rows_.resize(pivots_.size());
  }

  std::vector<double> shortest_solution() const {
    const auto count = static_cast<int>(rows_.size());
    SymmetricMatrix products(count);
    DenseMatrix multipliers(count, 1);
    for (int row = 0; row < count; ++row) {
      multipliers.values[row] = rows_[row].back();
      for (int other = 0; other <= row; ++other) {
        products.at(row, other) = inner_product(rows_[row].data(), rows_[other].data(), unknowns_);
      }
    }
    solve_positive(products, first_numbers(count), multipliers);
    std::vector<double> changes(unknowns_);
    for (int row = 0; row < count; ++row) {
      add_scaled(rows_[row].data(), multipliers.values[row], unknowns_, changes.data());
    }
    return changes;
  }

  bool is_pivot(int unknown) const { return row_of(unknown) < pivots_.size(); }

  bool determines(int unknown) const {
    if (!is_pivot(unknown)) return false;
    const std::vector<double>& row = rows_[row_of(unknown)];
    return std::count(row.begin(), row.end() - 1, 0.0) == unknowns_ - 1;
  }

 private:
  std::size_t row_of(int unknown) const {
    return std::find(pivots_.begin(), pivots_.end(), unknown) - pivots_.begin();
  }

  void eliminate(int unknown) {
    const auto next = rows_.begin() + static_cast<std::ptrdiff_t>(pivots_.size());
    const auto found =
        std::find_if(next, rows_.end(), [&](const auto& row) { return row[unknown] != 0; });
    if (found == rows_.end()) return;
    std::iter_swap(next, found);
    const double pivot = (*next)[unknown];
    for (double& entry : *next) entry /= pivot;
    for (auto row = rows_.begin(); row != rows_.end(); ++row) {
      const double factor = (*row)[unknown];
      for (int place = 0; row != next && factor != 0 && place <= unknowns_; ++place) {
        const double taken = factor * (*next)[place];
        (*row)[place] -= taken;
        if (std::abs((*row)[place]) < 1e-9 * std::abs(taken)) (*row)[place] = 0;
      }
    }
    pivots_.push_back(unknown);
  }

  std::vector<std::vector<double>> rows_;
  int unknowns_;
  std::vector<int> pivots_;
};

}  // namespace

RowEquations::RowEquations(const Table& table, const std::vector<Relation>& relations,
                           const std::vector<Domain>& domains)
    : table_(table), domains_(domains) {
  for (const Domain& domain : domains) leeways_.push_back(domain.slack());
  for (const Relation& relation : relations) {
    if (relation.kind != RelationKind::identity) continue;
    identities_.push_back(&relation);
    for (std::size_t place = 0; place < relation.columns.size(); ++place) {
      leeways_[relation.columns[place]] +=
          relation.tolerance / std::abs(relation.coefficients[place]);
    }
  }
}

double RowEquations::remainder(const Relation& identity, const std::vector<double>& values) {
  double rest = identity.constant;
  double size = 0;
  for (std::size_t place = 0; place < identity.columns.size(); ++place) {
    const double term = identity.coefficients[place] * values[identity.columns[place]];
    rest -= term;
    size += std::abs(term);
  }
  return std::abs(rest) <= 1e-12 * size ? 0 : rest;
}

// A value that others determine. It leaves its column's grid if they do, but not its hard limits.
double RowEquations::exact_value(int column, double value) const {
  const Column& own = table_.columns[column];
  // The rounding of the others does not make an amount negative.
  if (domains_[column].low >= 0 && value < 0 && -value <= leeways_[column]) value = 0;
  const double nearest = domains_[column].support.nearest(value);
  if (own.categorical() || std::abs(nearest - value) <= leeways_[column]) value = nearest;
  return std::clamp(value, own.lower, own.upper);
}

double RowEquations::rounded(int column, double value, Random* random) const {
  const Domain& domain = domains_[column];
  if (random != nullptr) value += domain.support.step * (random->uniform() - 0.5) * (1 - 1e-3);
  return std::clamp(domain.support.nearest(value), domain.low, domain.high);
}

// The spread by which a cell shares in a remainder. For a skewed amount its square is in proportion
// to the cell, which scales amounts pro rata and leaves zeros alone.
double RowEquations::freedom(int column, double value) const {
  constexpr double unmodelled = 1e3;
  const Domain& domain = domains_[column];
  if (!domain.is_modelled) return unmodelled * domain.deviation;
  if (table_.columns[column].categorical()) return 1;
  const bool skewed = domain.low >= 0 && domain.deviation > domain.mean / 2;
  return domain.deviation * (skewed ? std::sqrt(std::max(value / domain.mean, 1e-4)) : 1);
}

void RowEquations::deduce(OpenRow& row) const {
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Relation* identity : identities_) {
      const std::vector<int>& members = identity->columns;
      const auto is_open = [&](int column) { return row.open[column] != 0; };
      if (std::count_if(members.begin(), members.end(), is_open) != 1) continue;
      const auto member = std::find_if(members.begin(), members.end(), is_open);
      row.values[*member] = 0;
      const double coefficient = identity->coefficients[member - members.begin()];
      row.values[*member] = exact_value(*member, remainder(*identity, row.values) / coefficient);
      row.open[*member] = 0;
      changed = true;
    }
  }
}

void RowEquations::start_from(const std::vector<const float*>& probabilities, OpenRow& row) const {
  for (const Relation* identity : identities_) {
    for (const int column : identity->columns) {
      if (row.open[column] == 0 || probabilities[column] == nullptr) continue;
      row.values[column] = probabilities[column][1];
    }
  }
}

// Projects the open cells onto the identities, closes one of them at a value that it can hold, and
// repeats. A cell beyond its limits goes first, and otherwise the one that rounding moves least.
bool RowEquations::solve(OpenRow& row, Random* random) const {
  bool limited = false;
  while (true) {
    deduce(row);
    std::vector<int> cells;
    std::vector<const Relation*> unsolved;
    for (const Relation* identity : identities_) {
      const std::size_t before = cells.size();
      std::copy_if(identity->columns.begin(), identity->columns.end(), std::back_inserter(cells),
                   [&](int column) { return row.open[column] != 0; });
      if (cells.size() > before) unsolved.push_back(identity);
    }
    if (cells.empty()) return limited;
    // A cell without a grid can take up the rounding of the others. A total should not have to.
    std::sort(cells.begin(), cells.end(), [&](int one, int two) {
      const auto rank = [&](int column) {
        const Domain& own = domains_[column];
        return std::tuple(own.is_modelled, own.support.step > 0, own.deviation, column);
      };
      return rank(one) < rank(two);
    });
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    const auto count = static_cast<int>(cells.size());
    std::vector<double> freedoms(count);
    for (int cell = 0; cell < count; ++cell) {
      freedoms[cell] = freedom(cells[cell], row.values[cells[cell]]);
    }
    std::vector<std::vector<double>> equations;
    for (const Relation* identity : unsolved) {
      std::vector<double>& equation = equations.emplace_back(count + 1);
      for (std::size_t place = 0; place < identity->columns.size(); ++place) {
        const auto cell = std::find(cells.begin(), cells.end(), identity->columns[place]);
        if (cell == cells.end()) continue;
        equation[cell - cells.begin()] =
            identity->coefficients[place] * freedoms[cell - cells.begin()];
      }
      equation.back() = remainder(*identity, row.values);
    }
    const Echelon system(std::move(equations), count);
    const std::vector<double> changes = system.shortest_solution();

    int next = -1;
    double urgency = -HUGE_VAL;
    for (int cell = 0; cell < count; ++cell) {
      const Domain& domain = domains_[cells[cell]];
      const double value = row.values[cells[cell]] += changes[cell] * freedoms[cell];
      const double excess = std::max(domain.low - value, value - domain.high) / domain.deviation;
      double own = excess > 1e-4 ? excess
                                 : -std::abs(domain.support.nearest(value) - value) /
                                       std::pow(domain.deviation, 3);
      if (excess <= 1e-4 && system.is_pivot(cell)) own = -HUGE_VAL;
      if (system.determines(cell)) own = HUGE_VAL;
      if (own > urgency) next = cell;
      urgency = std::max(urgency, own);
    }
    if (next < 0) return true;
    double& value = row.values[cells[next]];
    limited = limited || (urgency > 0 && urgency < HUGE_VAL);
    value =
        urgency == HUGE_VAL ? exact_value(cells[next], value) : rounded(cells[next], value, random);
    row.open[cells[next]] = 0;
  }
}

}  // namespace infill
