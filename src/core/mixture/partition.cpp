#include "core/mixture/partition.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <utility>

namespace infill {
namespace {

// Halves groups of points along the line between the centres that 2-means finds in a sample.
class Splitter {
 public:
  Splitter(const MixtureEncoding& encoding, const Rows& rows, const std::vector<int>& chosen,
           Random& random)
      : random_(random), items_(chosen.size()), groups_(chosen.size()) {
    // Random weights on the features and random places for the multinomial levels make each start
    // differ.
    std::vector<float> weights(encoding.features);
    for (float& weight : weights) weight = static_cast<float>(random.uniform());
    std::vector<float> places(encoding.multinomial_levels);
    for (float& place : places) place = static_cast<float>(0.6 * random.normal());
    width_ = encoding.features + rows[0].multinomials;
    points_.reserve(chosen.size() * width_);
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      const Row row = rows[chosen[index]];
      for (int feature = 0; feature < encoding.features; ++feature) {
        points_.push_back(row.values[feature] * weights[feature]);
      }
      for (int multinomial = 0; multinomial < row.multinomials; ++multinomial) {
        points_.push_back(row.multinomial_levels[multinomial] < 0
                              ? 0
                              : places[row.multinomial_levels[multinomial]]);
      }
      items_[index].second = static_cast<int>(index);
    }
    direction_.resize(width_);
  }

  std::vector<int> run(int groups) {
    split(0, static_cast<int>(items_.size()), 0, groups);
    return std::move(groups_);
  }

 private:
  const float* point(int item) const {
    return points_.data() + static_cast<std::size_t>(items_[item].second) * width_;
  }

  float project(const float* values) const {
    return std::inner_product(values, values + width_, direction_.data(), 0.0F);
  }

  // Points from one centre to the other, and returns the projection of their midpoint.
  float aim(const float* low, const float* high) {
    for (int index = 0; index < width_; ++index) direction_[index] = high[index] - low[index];
    return (project(low) + project(high)) / 2;
  }

  float find_direction(int begin, int count) {
    constexpr int sample_size = 24;
    constexpr int rounds = 2;
    const float* start = point(begin + random_.below(count));
    float middle = aim(start, point(begin + random_.below(count)));
    for (int round = 0; round < rounds; ++round) {
      centres_.assign(2 * static_cast<std::size_t>(width_), 0.0F);
      std::array<float, 2> sizes{};
      for (int draw = 0; draw < std::min(count, sample_size); ++draw) {
        const float* values = point(begin + (count > sample_size ? random_.below(count) : draw));
        const int side = project(values) < middle ? 0 : 1;
        float* centre = centres_.data() + side * width_;
        const float step = 1 / ++sizes[side];
        for (int index = 0; index < width_; ++index) {
          centre[index] += (values[index] - centre[index]) * step;
        }
      }
      if (sizes[0] == 0 || sizes[1] == 0) break;
      middle = aim(centres_.data(), centres_.data() + width_);
    }
    return middle;
  }

  void split(int begin, int count, int first_group, int groups) {
    if (groups == 1 || count < 2) {
      for (int item = begin; item < begin + count; ++item) {
        groups_[items_[item].second] = first_group;
      }
      return;
    }
    const float middle = find_direction(begin, count);
    int below = 0;
    for (int item = begin; item < begin + count; ++item) {
      items_[item].first = project(point(item));
      below += items_[item].first < middle ? 1 : 0;
    }
    // No side is left so small that its own halves would be empty.
    below = std::clamp(below, count / 4, count - count / 4);
    const auto start = items_.begin() + begin;
    std::nth_element(start, start + std::min(below, count - 1), start + count);
    split(begin, below, first_group, groups / 2);
    split(begin + below, count - below, first_group + groups / 2, groups / 2);
  }

  Random& random_;
  int width_ = 0;
  std::vector<float> points_;
  std::vector<float> centres_;
  std::vector<float> direction_;
  std::vector<std::pair<float, int>> items_;  // projection and point
  std::vector<int> groups_;
};

}  // namespace

std::vector<int> partition_rows(const MixtureEncoding& encoding, const Rows& rows,
                                const std::vector<int>& chosen, int groups, Random& random) {
  if (groups == 1) return std::vector<int>(chosen.size(), 0);
  return Splitter(encoding, rows, chosen, random).run(groups);
}

}  // namespace infill
