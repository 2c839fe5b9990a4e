#include "core/tree/grower.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#define INFILL_KERNELS "core/tree/split_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

using WholeSample = int __attribute__((vector_size(sizeof(Sample))));

bool is_pure(const SplitProblem& node) {
  const float last = node.samples[node.count - 1].value;
  return std::all_of(node.samples, node.samples + node.count,
                     [&](const Sample& sample) { return sample.value == last; });
}

// A cut midway between the nearest bins of two sides, which serves unseen rows best. Midway in rank
// is cheap, but in a tail it could send ordinary rows along with an outlier, so there it is by
// value.
int cut_between(const Predictor& predictor, int left, int right) {
  constexpr int tail = 12;
  const bool high = right >= predictor.count - tail;
  if (predictor.count < 4 * tail || predictor.edges == nullptr || !(high || left < tail)) {
    return (left + right - 1) / 2;
  }
  const double* first = predictor.edges + left;
  const double* last = predictor.edges + right - 1;
  const double middle = *first / 2 + *last / 2;
  const double* edge = high ? std::lower_bound(first, last, middle)
                            : std::upper_bound(first + 1, last + 1, middle) - 1;
  return static_cast<int>(edge - predictor.edges);
}

struct Partition {
  SamplePair left_totals;
  SamplePair right_totals;
  int left;
  int left_bin;  // the nearest bins of the two sides
  int right_bin;
};

// Writes the left side forwards and the right side backwards, so classes stay adjacent. Each
// sample goes to both ends and one end moves on, which needs no branch.
Partition partition(const SplitProblem& node, const Node& split, Sample* target) {
  const Bin* bins = node.predictors[split.predictor()].bins;
  std::ptrdiff_t left = 0;
  Sample* back = target + node.count - 1;
  // Distances above the cut. Those on the left wrap around to the largest numbers.
  unsigned nearest_right = ~0U;
  unsigned nearest_left = 0;
  const unsigned first_right = split.cut() + 1;
  // Each side has its own sum, since a difference would lose small values beside an outlier.
  using BothSides = float __attribute__((vector_size(16)));
  static constexpr std::array<BothSides, 2> side_of{BothSides{0, 0, 1, 1}, BothSides{1, 1, 0, 0}};
  BothSides totals{};
  for (const Sample *next = node.samples, *end = next + node.count; next != end; ++next, --back) {
    const unsigned distance = bins[next->row] - first_right;
    WholeSample sample;
    std::memcpy(&sample, next, sizeof(sample));
    std::memcpy(target + left, &sample, sizeof(sample));
    std::memcpy(back + left, &sample, sizeof(sample));
    left += distance >> 31U;
    const SamplePair pair = pair_of(*next);
    totals += BothSides{pair[0], pair[1], pair[0], pair[1]} * side_of[distance >> 31U];
    nearest_right = std::min(nearest_right, distance);
    nearest_left = std::max(nearest_left, distance);
  }
  return {SamplePair{totals[0], totals[1]}, SamplePair{totals[2], totals[3]},
          static_cast<int>(left), static_cast<int>(first_right + nearest_left),
          static_cast<int>(first_right + nearest_right)};
}

}  // namespace

Grower::Grower(const std::vector<Predictor>& predictors, const Target& target,
               const TreeOptions& options)
    : predictors_(predictors),
      target_(target),
      options_(options),
      // The slack forgives the rounding of fractional weights.
      min_leaf_(static_cast<float>(options.min_leaf * 0.9999)),
      min_split_(std::max(2 * min_leaf_, static_cast<float>(options.min_split))),
      min_gain_(static_cast<float>(options.cp * std::max(target.impurity, 0.0))),
      search_(INFILL_DISPATCH(find_split)),
      ranges_(63),
      runs_(target.classes),
      candidates_(predictors.size()) {
  options_.mtry = std::min(options.mtry, static_cast<int>(predictors.size()));
  for (auto& buffer : buffers_) buffer.resize(target.samples.size());
}

Tree Grower::grow(const std::vector<int>& draws, Random& random, Context& context) {
  constexpr std::int64_t work_between_checks = 1 << 20;
  tree_.nodes.clear();
  tree_.means.clear();
  tree_.probabilities.clear();
  tree_.first_probability.assign(target_.classes > 0 ? 1 : 0, 0);
  std::iota(candidates_.begin(), candidates_.end(), 0);
  ranges_[0] = fill_bag(draws);
  node_count_ = 1;
  std::int64_t work = 0;
  for (int index = 0; index < node_count_; ++index) {
    SplitProblem node = describe(ranges_[index]);
    const bool leaf = !try_split(index, node, random);
    if (leaf) tree_.nodes.push_back(Node::leaf(index));
    if (target_.classes == 0) {
      tree_.means.push_back(node.mean);
    } else {
      if (leaf) add_probabilities(node, random);
      tree_.first_probability.push_back(static_cast<int>(tree_.probabilities.size()));
    }
    work += static_cast<std::int64_t>(node.count) * options_.mtry;
    if (work > work_between_checks) {
      context.check();
      work = 0;
    }
  }
  return tree_;
}

Grower::Range Grower::fill_bag(const std::vector<int>& draws) {
  Sample* bag = buffers_[0].data();
  int count = 0;
  SamplePair totals{};
  for (std::size_t index = 0; index < draws.size(); ++index) {
    const Sample& sample = target_.samples[index];
    const auto times = static_cast<float>(draws[index]);
    bag[count] = {sample.weight * times, sample.amount * times, sample.value, sample.row};
    count += draws[index] > 0 ? 1 : 0;
    totals += pair_of(sample) * times;
  }
  return {totals, bag, buffers_[1].data(), count};
}

SplitProblem Grower::describe(const Range& range) const {
  const Span<int> candidates{candidates_.data(), static_cast<std::size_t>(options_.mtry)};
  return {
      range.samples, range.count,        range.totals[0], range.totals[1] / range.totals[0], {}, 0,
      min_leaf_,     predictors_.data(), candidates};
}

bool Grower::try_split(int index, SplitProblem& node, Random& random) {
  if (node.weight < min_split_ || node_count_ / 2 + 1 >= options_.max_leaves || is_pure(node)) {
    return false;
  }
  if (target_.many_classes()) find_runs(node);
  random.sample_to_front(candidates_, options_.mtry);
  const Split best = search_(node, scratch_);
  if (best.gain < min_gain_) return false;
  if (node_count_ == static_cast<int>(ranges_.size())) ranges_.resize(2 * ranges_.size() + 1);
  const Range& range = ranges_[index];
  const Node split{best.rule, node_count_};
  const Partition sides = partition(node, split, range.spare);
  // Weights of very different sizes can round an empty side up to a heavy one.
  if (sides.left == 0 || sides.left == node.count) return false;
  const int cut = cut_between(predictors_[split.predictor()], sides.left_bin, sides.right_bin);
  tree_.nodes.push_back(Node::split(split.predictor(), cut, split.child));
  ranges_[node_count_++] = {sides.left_totals, range.spare, range.samples, sides.left};
  ranges_[node_count_++] = {sides.right_totals, range.spare + sides.left,
                            range.samples + sides.left, range.count - sides.left};
  return true;
}

void Grower::find_runs(SplitProblem& node) {
  const float unit = 1 / node.weight;
  std::size_t count = 0;
  for (int begin = 0, end = 0; begin < node.count; begin = end) {
    const float level = node.samples[begin].value;
    float weight = 0;
    // A class is adjacent, so the fourth sample vouches for the three before it.
    for (; end + 4 <= node.count && node.samples[end + 3].value == level; end += 4) {
      const Sample* four = node.samples + end;
      weight += (four[0].weight + four[1].weight) + (four[2].weight + four[3].weight);
    }
    for (; end < node.count && node.samples[end].value == level; ++end) {
      weight += node.samples[end].weight;
    }
    runs_[count++] = {end, weight * unit};
    node.purity += weight * unit * weight * unit;
  }
  node.runs = {runs_.data(), count};
}

void Grower::add_probabilities(const SplitProblem& leaf, Random& random) {
  const auto level_at = [&](int index) { return static_cast<int>(leaf.samples[index].value); };
  if (level_at(0) == level_at(leaf.count - 1)) {
    tree_.probabilities.push_back({level_at(0), 1});
    return;
  }
  SplitProblem node = leaf;
  find_runs(node);
  if (!options_.vote) {
    for (const ClassRun& run : node.runs)
      tree_.probabilities.push_back({level_at(run.end - 1), run.share});
    return;
  }
  ClassRun heaviest{0, -1};
  int ties = 0;
  for (const ClassRun& run : node.runs) {
    if (run.share > heaviest.share) ties = 0;
    if (run.share >= heaviest.share && random.below(++ties) == 0) heaviest = run;
  }
  tree_.probabilities.push_back({level_at(heaviest.end - 1), 1});
}

}  // namespace infill
