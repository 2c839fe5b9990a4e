#include <algorithm>
#include <utility>

#include "core/base/indices.h"
#include "core/draws/scaled_chain.h"
#include "core/stats/point_masses.h"

namespace infill {

Profile make_profile(const Table& table, int column, Support support) {
  constexpr PointMassRule mass_rule{0.05, 4, 2};
  const Column& own = table.columns[column];
  const std::vector<int> rows = table.observed_rows(column);
  Profile profile;
  profile.binning = choose_binning(own, table.rows);
  if (own.categorical()) {
    const std::vector<int> counts = own.level_counts(rows);
    profile.levels = own.levels_in(rows);
    sort_by(profile.levels, [&](int level) { return -counts[level]; });
    for (const int level : profile.levels) profile.counts.push_back(counts[level]);
    return profile;
  }
  std::vector<double> values = table.cells(column, rows);
  std::sort(values.begin(), values.end());
  profile.scales = candidate_scales(values, support);
  profile.least = values.front();
  profile.greatest = values.back();
  profile.point_masses = find_point_masses(values, mass_rule);
  profile.support = std::move(support);
  return profile;
}

}  // namespace infill
