#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/indices.h"
#include "core/base/random.h"
#include "core/tree/target.h"

namespace infill {
namespace {

// The target summed by level. A channel is a class, or else the one numeric value.
struct LevelSums {
  struct Cell {
    int level;
    int channel;
    double sum;
  };
  std::vector<Cell> cells;      // those that hold a row
  std::vector<double> weights;  // by level
  std::vector<double> means;    // by channel, over all levels
  double weight = 0;
};

LevelSums sum_by_level(const int* codes, int levels, const Target& target) {
  const bool indicators = target.many_classes();
  LevelSums sums{{}, std::vector<double>(levels), {}, 0};
  sums.means.resize(indicators ? target.classes : 1);
  std::vector<int> latest_cell(levels, -1);
  for (const Sample& sample : target.samples) {
    const int level = codes[sample.row];
    const int channel = indicators ? static_cast<int>(sample.value) : 0;
    int& cell = latest_cell[level];
    if (cell < 0 || sums.cells[cell].channel != channel) {
      cell = static_cast<int>(sums.cells.size());
      sums.cells.push_back({level, channel, 0});
    }
    sums.cells[cell].sum += indicators ? sample.weight : sample.amount;
    sums.weights[level] += sample.weight;
  }
  sums.weight = std::accumulate(sums.weights.begin(), sums.weights.end(), 0.0);
  for (const auto& cell : sums.cells) sums.means[cell.channel] += cell.sum / sums.weight;
  return sums;
}

// Ordering many levels by pure noise would let trees fit that noise before any real predictor.
bool looks_like_noise(const LevelSums& sums, const Target& target) {
  constexpr int few_levels = 16;
  const auto seen = static_cast<double>(std::count_if(sums.weights.begin(), sums.weights.end(),
                                                      [](double weight) { return weight > 0; }));
  if (seen <= few_levels) return false;
  double between = 0;
  for (const auto& cell : sums.cells) between += cell.sum * cell.sum / sums.weights[cell.level];
  for (const double mean : sums.means) between -= sums.weight * mean * mean;
  const double by_chance = target.impurity * seen / static_cast<double>(target.samples.size());
  return between < by_chance * (1 + 3 * std::sqrt(2 / seen));
}

// Each level's mean along the first principal component of the levels' means (Coppersmith, Hong
// and Hosking, 1999), by power iteration. A level with no row scores 0, the overall mean.
std::vector<double> principal_scores(const LevelSums& sums) {
  std::vector<double> direction(sums.means.size());
  Random random(0);
  for (double& part : direction) part = random.uniform();
  std::vector<double> scores(sums.weights.size());
  for (int steps = direction.size() > 1 ? 10 : 1; steps > 0; --steps) {
    const double centre =
        std::inner_product(direction.begin(), direction.end(), sums.means.begin(), 0.0);
    std::transform(sums.weights.begin(), sums.weights.end(), scores.begin(),
                   [&](double weight) { return weight > 0 ? -centre : 0; });
    for (const auto& cell : sums.cells) {
      scores[cell.level] += direction[cell.channel] * cell.sum / sums.weights[cell.level];
    }
    std::fill(direction.begin(), direction.end(), 0);
    for (const auto& cell : sums.cells) {
      direction[cell.channel] += scores[cell.level] * cell.sum / sums.weight;
    }
  }
  return scores;
}

}  // namespace

std::vector<Bin> order_levels(const int* codes, int levels, const Target& target) {
  const LevelSums sums = sum_by_level(codes, levels, target);
  std::vector<int> order = first_numbers(levels);
  if (!looks_like_noise(sums, target)) {
    const std::vector<double> scores = principal_scores(sums);
    sort_by(order, [&](int level) { return scores[level]; });
  }
  std::vector<Bin> bins(levels);
  for (std::int64_t rank = 0; rank < levels; ++rank) {
    bins[order[rank]] = static_cast<Bin>(rank * std::min(levels, max_bins) / levels);
  }
  return bins;
}

}  // namespace infill
