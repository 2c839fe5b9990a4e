#include "core/stats/donors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

namespace infill {
namespace {

struct Entry {
  std::uint32_t key;
  int row;
};

float single_score(double score, double origin) {
  // Adding zero turns -0 into 0.
  return static_cast<float>(std::clamp(score - origin, -1e30, 1e30)) + 0.0F;
}

// Whole numbers that sort as the floats do.
std::uint32_t sort_key(float score) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &score, sizeof(bits));
  return bits ^ ((0U - (bits >> 31U)) | 0x80000000U);
}

void radix_sort(std::vector<Entry>& entries) {
  std::array<std::array<int, 256>, 4> places{};
  for (const Entry& entry : entries) {
    ++places[0][entry.key & 255U];
    ++places[1][(entry.key >> 8U) & 255U];
    ++places[2][(entry.key >> 16U) & 255U];
    ++places[3][entry.key >> 24U];
  }
  std::vector<Entry> sorted(entries.size());
  for (unsigned digit = 0; digit < 4; ++digit) {
    int before = 0;
    for (int& place : places[digit]) before += std::exchange(place, before);
    for (const Entry& entry : entries) {
      sorted[places[digit][(entry.key >> (8 * digit)) & 255U]++] = entry;
    }
    entries.swap(sorted);
  }
}

// The number of scores below `score`, found without a branch to mispredict.
int count_below(const std::vector<float>& scores, float score) {
  int first = 0;
  for (auto size = static_cast<int>(scores.size()); size > 1; size -= size / 2) {
    first += static_cast<int>(scores[first + size / 2 - 1] < score) * (size / 2);
  }
  return first + static_cast<int>(scores[first] < score);
}

}  // namespace

SortedDonors sort_donors(const std::vector<int>& rows, const double* scores, const double* values) {
  const double first = scores[rows.front()];
  const double last = scores[rows.back()];
  const double origin =
      std::clamp(scores[rows[rows.size() / 2]], std::min(first, last), std::max(first, last));
  std::vector<Entry> entries(rows.size());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    entries[index] = {sort_key(single_score(scores[rows[index]], origin)), rows[index]};
  }
  radix_sort(entries);
  SortedDonors donors{origin, std::vector<float>(rows.size()), std::vector<double>(rows.size())};
  for (std::size_t index = 0; index < rows.size(); ++index) {
    donors.scores[index] = single_score(scores[entries[index].row], origin);
    donors.values[index] = values[entries[index].row];
  }
  return donors;
}

DonorMatcher::DonorMatcher(const SortedDonors& donors, int nearest)
    : donors_(donors), nearest_(std::min(nearest, static_cast<int>(donors.scores.size()))) {}

double DonorMatcher::match(double score, Random& random) {
  const std::vector<float>& scores = donors_.scores;
  const auto size = static_cast<int>(scores.size());
  const float wanted = single_score(score, donors_.origin);
  // The nearest donors are a window of the sorted list: slide it right while that gains.
  const int below = count_below(scores, wanted);
  const int lowest = std::max(below - nearest_, 0);
  const int highest = std::min(below, size - nearest_);
  int start = lowest;
  for (int left = lowest; left < highest; ++left) {
    start += static_cast<int>(wanted - scores[left] > scores[left + nearest_] - wanted);
  }
  const int donor = start + random.below(nearest_);
  const bool tied = (start > 0 && scores[start - 1] == scores[donor]) ||
                    (start + nearest_ < size && scores[start + nearest_] == scores[donor]);
  return donors_.values[tied ? break_tie(donor, random) : donor];
}

// Each cell draws afresh among equal donors. The urn carries the uncertainty about the values in
// the tie, which the drawn coefficients cannot move.
int DonorMatcher::break_tie(int donor, Random& random) {
  const std::vector<float>& scores = donors_.scores;
  const int first = count_below(scores, scores[donor]);
  const int size = count_below(scores, std::nextafter(scores[donor], HUGE_VALF)) - first;
  return first + urns_[first].draw(size, random);
}

}  // namespace infill
