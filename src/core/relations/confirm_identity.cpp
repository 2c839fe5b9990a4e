#include <algorithm>
#include <functional>
#include <set>

#include "core/base/indices.h"
#include "core/relations/orthogonal.h"
#include "core/relations/search.h"

namespace infill {
namespace {

constexpr std::size_t spare_distinct_rows = 3;  // beyond those that the coefficients use up

// The member that varies most, which is usually the total, gets -1. Empty if there is no relation
// that needs every member.
std::vector<double> estimate_coefficients(const Table& table, const std::vector<int>& members,
                                          const std::vector<int>& rows) {
  OrthogonalColumns columns;
  for (std::size_t place = 0; place + 1 < members.size(); ++place) {
    OrthogonalColumns::Rest rest = columns.rest_of(table.cells(members[place], rows));
    if (rest.vanishes()) return {};
    columns.add(std::move(rest));
  }
  const OrthogonalColumns::Rest last = columns.rest_of(table.cells(members.back(), rows));
  std::vector<double> coefficients = columns.slopes(last);
  if (!last.vanishes() || std::count(coefficients.begin(), coefficients.end(), 0.0) > 0) return {};
  double unit = 1;
  double widest = last.whole_length * (1 + 1e-6);
  for (std::size_t place = 0; place < coefficients.size(); ++place) {
    const double width = std::abs(coefficients[place]) * columns.basis[place].whole_length;
    if (width > widest) unit = -coefficients[place];
    widest = std::max(widest, width);
  }
  coefficients.push_back(-1);
  for (double& own : coefficients) own = tidy_number(own / unit, 1e-10 * std::abs(own / unit));
  return coefficients;
}

// Sets the constant, if the sum is the same in all rows but for the rounding of arithmetic.
bool settle_constant(const Table& table, const std::vector<int>& rows, Relation& relation) {
  double noise = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const int row : rows) {
    double sum = 0;
    double size = 0;
    for (std::size_t place = 0; place < relation.columns.size(); ++place) {
      const double term = relation.coefficients[place] * table.at(row, relation.columns[place]);
      sum += term;
      size += std::abs(term);
    }
    noise = std::max(noise, 1e-12 * size);
    lowest = std::min(lowest, sum);
    highest = std::max(highest, sum);
  }
  relation.constant = tidy_number(lowest / 2 + highest / 2, noise);
  return highest - lowest <= noise;
}

// If the column's values were dealt to the rows at random, each would be right as often as it
// occurs. The `excused` rarest could have been matched by the choice of coefficients.
double matching_surprise(std::vector<double> values, std::size_t excused) {
  std::sort(values.begin(), values.end());
  std::vector<double> surprises;
  for (auto run = values.begin(); run != values.end();) {
    const auto end = std::upper_bound(run, values.end(), *run);
    const double share = static_cast<double>(end - run) / static_cast<double>(values.size());
    surprises.insert(surprises.end(), end - run, -std::log(share));
    run = end;
  }
  std::sort(surprises.begin(), surprises.end(), std::greater<>());
  return std::accumulate(surprises.begin() + std::min(excused, surprises.size()), surprises.end(),
                         0.0);
}

std::size_t count_distinct(const Table& table, const std::vector<int>& members,
                           const std::vector<int>& rows, std::size_t enough) {
  std::set<std::vector<double>> distinct;
  for (auto row = rows.begin(); row != rows.end() && distinct.size() < enough; ++row) {
    std::vector<double> values(members.size());
    std::transform(members.begin(), members.end(), values.begin(),
                   [&](int column) { return table.at(*row, column); });
    distinct.insert(std::move(values));
  }
  return distinct.size();
}

// A plain sum fits no coefficients, so its best witness will do. Otherwise every member must be
// one, or a rare indicator could stand in for the one row that disagrees.
bool is_beyond_chance(const Table& table, const Relation& relation, const std::vector<int>& rows,
                      bool was_fitted) {
  const std::size_t size = relation.columns.size();
  const bool plain = is_plain_sum(relation);
  const std::size_t distinct =
      count_distinct(table, relation.columns, rows, size + spare_distinct_rows);
  if (!plain && distinct < size + spare_distinct_rows) return false;
  std::vector<double> surprises;
  for (const int column : relation.columns) {
    surprises.push_back(matching_surprise(table.cells(column, rows), plain ? 1 : size));
  }
  const auto [weakest, strongest] = std::minmax_element(surprises.begin(), surprises.end());
  const double width = table.width();
  const auto members = static_cast<double>(size);
  const double log_subsets = members * std::log(width * std::exp(1.0) / members);
  // Columns of few values also agree by being strongly associated.
  const double caution = distinct < size + spare_distinct_rows ? 2 : 1;
  const double needed = caution * surprise_needed(was_fitted ? log_subsets : 2 * std::log(width));
  return *strongest >= needed && (plain || *weakest >= surprise_needed(0));
}

}  // namespace

double tidy_number(double value, double noise) {
  for (double scale = 1; scale < 1e7; scale *= 10) {
    const double rounded = std::round(value * scale) / scale;
    if (std::abs(rounded - value) <= noise) return rounded + 0.0;
  }
  return value;
}

std::optional<Relation> confirm_identity(const Table& table, std::vector<int> members,
                                         std::vector<double> coefficients) {
  const std::vector<int> rows = complete_rows(table, first_numbers(table.rows), members);
  if (rows.empty()) return {};
  const std::vector<int> some = evenly_thinned(rows, most_confirming_rows);
  const bool fitted = coefficients.empty();
  if (fitted) coefficients = estimate_coefficients(table, members, some);
  if (coefficients.empty()) return {};
  Relation relation{RelationKind::identity, std::move(members), std::move(coefficients)};
  if (!settle_constant(table, rows, relation)) return {};
  if (!is_beyond_chance(table, relation, some, fitted)) return {};
  return relation;
}

}  // namespace infill
