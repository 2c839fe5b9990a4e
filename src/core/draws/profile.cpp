#include "core/draws/profile.h"

#include <algorithm>
#include <utility>

#include "core/base/indices.h"
#include "core/stats/point_masses.h"

namespace infill {
namespace {

constexpr PointMassRule mass_rule{0.05, 4, 2};

void count_levels(const std::vector<double>& codes, int levels, Profile& profile) {
  std::vector<double> counts(levels);
  for (const double code : codes) ++counts[static_cast<int>(code)];
  std::vector<int> order = first_numbers(levels);
  sort_by(order, [&](int level) { return -counts[level]; });
  for (const int level : order) {
    if (counts[level] == 0) break;
    profile.levels.push_back(level);
    profile.counts.push_back(counts[level]);
  }
}

}  // namespace

Profile make_profile(const Table& table, int column, Support support) {
  const Column& own = table.columns[column];
  std::vector<double> values = table.cells(column, table.observed_rows(column));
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
  profile.point_masses = find_point_masses(values, mass_rule);
  profile.support = std::move(support);
  return profile;
}

}  // namespace infill
