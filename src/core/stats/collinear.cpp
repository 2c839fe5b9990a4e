#include "core/stats/collinear.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/regress/design.h"

namespace infill {
namespace {

constexpr int fewest_rows = 5;
// Most pairs are ruled out early: by a look after this many rows, and whenever they have doubled.
constexpr int first_look = 16;
// Minus the log of a probability small enough to rule out chance, among many pairs of columns.
constexpr double least_surprise = 12;

// The sum of squares of a term about its mean, over its observed rows.
double total_squares(const Table& table, const std::vector<int>& rows, const Term& term) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const int row : rows) {
    const double value = (table.at(row, term.column) - term.centre) * term.factor;
    if (is_missing(value)) continue;
    ++count;
    sum += value;
    squares += value * value;
  }
  return squares - sum * sum / std::max(count, 1.0);
}

// `second_squares` is total_squares() of the second term.
bool lie_on_a_line(const Table& table, const std::vector<int>& rows, const Term& first,
                   const Term& second, double second_squares, double threshold) {
  double count = 0;
  double left_sum = 0;
  double right_sum = 0;
  double left_squares = 0;
  double right_squares = 0;
  double products = 0;
  // The variance that a line through the points leaves, as a share of the whole; NaN if flat.
  const auto unexplained = [&] {
    const double covariance = products - left_sum * right_sum / count;
    return 1 - covariance * covariance / (left_squares - left_sum * left_sum / count) /
                   (right_squares - right_sum * right_sum / count);
  };
  const double allowed = 1 - threshold * threshold + 1e-12;
  double next_look = first_look;
  for (const int row : rows) {
    const double left = (table.at(row, first.column) - first.centre) * first.factor;
    const double right = (table.at(row, second.column) - second.centre) * second.factor;
    if (is_missing(left + right)) continue;
    ++count;
    left_sum += left;
    right_sum += right;
    left_squares += left * left;
    right_squares += right * right;
    products += left * right;
    if (count < next_look) continue;
    // More rows can only add to the residual squares, so most pairs are ruled out early. Their
    // share so far would not do: the first rows of a sorted table hardly vary but for noise.
    const double residual = unexplained() * (right_squares - right_sum * right_sum / count);
    if (residual > allowed * second_squares) return false;
    next_look *= 2;
  }
  const bool vary = left_squares - left_sum * left_sum / count > 1e-9 * left_squares &&
                    right_squares - right_sum * right_sum / count > 1e-9 * right_squares;
  return count >= fewest_rows && vary && unexplained() <= allowed;
}

// Whether each level of `factor` goes with its own one value of `other`, as labels do with codes.
// `partners` is scratch space.
bool are_relabelled(const Table& table, const std::vector<int>& rows, int factor, int other,
                    std::vector<double>& partners) {
  partners.assign(table.columns[factor].levels, std::numeric_limits<double>::quiet_NaN());
  int repeats = 0;
  for (const int row : rows) {
    const double level = table.at(row, factor);
    const double value = table.at(row, other);
    if (is_missing(level + value)) continue;
    const double earlier = std::exchange(partners[static_cast<int>(level)], value);
    if (is_missing(earlier)) continue;
    if (earlier != value) return false;
    ++repeats;
  }
  partners.erase(std::remove_if(partners.begin(), partners.end(), is_missing), partners.end());
  std::sort(partners.begin(), partners.end());
  return repeats >= fewest_rows && partners.size() > 1 &&
         std::adjacent_find(partners.begin(), partners.end()) == partners.end();
}

// The rows of each class, and how many of them repeat the class of an earlier row of their group.
struct Agreement {
  explicit Agreement(int classes) : rows(classes), repeats(classes) {}

  // If the classes were dealt at random, each repeat would have the probability of its class.
  bool is_beyond_chance() const {
    const double total = std::accumulate(rows.begin(), rows.end(), 0.0);
    double surprise = 0;
    for (std::size_t label = 0; label < rows.size(); ++label) {
      if (repeats[label] > 0) surprise += repeats[label] * std::log(total / rows[label]);
    }
    return surprise >= least_surprise;
  }

  std::vector<int> rows;
  std::vector<int> repeats;
};

bool levels_decide(const Column& fine, const Column& coarse, const std::vector<int>& rows) {
  constexpr int unseen = -1;
  std::vector<int> labels(fine.levels, unseen);
  Agreement agreement(coarse.levels);
  for (const int row : rows) {
    if (is_missing(fine.values[row] + coarse.values[row])) continue;
    const auto label = static_cast<int>(coarse.values[row]);
    const int earlier = std::exchange(labels[static_cast<int>(fine.values[row])], label);
    if (earlier != unseen && earlier != label) return false;
    ++agreement.rows[label];
    if (earlier == label) ++agreement.repeats[label];
  }
  return agreement.is_beyond_chance();
}

// The lowest and the highest value; the wrong way round while it is empty.
using Range = std::pair<double, double>;

bool any_overlap(std::vector<Range> ranges) {
  std::sort(ranges.begin(), ranges.end());
  const auto overlap = [](const Range& low, const Range& high) { return high.first <= low.second; };
  return std::adjacent_find(ranges.begin(), ranges.end(), overlap) != ranges.end();
}

bool cuts_decide(const Column& number, const Column& coarse, const std::vector<int>& rows) {
  std::vector<Range> ranges(coarse.levels, {HUGE_VAL, -HUGE_VAL});
  Agreement agreement(coarse.levels);
  std::size_t count = 0;
  std::size_t next_look = first_look;
  for (const int row : rows) {
    const double value = number.values[row];
    if (is_missing(value + coarse.values[row])) continue;
    const auto label = static_cast<int>(coarse.values[row]);
    ranges[label] = {std::min(ranges[label].first, value), std::max(ranges[label].second, value)};
    agreement.repeats[label] = agreement.rows[label]++;
    if (++count < next_look) continue;
    if (any_overlap(ranges)) return false;
    next_look *= 2;
  }
  return !any_overlap(ranges) && agreement.is_beyond_chance();
}

}  // namespace

bool decides(const Table& table, const std::vector<int>& rows, int fine, int coarse) {
  const Column& groups = table.columns[fine];
  const Column& classes = table.columns[coarse];
  if (!classes.categorical()) return false;
  return groups.categorical() ? levels_decide(groups, classes, rows)
                              : cuts_decide(groups, classes, rows);
}

std::vector<std::vector<int>> find_collinear(const Table& table, const std::vector<int>& rows,
                                             double threshold, Context& context) {
  std::vector<Term> terms;
  std::vector<double> squares;
  for (int column = 0; column < table.width(); ++column) {
    context.check();
    terms.push_back(standardised_term(table, column, rows));
    squares.push_back(total_squares(table, rows, terms.back()));
  }
  std::vector<double> partners;
  const auto are_collinear = [&](int first, int second) {
    if (lie_on_a_line(table, rows, terms[first], terms[second], squares[second], threshold)) {
      return true;
    }
    if (terms[first].levels == 0) std::swap(first, second);
    return terms[first].levels > 0 && are_relabelled(table, rows, first, second, partners);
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
