#include "core/draws/neighbours.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/indices.h"
#include "core/base/matrix.h"

namespace infill {
namespace {

// The nearest points of so many classes give a bound that few others pass.
constexpr int distance_classes = 32;

// One coordinate of a query.
struct Axis {
  const float* others;
  float own;
  float most;  // that it adds to a squared distance
};

}  // namespace
}  // namespace infill

#define INFILL_KERNELS "core/draws/neighbour_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

constexpr std::size_t most_block_rows = 2500;
constexpr std::size_t rows_per_task = 512;
// Two levels are as far apart as two random values of a standardised number, on average.
constexpr float level_distance = 2;
constexpr float most_number_distance = 16;

class Search {
 public:
  Search(const std::vector<std::vector<float>>& coordinates, std::vector<int> others)
      : others_(std::move(others)),
        size_(static_cast<int>(others_.size())),
        room_((size_ + distance_classes - 1) / distance_classes * distance_classes),
        points_(static_cast<int>(coordinates.size()), room_),
        distances_(room_) {
    // Ties go to the first that is met, which must not follow the order of the table.
    Random(0).shuffle(others_);
    for (int column = 0; column < points_.rows; ++column) {
      std::transform(others_.begin(), others_.end(), points_.row(column),
                     [&](int row) { return coordinates[column][row]; });
    }
  }

  const float* axis(int column) const { return points_.row(column); }

  void find(int row, const std::vector<Axis>& axes, Neighbour* nearest) {
    std::array<float, distance_classes> minima{};
    INFILL_DISPATCH(measure_distances)(axes, size_, distances_.data(), minima.data());
    // One more than is wanted, since the row may meet itself.
    std::nth_element(minima.begin(), minima.begin() + neighbour_count, minima.end());
    const float limit = minima[neighbour_count];
    const auto collect = INFILL_DISPATCH(collect_below);
    positions_.clear();
    collect(distances_.data(), 0, room_, limit, others_.size(), positions_);
    if (positions_.size() <= neighbour_count) add_ties(row, limit);
    std::stable_sort(positions_.begin(), positions_.end(),
                     [&](int first, int second) { return distances_[first] < distances_[second]; });
    const Neighbour* end = nearest + neighbour_count;
    for (const int position : positions_) {
      if (others_[position] == row || nearest == end) continue;
      *nearest++ = {others_[position], distances_[position]};
    }
  }

 private:
  // Each row starts its look at another place, so that equal rows do not share their neighbours.
  void add_ties(int row, float limit) {
    std::vector<std::pair<int, float>> nearer;
    for (const int position : positions_) {
      nearer.emplace_back(position, std::exchange(distances_[position], HUGE_VALF));
    }
    const int start = Random(row).below(room_ / distance_classes) * distance_classes;
    const float just_above = std::nextafter(limit, HUGE_VALF);
    const auto collect = INFILL_DISPATCH(collect_below);
    collect(distances_.data(), start, room_, just_above, neighbour_count + 1, positions_);
    collect(distances_.data(), 0, start, just_above, neighbour_count + 1, positions_);
    for (const auto& [position, distance] : nearer) distances_[position] = distance;
  }

  std::vector<int> others_;
  int size_;
  int room_;
  Matrix points_;
  AlignedVector<float> distances_;
  std::vector<int> positions_;
};

}  // namespace

RowSpace::RowSpace(const Table& data, const ChainRows& chain_rows, const Profiles& profiles,
                   const std::vector<JointNormal>& normals, Context& context)
    : data_(data), context_(context) {
  Transforms transforms{std::vector<unsigned>(data.width(), 1)};
  for (const JointNormal& normal : normals) normal.basis.mark(transforms);
  Random random(0);
  ScaledChain state(data, chain_rows, profiles, transforms, random, context);
  for (const JointNormal& normal : normals) fill_from_normal(normal, RowFill::guess, state, random);
  for (int column = 0; column < data.width(); ++column) {
    std::vector<float>& own =
        coordinates_.emplace_back(state.values(column, 0), state.values(column, 0) + data.rows);
    if (!data.columns[column].categorical()) continue;
    for (float& code : own) code *= level_distance;
  }
}

NeighbourTable RowSpace::search(const std::vector<int>& rows, const std::vector<int>& others,
                                int ignored) const {
  NeighbourTable found(static_cast<std::size_t>(data_.rows) * neighbour_count);
  search_into(rows, others, ignored, found);
  return found;
}

void RowSpace::search_into(const std::vector<int>& rows, const std::vector<int>& others,
                           int ignored, NeighbourTable& found) const {
  Search search(coordinates_, others);
  std::vector<Axis> axes;
  for (const int row : rows) {
    axes.clear();
    for (int column = 0; column < data_.width(); ++column) {
      if (column == ignored || is_missing(data_.at(row, column))) continue;
      const bool categorical = data_.columns[column].categorical();
      axes.push_back({search.axis(column), coordinates_[column][row],
                      categorical ? level_distance : most_number_distance});
    }
    if (static_cast<int>(axes.size()) == data_.width()) continue;
    search.find(row, axes, &found[static_cast<std::size_t>(row) * neighbour_count]);
  }
}

// At the median of the column that varies most among the rows.
void RowSpace::halve(std::vector<int>& rows, std::vector<int>& upper_half) const {
  constexpr std::size_t pairs = 500;
  int widest = 0;
  double most = -1;
  for (int column = 0; column < data_.width(); ++column) {
    const bool categorical = data_.columns[column].categorical();
    Random random(0);
    double spread = 0;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const float first = coordinates_[column][rows[random.below(static_cast<int>(rows.size()))]];
      const float apart =
          first - coordinates_[column][rows[random.below(static_cast<int>(rows.size()))]];
      spread += std::min(apart * apart, categorical ? level_distance : most_number_distance);
    }
    if (spread > most) widest = column;
    most = std::max(most, spread);
  }
  const std::vector<float>& values = coordinates_[widest];
  const auto middle = rows.begin() + static_cast<std::ptrdiff_t>(rows.size() / 2);
  std::nth_element(rows.begin(), middle, rows.end(), [&](int first, int second) {
    return std::pair(values[first], first) < std::pair(values[second], second);
  });
  upper_half.assign(middle, rows.end());
  rows.erase(middle, rows.end());
}

NeighbourTable RowSpace::search_all() const {
  std::vector<std::vector<int>> blocks{first_numbers(data_.rows)};
  while (blocks.back().size() > most_block_rows) {
    const auto count = static_cast<int>(blocks.size());
    blocks.resize(2 * blocks.size());
    context_.parallel_for(
        count, [&](int block, int /*worker*/) { halve(blocks[block], blocks[count + block]); });
  }
  NeighbourTable found(static_cast<std::size_t>(data_.rows) * neighbour_count);
  const auto parts = static_cast<int>(blocks.back().size() / rows_per_task + 1);
  context_.parallel_for(static_cast<int>(blocks.size()) * parts, [&](int task, int /*worker*/) {
    const std::vector<int>& block = blocks[task / parts];
    const auto edge = [&](int part) {
      return block.begin() + static_cast<std::ptrdiff_t>(block.size()) * part / parts;
    };
    search_into({edge(task % parts), edge(task % parts + 1)}, block, -1, found);
  });
  return found;
}

}  // namespace infill
