#include "core/draws/scale_limits.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace infill {
namespace {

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

}  // namespace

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

}  // namespace infill
