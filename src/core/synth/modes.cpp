#include <algorithm>
#include <cmath>

#include "core/synth/encoding.h"

namespace infill {
namespace {

constexpr int most_iterations = 100;

// Weighted sums of 1, x and x^2.
struct Moments {
  double count = 1e-12;
  double total = 0;
  double squares = 0;

  void add(double value, double weight) {
    count += weight;
    total += weight * value;
    squares += weight * value * value;
  }
  double mean() const { return total / count; }
  double variance() const { return std::max(squares / count - mean() * mean(), 0.0) + 1e-6; }
};

// Values within a thousandth of a deviation act as one weighted point, which no mode is narrow
// enough to notice. An iteration then costs about the same for any number of rows.
struct Points {
  std::vector<double> values;
  std::vector<double> weights;
  Moments all;

  explicit Points(const std::vector<double>& sorted) {
    for (const double value : sorted) all.add(value, 1);
    const double reach = std::sqrt(all.variance()) / 1000;
    for (std::size_t next = 0; next < sorted.size();) {
      Moments run;
      const double end = sorted[next] + reach;
      while (next < sorted.size() && sorted[next] <= end) run.add(sorted[next++], 1);
      values.push_back(run.mean());
      weights.push_back(run.count);
    }
  }
  int size() const { return static_cast<int>(values.size()); }
};

// k-means++ seeds.
std::vector<double> seed_centres(const Points& points, int count, Random& random) {
  std::vector<double> centres;
  std::vector<double> odds = points.weights;
  while (static_cast<int>(centres.size()) < std::min(count, points.size())) {
    centres.push_back(points.values[random.category(odds.data(), points.size())]);
    for (int point = 0; point < points.size(); ++point) {
      const double cost =
          points.weights[point] * std::pow(points.values[point] - centres.back(), 2);
      odds[point] = centres.size() == 1 ? cost : std::min(odds[point], cost);
    }
  }
  return centres;
}

std::vector<Moments> k_means(const Points& points, int count, Random& random) {
  std::vector<double> centres = seed_centres(points, count, random);
  std::vector<Moments> groups;
  for (int iteration = 0; iteration < 20; ++iteration) {
    groups.assign(centres.size(), {});
    for (int point = 0; point < points.size(); ++point) {
      const double value = points.values[point];
      const auto nearest = std::min_element(
          centres.begin(), centres.end(),
          [&](double a, double b) { return std::abs(a - value) < std::abs(b - value); });
      groups[nearest - centres.begin()].add(value, points.weights[point]);
    }
    for (std::size_t group = 0; group < groups.size(); ++group)
      centres[group] = groups[group].mean();
  }
  return groups;
}

// Alternates `update`, the M step, with E steps until the log likelihood settles.
template <typename Update>
std::vector<Mode> iterate(const Points& points, std::vector<Moments>& groups, double tolerance,
                          const Update& update) {
  std::vector<double> posteriors;
  double previous = -HUGE_VAL;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const std::vector<Mode> modes = update(groups, points.all);
    groups.assign(modes.size(), {});
    double likelihood = 0;
    for (int point = 0; point < points.size(); ++point) {
      likelihood +=
          points.weights[point] * responsibilities(modes, points.values[point], posteriors);
      for (std::size_t mode = 0; mode < modes.size(); ++mode) {
        groups[mode].add(points.values[point], points.weights[point] * posteriors[mode]);
      }
    }
    if (std::abs(likelihood - std::exchange(previous, likelihood)) < tolerance) break;
  }
  return update(groups, points.all);
}

double digamma(double x) {
  double shifted = 0;
  for (; x < 6; ++x) shifted -= 1 / x;
  const double square = 1 / (x * x);
  return shifted + std::log(x) - 0.5 / x -
         square * (1.0 / 12 - square * (1.0 / 120 - square / 252));
}

// Each mode has a normal-Wishart prior worth one row, with the column's mean and variance. Its
// weight is a Beta(own, later) share of the stick that the modes before it left.
std::vector<Mode> variational_update(const std::vector<Moments>& groups, const Moments& all) {
  constexpr double concentration = 0.001;
  std::vector<Mode> modes;
  double rest = all.count;
  double log_stick = 0;
  for (const Moments& group : groups) {
    rest = std::max(rest - group.count, 0.0);
    const double own = 1 + group.count;
    const double later = concentration + rest;
    const double offset = group.mean() - all.mean();
    const double variance =
        (all.variance() + group.count * (group.variance() + offset * offset / own)) / own;
    const double log_weight = log_stick + digamma(own) - digamma(own + later);
    modes.push_back({(all.mean() + group.total) / own, std::sqrt(variance),
                     log_weight + (digamma(own / 2) - std::log(own * variance) - 1 / own) / 2});
    log_stick += digamma(later) - digamma(own + later);
  }
  return modes;
}

std::vector<Mode> plain_update(const std::vector<Moments>& groups, const Moments& all) {
  std::vector<Mode> modes;
  modes.reserve(groups.size());
  for (const Moments& group : groups) {
    const double deviation = std::sqrt(group.variance());
    modes.push_back({group.mean(), deviation, std::log(group.count / all.count / deviation)});
  }
  return modes;
}

}  // namespace

std::vector<Mode> fit_variational_modes(const std::vector<double>& sorted, Random& random) {
  const Points points(sorted);
  std::vector<Moments> groups = k_means(points, 10, random);
  const std::vector<Mode> modes = iterate(points, groups, 1e-3, variational_update);
  std::vector<Mode> kept;
  for (std::size_t mode = 0; mode < modes.size(); ++mode) {
    if (groups[mode].count > 0.005 * points.all.count) kept.push_back(modes[mode]);
  }
  return kept;
}

std::vector<Mode> fit_plain_modes(const std::vector<double>& sorted, Random& random) {
  const Points points(sorted);
  std::vector<Moments> groups = k_means(points, 5, random);
  return iterate(points, groups, 1e-3 * points.all.count, plain_update);
}

double responsibilities(const std::vector<Mode>& modes, double value,
                        std::vector<double>& posteriors) {
  posteriors.resize(modes.size());
  for (std::size_t mode = 0; mode < modes.size(); ++mode) {
    const double score = (value - modes[mode].mean) / modes[mode].deviation;
    posteriors[mode] = modes[mode].log_height - score * score / 2;
  }
  const double peak = *std::max_element(posteriors.begin(), posteriors.end());
  double total = 0;
  for (double& posterior : posteriors) {
    posterior = posterior < peak - 20 ? 0 : std::exp(posterior - peak);
    total += posterior;
  }
  for (double& posterior : posteriors) posterior /= total;
  return peak + std::log(total);
}

}  // namespace infill
