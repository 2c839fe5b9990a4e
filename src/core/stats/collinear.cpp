#include "core/stats/collinear.h"

#include <algorithm>
#include <utility>

#include "core/stats/recoding.h"
#include "core/stats/term.h"

namespace infill {
namespace {

constexpr int fewest_rows = 5;
// Most pairs are ruled out early: by a look after this many rows, and whenever they have doubled.
constexpr int first_look = 16;

// The sum of squares of a term about its mean, over its observed rows.
double total_squares(const Table& table, const std::vector<int>& rows, const Term& term) {
  PairSums sums;
  for (const int row : rows) {
    const double value = (table.at(row, term.column) - term.centre) * term.factor;
    if (!is_missing(value)) sums.add(value, value);
  }
  return sums.second_scatter();
}

// `second_squares` is total_squares() of the second term.
bool lie_on_a_line(const Table& table, const std::vector<int>& rows, const Term& first,
                   const Term& second, double second_squares, double threshold) {
  PairSums sums;
  const double allowed = 1 - threshold * threshold + 1e-12;
  double next_look = first_look;
  for (const int row : rows) {
    const double left = (table.at(row, first.column) - first.centre) * first.factor;
    const double right = (table.at(row, second.column) - second.centre) * second.factor;
    if (is_missing(left + right)) continue;
    sums.add(left, right);
    if (sums.count < next_look) continue;
    // More rows can only add to the residual squares. Their share so far would not do: the first
    // rows of a sorted table hardly vary but for noise.
    if (sums.unexplained() * sums.second_scatter() > allowed * second_squares) return false;
    next_look *= 2;
  }
  const bool vary = sums.first_scatter() > 1e-9 * sums.first_squares &&
                    sums.second_scatter() > 1e-9 * sums.second_squares;
  return sums.count >= fewest_rows && vary && sums.unexplained() <= allowed;
}

// Whether each level of `factor` goes with its own one value of `other`, as labels do with codes.
bool are_relabelled(const Column& factor, const Column& other, const std::vector<int>& rows) {
  std::vector<double> values;
  int repeats = 0;
  for (const Partner& partner : find_partners(factor, other, rows)) {
    if (partner.rows == 0) continue;
    values.push_back(partner.value);
    repeats += partner.rows - 1;
  }
  std::sort(values.begin(), values.end());
  return repeats >= fewest_rows && values.size() > 1 &&
         std::adjacent_find(values.begin(), values.end()) == values.end();
}

}  // namespace

std::vector<std::vector<int>> find_collinear(const Table& table, const std::vector<int>& rows,
                                             double threshold, Context& context) {
  std::vector<Term> terms;
  std::vector<double> squares;
  for (int column = 0; column < table.width(); ++column) {
    context.check();
    terms.push_back(standardised_term(table, column, rows));
    squares.push_back(total_squares(table, rows, terms.back()));
  }
  const auto are_collinear = [&](int first, int second) {
    if (lie_on_a_line(table, rows, terms[first], terms[second], squares[second], threshold)) {
      return true;
    }
    if (terms[first].levels == 0) std::swap(first, second);
    return terms[first].levels > 0 &&
           are_relabelled(table.columns[first], table.columns[second], rows);
  };
  std::vector<std::vector<int>> aliases(table.width());
  for (int column = 0; column < table.width(); ++column) {
    context.check();
    for (int earlier = 0; earlier < column; ++earlier) {
      if (!are_collinear(earlier, column)) continue;
      aliases[column].push_back(earlier);
      aliases[earlier].push_back(column);
    }
  }
  return aliases;
}

}  // namespace infill
