#include "core/stats/scale.h"

#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "core/base/indices.h"

namespace infill {
namespace {

// What a curve must add to the log likelihood of a column before it comes first.
constexpr double least_gain = 3;
// A value is wild if it lies this many ranges of the other values away from them.
constexpr double wild_gap = 3;
// New values may pass the observed ones by this share of their range before they are held.
constexpr double headroom = 0.25;

// From the outermost of `count` values on. Were the tail exponential, a further sample as large as
// this one would pass the fence once in twenty times.
template <typename Iterator>
double fence_beyond(Iterator outermost, std::ptrdiff_t count) {
  constexpr std::ptrdiff_t most_tail_values = 10;
  constexpr double mean_excesses = 3;
  const std::ptrdiff_t tail = std::min(most_tail_values, count / 2);
  if (tail == 0) return *outermost;
  const double mean = std::accumulate(outermost, outermost + tail, 0.0) / static_cast<double>(tail);
  return *outermost + mean_excesses * (mean - outermost[tail]);
}

// Of ascending values, less the wild ones. Those are few distinct values far from all others,
// though each may fill many cells.
std::pair<double, double> tame_range(const std::vector<double>& values) {
  constexpr int fewest_distinct = 5;
  std::vector<double> distinct;
  std::unique_copy(values.begin(), values.end(), std::back_inserter(distinct));
  const auto last = static_cast<int>(distinct.size()) - 1;
  std::pair<double, double> range(distinct.front(), distinct.back());
  const int most = last + 1 < fewest_distinct ? 0 : 1 + last / 20;
  for (int wild = 1; wild <= most; ++wild) {
    const double low = distinct[wild];
    const double high = distinct[last - wild];
    if (low - distinct[wild - 1] > wild_gap * (distinct[last - most] - low)) range.first = low;
    if (distinct[last - wild + 1] - high > wild_gap * (high - distinct[most])) range.second = high;
  }
  return range;
}

// Sets the scale's limits and fences from ascending values, which must include the outermost ones.
void set_limits(Scale& scale, const std::vector<double>& values) {
  std::vector<double> scaled(values.size());
  std::transform(values.begin(), values.end(), scaled.begin(),
                 [&](double value) { return scale.forward(value); });
  const auto [low, high] = tame_range(scaled);
  scale.lowest = low - (low > scaled.front() ? 0 : headroom * (high - low));
  scale.highest = high + (high < scaled.back() ? 0 : headroom * (high - low));
  const auto first = std::lower_bound(scaled.begin(), scaled.end(), low);
  const auto last = std::upper_bound(scaled.begin(), scaled.end(), high);
  scale.low_fence = fence_beyond(first, last - first);
  scale.high_fence = fence_beyond(std::make_reverse_iterator(last), last - first);
}

struct Shape {
  Scale scale;
  double log_likelihood = 0;  // of a normal on that scale
  double skewness = 0;
  double kurtosis = 0;
};

Shape fit_shape(Link link, double origin, double width, const std::vector<double>& values) {
  Shape shape{{link, origin, width, 0, width < 0 ? -1.0 : 1.0}};
  Scale& scale = shape.scale;
  const auto count = static_cast<double>(values.size());
  std::vector<double> scaled(values.size());
  std::transform(values.begin(), values.end(), scaled.begin(),
                 [&](double value) { return scale.forward(value); });
  const auto [low, high] = tame_range(scaled);
  const double smallest = scale.backward(low);
  const double largest = scale.backward(high);
  double mean = 0;
  for (double& value : scaled) mean += (value = std::clamp(value, low, high)) / count;
  double variance = 0;
  for (const double value : scaled) variance += (value - mean) * (value - mean) / count;
  const double deviation = high > low ? std::sqrt(variance) : 1;
  scale.centre = mean * scale.factor;
  scale.factor /= deviation;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double standard = (scaled[index] - mean) / deviation;
    shape.log_likelihood += scale.log_slope(std::min(std::max(values[index], smallest), largest));
    shape.skewness += standard * standard * standard / count;
    shape.kurtosis += standard * standard * standard * standard / count;
  }
  return shape;
}

// A logarithm whose origin lies beyond the short tail. `side` is 1 if that is the lower one.
Shape shifted_log(const std::vector<double>& values, double side) {
  const double end = side > 0 ? values.front() : values.back();
  const double next = side > 0 ? *std::upper_bound(values.begin(), values.end(), end)
                               : *(std::lower_bound(values.begin(), values.end(), end) - 1);
  // Nearer than the next value, the origin would only chase the ties at the end.
  const double least = std::abs(next - end) / 2;
  const double spread = std::max(std::abs(values[values.size() / 2] - end), least);
  Shape best{{}, -HUGE_VAL};
  for (const double share : {2.0, 1.0, 0.5, 0.25, 0.12, 0.05, 0.01}) {
    const double shift = std::max(share * spread, least);
    const Shape shape = fit_shape(Link::log, end - side * shift, side * spread, values);
    if (shape.log_likelihood <= best.log_likelihood) break;
    best = shape;
  }
  return best;
}

void add_curves(const std::vector<double>& values, const Support& support,
                std::vector<Shape>& shapes) {
  constexpr double skewed = 0.5;
  constexpr double heavy_tailed = 6;
  const Shape plain = shapes.front();
  const double low = values.front();
  const double high = values.back();
  const double side = low >= support.zero ? 1 : -1;
  const double near = side * ((side > 0 ? low : high) - support.zero);
  const double far = side * ((side > 0 ? high : low) - support.zero);
  // Over a narrow ratio of values, a logarithm or a root is a straight line.
  const bool has_log = near > 0 && far > 1.2 * near;
  if (has_log) shapes.push_back(fit_shape(Link::log, support.zero, side * far, values));
  if (near > 0 && high < support.one && 2 * high > support.zero + support.one) {
    shapes.push_back(fit_shape(Link::logit, support.zero, support.one - support.zero, values));
  }
  const Shape logged = shapes.back();
  if (std::abs(plain.skewness) > skewed) {
    const double short_side = plain.skewness > 0 ? 1 : -1;
    const double end = short_side > 0 ? low : high;
    if (!has_log || short_side * logged.skewness > skewed) {
      shapes.push_back(shifted_log(values, short_side));
    }
    const double origin = near >= 0 && side == short_side ? support.zero : end;
    shapes.push_back(fit_shape(Link::root, origin, short_side * (high - low), values));
  }
  const double spread = values[values.size() * 3 / 4] - values[values.size() / 4];
  const auto is_heavy = [&](const Shape& shape) { return shape.kurtosis > heavy_tailed; };
  if (spread > 0 && std::all_of(shapes.begin(), shapes.end(), is_heavy)) {
    shapes.push_back(fit_shape(Link::asinh, values[values.size() / 2], spread, values));
  }
}

// At most about `most` of the values, at even steps, and the `outer` ones at either end.
std::vector<double> thinned(const std::vector<double>& values, std::size_t most,
                            std::size_t outer) {
  const std::size_t step = 1 + values.size() / most;
  std::vector<double> kept;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (index % step == 0 || index < outer || index + outer >= values.size()) {
      kept.push_back(values[index]);
    }
  }
  return kept;
}

}  // namespace

double Scale::log_slope(double value) const {
  // A root is infinitely steep at its origin, where values may lie.
  constexpr double least_root = 0.05;
  const double argument = (value - origin) / width;
  double run = 1;
  if (link == Link::log) run = std::max(argument, least_argument);
  if (link == Link::root) run = 2 * (argument > 0 ? std::sqrt(argument) : least_root);
  if (link == Link::logit) run = unit_argument(argument) * (1 - unit_argument(argument));
  if (link == Link::asinh) run = std::hypot(argument, 1);
  return std::log(std::abs(factor / width) / run);
}

std::vector<Scale> candidate_scales(const std::vector<double>& values, const Support& support) {
  constexpr std::size_t fewest_values = 8;
  constexpr std::size_t most_values = 4000;
  constexpr std::size_t outer_values = 100;
  const std::vector<double> sample = thinned(values, most_values, 1);
  std::vector<Shape> shapes{fit_shape(Link::identity, 0, 1, sample)};
  if (values.size() >= fewest_values && values.front() < values.back()) {
    add_curves(sample, support, shapes);
  }
  shapes.resize(std::min<std::size_t>(shapes.size(), most_scales));
  shapes.front().log_likelihood += least_gain;
  sort_by(shapes, [](const Shape& shape) { return -shape.log_likelihood; });
  const std::vector<double> landmarks = thinned(values, most_values, outer_values);
  std::vector<Scale> scales;
  for (const Shape& shape : shapes) set_limits(scales.emplace_back(shape.scale), landmarks);
  return scales;
}

}  // namespace infill
