#include "core/draws/scaled_chain.h"

#include <algorithm>
#include <utility>

#include "core/base/aligned.h"
#include "core/base/indices.h"
#include "core/stats/bootstrap.h"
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

ScaledChain::ScaledChain(const Table& data, const ChainRows& chain_rows, const Profiles& profiles,
                         const Transforms& transforms, Random random, Context& context)
    : chain_rows_(chain_rows),
      chain_(data, chain_rows, random),
      profiles_(profiles),
      context_(context),
      values_(data.width()),
      weights_(data.rows) {
  context.parallel_for(data.width(), [&](int column, int /*worker*/) {
    for (int scale = 0; scale < most_scales; ++scale) {
      if (((transforms.scales[column] >> scale) & 1U) == 0) continue;
      values_[column][scale].resize(padded(data.rows));
    }
    rescale(column, chain_rows[column].fit);
  });
  for (int row = 0; row < data.rows; ++row) weights_[row] = data.weight(row);
  if (!transforms.bins) return;
  std::vector<Binning> binnings;
  for (const Profile& profile : profiles) binnings.push_back(profile.binning);
  binned_.emplace(data, std::move(binnings), context);
}

ScaledChain::ScaledChain(const ScaledChain& unfilled, Random random)
    : chain_rows_(unfilled.chain_rows_),
      chain_(unfilled.chain_.data(), chain_rows_, random),
      profiles_(unfilled.profiles_),
      context_(unfilled.context_),
      values_(unfilled.values_),
      binned_(unfilled.binned_),
      weights_(unfilled.weights_) {}

void ScaledChain::fill(int column, std::vector<double> values) {
  chain_.fill(column, {std::move(values), {}});
  const std::vector<int>& rows = chain_.rows(column).fill;
  rescale(column, rows);
  if (binned_) binned_->set(column, rows, chain_.fills()[column].values);
}

// The bootstrap is too narrow in a short table, where single rows have leverage and the models were
// chosen on the same few rows. So a weight's variance rises from 1 to 1.35 at 300 rows, and to 1.04
// at 5,000.
void ScaledChain::resample(Random& random) {
  constexpr double most_inflation = 0.3;
  constexpr double rows_at_half = 300;
  const double inflation = most_inflation * rows_at_half / (rows_at_half + table().rows);
  is_resampled_ = true;
  weights_ = bootstrap_weights(table(), first_numbers(table().rows), random, inflation);
}

void ScaledChain::rescale(int column, const std::vector<int>& rows) {
  const double* source = table().columns[column].values;
  for (int scale = 0; scale < most_scales; ++scale) {
    std::vector<float>& target = values_[column][scale];
    if (target.empty()) continue;
    for (const int row : rows) target[row] = scaled(column, scale, source[row]);
  }
}

}  // namespace infill
