#include "core/draws/profile.h"

#include <algorithm>
#include <utility>

#include "core/base/indices.h"

namespace infill {
namespace {

// `values` ascend.
std::vector<double> find_point_masses(const std::vector<double>& values) {
  constexpr double least_share = 0.05;
  constexpr double fewest_cells = 4;
  constexpr double times_neighbours = 2;
  std::vector<double> distinct;
  std::vector<double> counts{0};
  for (const double value : values) {
    if (distinct.empty() || value > distinct.back()) {
      distinct.push_back(value);
      counts.push_back(0);
    }
    ++counts.back();
  }
  counts.push_back(0);
  const double least = std::max(least_share * static_cast<double>(values.size()), fewest_cells);
  std::vector<double> masses;
  for (std::size_t index = 0; index < distinct.size(); ++index) {
    // A common value at an end, such as a count of zero, stands for all that would lie beyond it.
    const bool is_end = index == 0 || index + 1 == distinct.size();
    const double neighbours = times_neighbours * std::max(counts[index], counts[index + 2]);
    if (counts[index + 1] >= std::max(least, is_end ? 0 : neighbours))
      masses.push_back(distinct[index]);
  }
  return masses;
}

void count_levels(const std::vector<double>& codes, int levels, Profile& profile) {
  std::vector<double> counts(levels);
  for (const double code : codes) ++counts[static_cast<int>(code)];
  std::vector<int> order = first_numbers(levels);
  std::stable_sort(order.begin(), order.end(),
                   [&](int first, int second) { return counts[first] > counts[second]; });
  for (const int level : order) {
    if (counts[level] == 0) break;
    profile.levels.push_back(level);
    profile.counts.push_back(counts[level]);
  }
}

}  // namespace

Profile make_profile(const Table& table, int column, Support support) {
  const Column& own = table.columns[column];
  std::vector<double> values;
  for (const int row : table.observed_rows(column)) values.push_back(own.values[row]);
  Profile profile;
  profile.binning = choose_binning(own, table.rows);
  if (own.categorical()) {
    count_levels(values, own.levels, profile);
    return profile;
  }
  std::sort(values.begin(), values.end());
  profile.scales = candidate_scales(values, support);
  profile.least = values.front();
  profile.greatest = values.back();
  profile.point_masses = find_point_masses(values);
  profile.support = std::move(support);
  return profile;
}

}  // namespace infill
