#include "core/draws/donor_pool.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace infill {

int DonorPool::pick(int key, int fewest, Random& random) const {
  int start = first[key];
  int count = first[key + 1] - start;
  if (count < fewest) {
    const int wanted = std::min(fewest, size());
    start = std::clamp(start - (wanted - count + random.below(2)) / 2, 0, size() - wanted);
    count = wanted;
  }
  const double before = weight_before[start];
  const double ticket = before + random.uniform() * (weight_before[start + count] - before);
  for (; count > 1; count -= count / 2) {
    start += static_cast<int>(weight_before[start + count / 2] <= ticket) * (count / 2);
  }
  return start;
}

DonorPool make_pool(int key_count, const std::vector<int>& keys, const std::vector<double>& values,
                    const std::vector<float>& residuals, const std::vector<double>& weights) {
  const std::size_t size = keys.size();
  DonorPool pool{std::vector<int>(key_count + 1), std::vector<double>(size),
                 std::vector<float>(size), std::vector<double>(size + 1)};
  for (const int key : keys) ++pool.first[key];
  std::partial_sum(pool.first.begin(), pool.first.end(), pool.first.begin());
  for (std::size_t donor = 0; donor < size; ++donor) {
    const int place = --pool.first[keys[donor]];
    pool.values[place] = values[donor];
    pool.residuals[place] = residuals[donor];
    pool.weight_before[place + 1] = weights[donor];
  }
  std::partial_sum(pool.weight_before.begin(), pool.weight_before.end(),
                   pool.weight_before.begin());
  return pool;
}

DonorPool thin_pool(DonorPool pool, int count) {
  if (pool.size() <= count) return pool;
  DonorPool fewer{{0}, {}, {}, {0}};
  for (int key = 0; key < pool.keys(); ++key) {
    const std::int64_t held = pool.first[key + 1] - pool.first[key];
    const std::int64_t kept = (held * count + pool.size() - 1) / pool.size();
    for (std::int64_t index = 0; index < kept; ++index) {
      const std::int64_t donor = pool.first[key] + (2 * index + 1) * held / (2 * kept);
      fewer.values.push_back(pool.values[donor]);
      fewer.residuals.push_back(pool.residuals[donor]);
      fewer.weight_before.push_back(fewer.weight_before.back() + pool.weight_before[donor + 1] -
                                    pool.weight_before[donor]);
    }
    fewer.first.push_back(fewer.size());
  }
  return fewer;
}

}  // namespace infill
