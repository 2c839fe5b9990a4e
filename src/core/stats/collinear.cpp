#include "core/stats/collinear.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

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

struct Partner {
  double value = 0;
  int rows = 0;
};

// For each level of `factor`, the one value that `other` has with it in `rows`. Empty if a level
// has two.
std::vector<Partner> find_partners(const Column& factor, const Column& other,
                                   const std::vector<int>& rows) {
  std::vector<Partner> partners(factor.levels);
  for (const int row : rows) {
    if (is_missing(factor.values[row] + other.values[row])) continue;
    Partner& partner = partners[static_cast<int>(factor.values[row])];
    if (partner.rows++ > 0 && partner.value != other.values[row]) return {};
    partner.value = other.values[row];
  }
  return partners;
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

// Minus the log of the probability that the rows of each group would share a class if the classes
// were dealt at random: each repeat then has the probability of its class.
double surprise(const std::vector<Partner>& groups, int classes) {
  std::vector<double> rows(classes);
  for (const Partner& group : groups) rows[static_cast<int>(group.value)] += group.rows;
  const double total = std::accumulate(rows.begin(), rows.end(), 0.0);
  double sum = 0;
  for (const Partner& group : groups) {
    if (group.rows < 2) continue;
    sum += (group.rows - 1) * std::log(total / rows[static_cast<int>(group.value)]);
  }
  return sum;
}

// The lowest and the highest value; the wrong way round while it is empty.
using Range = std::pair<double, double>;

bool any_overlap(std::vector<Range> ranges) {
  std::sort(ranges.begin(), ranges.end());
  const auto overlap = [](const Range& low, const Range& high) { return high.first <= low.second; };
  return std::adjacent_find(ranges.begin(), ranges.end(), overlap) != ranges.end();
}

// A group for each class of `coarse`, if they are cuts of `number`, and otherwise none.
std::vector<Partner> find_cuts(const Column& number, const Column& coarse,
                               const std::vector<int>& rows) {
  std::vector<Range> ranges(coarse.levels, {HUGE_VAL, -HUGE_VAL});
  std::vector<Partner> cuts(coarse.levels);
  std::size_t count = 0;
  std::size_t next_look = first_look;
  for (const int row : rows) {
    const double value = number.values[row];
    if (is_missing(value + coarse.values[row])) continue;
    const auto label = static_cast<int>(coarse.values[row]);
    ranges[label] = {std::min(ranges[label].first, value), std::max(ranges[label].second, value)};
    cuts[label] = {coarse.values[row], cuts[label].rows + 1};
    if (++count < next_look) continue;
    if (any_overlap(ranges)) return {};
    next_look *= 2;
  }
  return any_overlap(ranges) ? std::vector<Partner>() : cuts;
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

bool decides(const Table& table, const std::vector<int>& rows, int fine, int coarse) {
  // Enough to rule out chance among many pairs of columns.
  constexpr double least_surprise = 12;
  const Column& groups = table.columns[fine];
  const Column& classes = table.columns[coarse];
  if (!classes.categorical()) return false;
  const auto find = groups.categorical() ? find_partners : find_cuts;
  return surprise(find(groups, classes, rows), classes.levels) >= least_surprise;
}

std::vector<Recoding> find_recodings(const Table& table, double least_surprise, Context& context) {
  std::vector<Recoding> found;
  for (int source = 0; source < table.width(); ++source) {
    context.check();
    const std::vector<int> rows = table.observed_rows(source);
    std::vector<double> codes = table.cells(source, rows);
    std::sort(codes.begin(), codes.end());
    codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
    std::vector<double> ranks(table.rows);
    for (const int row : rows) {
      const auto code = std::lower_bound(codes.begin(), codes.end(), table.at(row, source));
      ranks[row] = static_cast<double>(code - codes.begin());
    }
    const Column factor{ranks.data(), static_cast<int>(codes.size())};
    for (int target = 0; target < table.width(); ++target) {
      const Column& labels = table.columns[target];
      if (target == source || !labels.categorical()) continue;
      const std::vector<Partner> partners = find_partners(factor, labels, rows);
      if (surprise(partners, labels.levels) <= least_surprise) continue;
      Recoding& recoding = found.emplace_back(Recoding{source, target, {}, {}});
      for (std::size_t rank = 0; rank < partners.size(); ++rank) {
        if (partners[rank].rows == 0) continue;
        recoding.codes.push_back(codes[rank]);
        recoding.labels.push_back(partners[rank].value);
      }
    }
  }
  return found;
}

}  // namespace infill
