#include "core/draws/donor_pool.h"

#include <cmath>
#include <numeric>

namespace infill {

DonorPool make_pool(int key_count, const std::vector<int>& keys, const std::vector<double>& values,
                    const std::vector<float>& residuals) {
  const std::size_t size = keys.size();
  DonorPool pool{std::vector<int>(key_count + 1), std::vector<double>(size),
                 std::vector<float>(size)};
  for (const int key : keys) ++pool.first[key];
  std::partial_sum(pool.first.begin(), pool.first.end(), pool.first.begin());
  for (std::size_t donor = 0; donor < size; ++donor) {
    const int place = --pool.first[keys[donor]];
    pool.values[place] = values[donor];
    pool.residuals[place] = residuals[donor];
  }
  return pool;
}

DonorPool thin_pool(DonorPool pool, int count) {
  if (pool.size() <= 2 * count) return pool;
  const double share = static_cast<double>(count) / pool.size();
  DonorPool fewer{{0}, {}, {}};
  for (int key = 0; key < pool.keys(); ++key) {
    const int held = pool.first[key + 1] - pool.first[key];
    const double kept = std::ceil(held * share);
    for (int index = 0; index < kept; ++index) {
      const int donor = pool.first[key] + static_cast<int>((index + 0.5) * held / kept);
      fewer.values.push_back(pool.values[donor]);
      fewer.residuals.push_back(pool.residuals[donor]);
    }
    fewer.first.push_back(fewer.size());
  }
  return fewer;
}

}  // namespace infill
