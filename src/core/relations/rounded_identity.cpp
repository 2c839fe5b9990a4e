#include <algorithm>
#include <numeric>

#include "core/base/indices.h"
#include "core/relations/orthogonal.h"
#include "core/relations/search.h"

// Identities that held before their members were rounded: a height in centimetres and in inches, or
// percentages that add up to 99.9.
namespace infill {
namespace {

constexpr std::size_t spare_rounded_rows = 30;  // beyond one for each member
// The remainder's spread may be this many times what rounding alone gives.
constexpr double rounding_excess = 1.3;
// Estimated coefficients add to the largest remainder.
constexpr double estimation_slack = 1.25;
constexpr double standard_errors = 4;  // within which a tidier number is taken

double sum_of_values(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// The standard deviation that rounding to `steps` gives the sum.
double rounding_noise(const std::vector<double>& coefficients, const std::vector<double>& steps) {
  double squares = 0;
  for (std::size_t place = 0; place < steps.size(); ++place) {
    squares += std::pow(coefficients[place] * steps[place], 2);
  }
  return std::sqrt(squares / 12);
}

// The place of the member that varies most: usually the total, or the copy in the smaller unit.
std::size_t widest_member(const Table& table, const std::vector<int>& members,
                          const std::vector<int>& rows) {
  std::vector<double> widths;
  widths.reserve(members.size());
  for (const int column : members) {
    widths.push_back(OrthogonalColumns().rest_of(table.cells(column, rows)).whole_length);
  }
  return std::max_element(widths.begin(), widths.end()) - widths.begin();
}

// Coefficients to try, the tidiest first, with -1 for the `response`. There are none unless every
// member is wide beside the remainder.
std::vector<std::vector<double>> candidate_coefficients(const Table& table,
                                                        std::vector<int> members,
                                                        std::size_t response,
                                                        const std::vector<int>& rows) {
  const std::vector<double> values = table.cells(members[response], rows);
  const auto offset = static_cast<std::ptrdiff_t>(response);
  members.erase(members.begin() + offset);
  OrthogonalColumns columns;
  for (const int column : members) {
    OrthogonalColumns::Rest rest = columns.rest_of(table.cells(column, rows));
    if (rest.vanishes()) return {};
    columns.add(std::move(rest));
  }
  const OrthogonalColumns::Rest left = columns.rest_of(values);
  if (left.vanishes() || !left.is_small_beside(left.whole_length)) return {};
  std::vector<double> fitted = columns.slopes(left);
  std::vector<double> tidy = fitted;
  for (std::size_t place = 0; place < fitted.size(); ++place) {
    const OrthogonalColumns::Rest& own = columns.basis[place];
    if (!left.is_small_beside(std::abs(fitted[place]) * own.whole_length)) return {};
    // The second term is for the rounding of a predictor, which flattens its slope.
    const double error =
        left.length / own.length *
        (standard_errors / std::sqrt(rows.size()) + 2 * left.length / left.whole_length);
    tidy[place] = tidy_number(fitted[place], error);
    fitted[place] = tidy_number(fitted[place], error / 20);
  }
  std::vector<std::vector<double>> candidates{tidy, fitted};
  if (members.size() == 1) {
    // Most units share their zero, and the ratio of two sums is far more precise than a slope.
    const double other = sum_of_values(table.cells(members[0], rows));
    const double error = standard_errors * left.length / std::abs(other);
    candidates.insert(candidates.begin(), {tidy_number(sum_of_values(values) / other, error)});
  }
  for (std::vector<double>& own : candidates) own.insert(own.begin() + offset, -1);
  return candidates;
}

std::vector<double> sums_of(const Table& table, const Relation& relation,
                            const std::vector<int>& rows) {
  std::vector<double> sums(rows.size());
  for (std::size_t place = 0; place < relation.columns.size(); ++place) {
    add_scaled(table.cells(relation.columns[place], rows).data(), relation.coefficients[place],
               static_cast<int>(rows.size()), sums.data());
  }
  return sums;
}

// Sets the constant and the tolerance, if the sums differ by no more than rounding explains.
bool is_within_rounding(const std::vector<double>& sums, const std::vector<double>& steps,
                        Relation& relation) {
  const auto count = static_cast<double>(sums.size());
  const double noise = rounding_noise(relation.coefficients, steps);
  relation.constant =
      tidy_number(sum_of_values(sums) / count, standard_errors * noise / std::sqrt(count));
  for (std::size_t place = 0; place < steps.size(); ++place) {
    relation.tolerance += std::abs(relation.coefficients[place]) * steps[place] / 2;
  }
  relation.tolerance *= is_plain_sum(relation) ? 1 + 1e-6 : estimation_slack;
  double squares = 0;
  for (const double sum : sums) {
    if (!(std::abs(sum - relation.constant) <= relation.tolerance)) return false;
    squares += std::pow(sum - relation.constant, 2);
  }
  return std::sqrt(squares / count) <= rounding_excess * noise;
}

// On one grid, rounding leaves copies equal, and moves a longer sum as often up as down. Anything
// else is a small quantity of its own, such as a stay of at most one night.
bool has_small_quantity(const Relation& relation, const std::vector<double>& steps) {
  const bool one_grid = std::equal(steps.begin() + 1, steps.end(), steps.begin());
  if (one_grid && steps.size() == 2) {
    return std::abs(std::abs(relation.coefficients[0] * relation.coefficients[1]) - 1) < 0.02;
  }
  return one_grid && is_plain_sum(relation) &&
         std::abs(std::remainder(relation.constant / steps[0], 1)) > 1e-6;
}

}  // namespace

std::optional<Relation> confirm_rounded_identity(const Table& table,
                                                 const std::vector<int>& members,
                                                 const std::vector<double>& column_steps) {
  const auto is_categorical = [&](int column) { return table.columns[column].categorical(); };
  if (std::any_of(members.begin(), members.end(), is_categorical)) return {};
  const std::vector<int> rows = complete_rows(table, first_numbers(table.rows), members);
  if (rows.size() < members.size() + spare_rounded_rows) return {};
  const std::vector<int> some = evenly_thinned(rows, most_confirming_rows);
  std::vector<double> steps(members.size());
  std::transform(members.begin(), members.end(), steps.begin(),
                 [&](int column) { return column_steps[column]; });
  const std::size_t response = widest_member(table, members, some);
  for (const auto& coefficients : candidate_coefficients(table, members, response, some)) {
    Relation relation{RelationKind::identity, members, coefficients};
    if (!is_within_rounding(sums_of(table, relation, rows), steps, relation)) continue;
    if (has_small_quantity(relation, steps)) break;
    return relation;
  }
  return {};
}

std::vector<int> propose_rounded(const OrthogonalColumns& columns,
                                 const OrthogonalColumns::Rest& residuals,
                                 const std::vector<int>& added, int target,
                                 const std::vector<double>& column_steps) {
  if (!residuals.is_small_beside(residuals.whole_length)) return {};
  const std::vector<double> slopes = columns.slopes(residuals);
  std::vector<int> members{target};
  std::vector<double> coefficients{1};
  std::vector<double> steps{column_steps[target]};
  for (std::size_t place = 0; place < added.size(); ++place) {
    const double width = std::abs(slopes[place]) * columns.basis[place].whole_length;
    if (!residuals.is_small_beside(width)) continue;
    members.push_back(added[place]);
    coefficients.push_back(slopes[place]);
    steps.push_back(column_steps[added[place]]);
  }
  const double spread = residuals.length / std::sqrt(residuals.values.size());
  if (spread > rounding_excess * rounding_noise(coefficients, steps)) return {};
  std::sort(members.begin(), members.end());
  return members;
}

}  // namespace infill
