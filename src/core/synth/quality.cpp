#include "core/synth/quality.h"

#include <algorithm>
#include <numeric>

#include "core/base/indices.h"

#define INFILL_KERNELS "core/synth/quality_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

// The mean of the middle half: steadier than the median, and as blind to outliers.
double typical(std::vector<float> distances) {
  std::sort(distances.begin(), distances.end());
  const auto quarter = static_cast<std::ptrdiff_t>(distances.size() / 4);
  const double total = std::accumulate(distances.begin() + quarter, distances.end() - quarter, 0.0);
  return total / static_cast<double>(distances.size() - 2 * quarter);
}

double percentile(std::vector<float> distances, std::size_t percent) {
  std::sort(distances.begin(), distances.end());
  return distances[(distances.size() - 1) * percent / 100];
}

double mean_excess(const std::vector<float>& distances, double reach) {
  double total = 0;
  for (const float distance : distances) total += std::max(distance - reach, 0.0);
  return total / static_cast<double>(distances.size());
}

Cloud with_independent_columns(const Cloud& real, int rows, Random& random) {
  Cloud cloud{Matrix(real.cells.rows, rows), real.caps};
  for (int feature = 0; feature < real.cells.rows; ++feature) {
    for (int row = 0; row < rows; ++row) {
      cloud.cells.at(feature, row) = real.cells.at(feature, random.below(real.cells.columns));
    }
  }
  return cloud;
}

// The cloud with a deviation of a number worth a third of a category, much as in Gower's distance.
Cloud muted(Cloud cloud) {
  for (int feature = 0; feature < cloud.cells.rows; ++feature) {
    if (std::isfinite(cloud.caps[feature])) continue;
    for (int row = 0; row < cloud.cells.columns; ++row) cloud.cells.at(feature, row) /= 3;
  }
  return cloud;
}

double margin_of(double distance, double spacing) {
  return (distance + 0.003 - 1.03 * spacing) / (spacing + 0.25);
}

}  // namespace

Cloud make_cloud(const Table& table, const std::vector<int>& rows,
                 const std::vector<int>& columns) {
  Cloud cloud{Matrix(static_cast<int>(columns.size()), static_cast<int>(rows.size())), {}};
  for (int feature = 0; feature < cloud.cells.rows; ++feature) {
    const Column& column = table.columns[columns[feature]];
    cloud.caps.push_back(column.categorical() ? 1 : INFINITY);
    std::transform(rows.begin(), rows.end(), cloud.cells.row(feature),
                   [&](int row) { return static_cast<float>(column.values[row]); });
  }
  return cloud;
}

Neighbours find_neighbours(const Cloud& queries, const Cloud& references, std::vector<int> selves,
                           float bandwidth, Context& context) {
  const int count = queries.cells.columns;
  const Matrix found(2, count);
  selves.resize(padded(count), -1);
  context.parallel_blocks(count, widest_lanes, [&](int first, int size, int /*worker*/) {
    INFILL_DISPATCH(scan_references)
    (queries, references, selves.data(), bandwidth, first, first + size, found);
  });
  Neighbours neighbours;
  const double pairs = static_cast<double>(count) * references.cells.columns;
  for (int query = 0; query < count; ++query) {
    neighbours.nearest.push_back(std::sqrt(found.at(0, query)));
    neighbours.similarity += found.at(1, query) / pairs;
  }
  return neighbours;
}

Judge::Judge(const Table& real, Random random, Context& context)
    : context_(context),
      columns_(random.sample(first_numbers(real.width()), 64)),
      real_(make_cloud(real, random.sample(first_numbers(real.rows), rows), columns_)),
      // About a quarter of the squared distance between two rows.
      bandwidth_(static_cast<float>(columns_.size()) / 4) {
  const int count = real_.cells.columns;
  const Neighbours own = neighbours(real_, real_, first_numbers(count));
  real_similarity_ = own.similarity + 1.0 / count;
  real_spacing_ = typical(own.nearest);
  reach_ = percentile(own.nearest, 95);
  muted_real_ = muted(real_);
  const Neighbours muted_own = neighbours(muted_real_, muted_real_, first_numbers(count));
  muted_spacing_ = typical(muted_own.nearest);
  has_lone_rows_ = percentile(muted_own.nearest, 75) >= 1;
  independent_ = measure(with_independent_columns(real_, rows, random));
}

// The discrepancy and the neglect are not yet ratios here.
Quality Judge::measure(const Cloud& synthetic) const {
  const Neighbours to_real = neighbours(synthetic, real_);
  const Neighbours within = neighbours(synthetic, synthetic);
  const Neighbours from_real = neighbours(real_, synthetic);
  const double distance = typical(to_real.nearest);
  const double muted_distance = typical(neighbours(muted(synthetic), muted_real_).nearest);
  Quality quality;
  quality.discrepancy = real_similarity_ + within.similarity - 2 * to_real.similarity;
  // Without the floors, a table whose rows are mostly repeats would give 0 / 0.
  quality.closeness = (distance + 0.05) / (real_spacing_ + 0.05);
  quality.neglect = typical(from_real.nearest) + 0.25;
  quality.strays = (mean_excess(to_real.nearest, reach_) + mean_excess(from_real.nearest, reach_)) /
                   (real_spacing_ + 0.25);
  quality.margin =
      std::min(margin_of(distance, real_spacing_), margin_of(muted_distance, muted_spacing_));
  return quality;
}

Quality Judge::assess(const Table& synthetic) const {
  Quality quality = measure(make_cloud(synthetic, first_numbers(rows), columns_));
  // Sampling alone gives a discrepancy of about 1 / rows, even if the columns are independent.
  quality.discrepancy /= std::max(independent_.discrepancy, 0.0) + 1.0 / rows;
  quality.neglect /= independent_.neglect;
  return quality;
}

}  // namespace infill
