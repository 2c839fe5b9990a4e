#include "core/tree/boost.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/indices.h"

namespace infill {
namespace {

// The slope on one centred indicator, fitted by coordinate descent. Samples go by row.
class Stump {
 public:
  Stump(int predictor, const Bin* bins, const std::vector<Sample>& samples)
      : predictor_(predictor), bins_(bins) {
    // As if by this many more rows of no effect.
    constexpr double ridge_rows = 100;
    double total = 0;
    for (const Sample& sample : samples) {
      total += sample.weight;
      mean_ += bins[sample.row] == 0 ? sample.weight : 0;
    }
    mean_ /= total;
    spread_ = total * mean_ * (1 - mean_);
    ridge_ = ridge_rows * total / static_cast<double>(samples.size()) / 4;
  }

  bool varies() const { return mean_ > 0 && mean_ < 1; }

  // About 1 if the indicator has no effect, however unequal the residuals' variances are.
  double squared_score(const std::vector<Sample>& samples) const {
    double total = 0;
    double squares = 0;
    for (const Sample& sample : samples) {
      const double product = centred(sample) * sample.amount;
      total += product;
      squares += product * product;
    }
    return squares > 0 ? total * total / squares : 0;
  }

  void step(std::vector<Sample>& samples) {
    double pull = -ridge_ * slope_;
    for (const Sample& sample : samples) pull += centred(sample) * sample.amount;
    const double change = pull / (spread_ + ridge_);
    slope_ += change;
    for (Sample& sample : samples) {
      sample.amount -= static_cast<float>(change * centred(sample)) * sample.weight;
    }
  }

  Tree tree(double share) const {
    Tree tree;
    tree.nodes = {Node::split(predictor_, 0, 1), Node::leaf(1), Node::leaf(2)};
    tree.means = {0, static_cast<float>(share * slope_ * (1 - mean_)),
                  static_cast<float>(-share * slope_ * mean_)};
    return tree;
  }

 private:
  double centred(const Sample& sample) const {
    return static_cast<double>(bins_[sample.row] == 0) - mean_;
  }

  int predictor_;
  const Bin* bins_;
  double mean_ = 0;
  double spread_ = 0;
  double ridge_ = 0;
  double slope_ = 0;
};

class Booster {
 public:
  Booster(const std::vector<Predictor>& predictors, BoostProblem problem,
          const BoostOptions& options, Random random)
      : predictors_(predictors),
        problem_(std::move(problem)),
        options_(options),
        random_(random),
        rows_(first_numbers(static_cast<int>(problem_.scores.size()))),
        leaves_(rows_.size()),
        training_(rows_) {
    const auto count = static_cast<int>(options.validation * static_cast<double>(rows_.size()));
    random_.sample_to_front(training_, count);
    validation_.assign(training_.begin(), training_.begin() + count);
    training_.erase(training_.begin(), training_.begin() + count);
    const auto bag = static_cast<int>(options.bag * static_cast<double>(training_.size()));
    target_.samples.resize(std::clamp(bag, 1, options.most_bag));
  }

  // The squared error of the validation rows. For probabilities that is the Brier score.
  double loss() const {
    double total = 0;
    for (const int row : validation_) {
      const double error = problem_.targets[row] - expectation(row);
      total += error * error;
    }
    return total;
  }

  // A ridge regression on the indicators, as a stump for each. It is shrunk by how little their
  // joint effect exceeds chance.
  std::vector<Tree> add_stumps() {
    constexpr int sweeps = 3;
    std::vector<Sample> samples(rows_.size());
    for (const int row : rows_) samples[row] = sample(row);
    std::vector<Stump> stumps;
    double evidence = 0;
    for (const int predictor : problem_.indicators) {
      const Stump stump(predictor, predictors_[predictor].bins, samples);
      if (!stump.varies()) continue;
      evidence += stump.squared_score(samples);
      stumps.push_back(stump);
    }
    const auto count = static_cast<double>(stumps.size());
    const double by_chance = count + 2 * std::sqrt(2 * count);
    if (!(evidence > by_chance)) return {};
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (Stump& stump : stumps) stump.step(samples);
    }
    std::vector<Tree> trees;
    for (const Stump& stump : stumps) {
      trees.push_back(stump.tree(1 - by_chance / evidence));
      find_leaves(trees.back());
      add_values(trees.back());
    }
    return trees;
  }

  Tree add_tree(Context& context) {
    const double unit = draw_bag();
    TreeOptions shape;
    shape.mtry = static_cast<int>(
        std::ceil(options_.mtry_fraction * static_cast<double>(predictors_.size())));
    shape.min_leaf = options_.min_leaf * unit;
    shape.max_leaves = options_.leaves;
    const std::vector<int> once(target_.samples.size(), 1);
    Tree tree = Grower(predictors_, target_, shape).grow(once, random_, context);
    find_leaves(tree);
    set_steps(tree, options_.ridge * unit);
    add_values(tree);
    return tree;
  }

 private:
  void find_leaves(const Tree& tree) {
    tree.find_leaves(predictors_.data(), {rows_.data(), rows_.size()}, leaves_.data());
  }

  void add_values(const Tree& tree) {
    for (const int row : rows_) problem_.scores[row] += tree.means[leaves_[row]];
  }

  float expectation(int row) const {
    return problem_.logistic ? 1 / (1 + std::exp(-problem_.scores[row])) : problem_.scores[row];
  }

  // A sample's weight is the curvature of its loss, and its amount is the slope downhill.
  Sample sample(int row) const {
    constexpr float least_weight = 1e-3F;
    const float expected = expectation(row);
    const float weight = problem_.logistic ? std::max(expected * (1 - expected), least_weight) : 1;
    const float amount = problem_.targets[row] - expected;
    return {weight, amount, amount / weight, row};
  }

  // Gives the mean weight of the new samples.
  double draw_bag() {
    random_.sample_to_front(training_, static_cast<int>(target_.samples.size()));
    double total = 0;
    for (std::size_t index = 0; index < target_.samples.size(); ++index) {
      target_.samples[index] = sample(training_[index]);
      total += target_.samples[index].weight;
    }
    return total / static_cast<double>(target_.samples.size());
  }

  // The rows outside the bag count too, since they did not choose the splits.
  void set_steps(Tree& tree, double ridge) const {
    constexpr float longest_logistic_step = 2;
    std::vector<Sample> totals(tree.nodes.size());
    for (const int row : training_) {
      const Sample own = sample(row);
      totals[leaves_[row]].weight += own.weight;
      totals[leaves_[row]].amount += own.amount;
    }
    for (std::size_t node = 0; node < totals.size(); ++node) {
      auto step = static_cast<float>(totals[node].amount / (totals[node].weight + ridge));
      if (problem_.logistic) step = std::clamp(step, -longest_logistic_step, longest_logistic_step);
      tree.means[node] = static_cast<float>(options_.rate) * step;
    }
  }

  const std::vector<Predictor>& predictors_;
  BoostProblem problem_;
  const BoostOptions& options_;
  Random random_;
  std::vector<int> rows_;
  std::vector<int> leaves_;  // by row, in the latest tree
  std::vector<int> training_;
  std::vector<int> validation_;
  Target target_;
};

}  // namespace

std::vector<Tree> boost(const std::vector<Predictor>& predictors, BoostProblem problem,
                        const BoostOptions& options, Random random, Context& context) {
  Booster booster(predictors, std::move(problem), options, random);
  std::vector<Tree> trees = booster.add_stumps();
  const std::size_t stumps = trees.size();
  double best = booster.loss();
  int kept = 0;
  for (int round = 1; round <= std::min(options.rounds, kept + options.patience); ++round) {
    trees.push_back(booster.add_tree(context));
    const double loss = booster.loss();
    if (loss < best) {
      best = loss;
      kept = round;
    }
    context.check();
  }
  trees.resize(stumps + kept);
  return trees;
}

void add_trees(const std::vector<Tree>& trees, const std::vector<Predictor>& predictors,
               std::vector<float>& scores, Context& context) {
  const std::vector<int> rows = first_numbers(static_cast<int>(scores.size()));
  std::vector<int> leaves(rows.size());
  for (const Tree& tree : trees) {
    tree.find_leaves(predictors.data(), {rows.data(), rows.size()}, leaves.data());
    for (const int row : rows) scores[row] += tree.means[leaves[row]];
    context.check();
  }
}

}  // namespace infill
