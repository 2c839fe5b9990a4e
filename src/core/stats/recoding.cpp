#include "core/stats/recoding.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace infill {
namespace {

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
  std::size_t next_look = 16;  // most pairs are ruled out early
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
