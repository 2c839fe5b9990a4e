#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/draws/choose.h"
#include "core/draws/noise.h"

namespace infill {
namespace {

constexpr std::size_t folds = 4;
constexpr std::size_t enough_cells = 400;
constexpr std::size_t most_cells = 600;
// Each cell gets this many draws from each of this many trees.
constexpr int batches = 3;
constexpr int batch_draws = 3;
constexpr int response_proposals = 6;

using Draws = std::array<float, std::size_t{batches} * batch_draws>;
constexpr auto number_distance = [](float first, float second) { return std::abs(first - second); };
constexpr auto level_mismatch = [](float first, float second) {
  return first == second ? 0.0F : 1.0F;
};

// E d(X, y) - E d(X, X') / 2 (Gneiting and Raftery, 2007). X and X' come from different batches, so
// that the score is that of all trees together.
template <typename Distance>
double kernel_score(const Draws& draws, float truth, Distance distance) {
  constexpr int count = batches * batch_draws;
  float misses = 0;
  float spread = 0;
  for (int first = 0; first < count; ++first) {
    misses += distance(draws[first], truth);
    for (int second = 0; second < first / batch_draws * batch_draws; ++second) {
      spread += distance(draws[first], draws[second]);
    }
  }
  return (misses - spread / (count - batch_draws)) / count;
}

// One split of a column's observed rows. Neighbouring rivals share what they can.
class Fold {
 public:
  Fold(std::vector<int> training, std::vector<int> held, const Surroundings& around, Random& random)
      : training_(std::move(training)),
        held_(std::move(held)),
        around_(around),
        state_(around.state),
        random_(random) {}

  void add_losses(Conditional& conditional, std::vector<double>& losses) {
    prepare(conditional);
    const Formula& formula = conditional.formula;
    const std::size_t cells = held_.size();
    std::vector<float> draws;
    for (int batch = 0; batch < batches; ++batch) {
      for (const double value : draw_batch(conditional, batch)) {
        draws.push_back(state_.scaled(formula.column, formula.scale, value));
      }
    }
    const float* truth = state_.values(formula.column, formula.scale);
    for (std::size_t cell = 0; cell < cells; ++cell) {
      Draws own;
      for (std::size_t draw = 0; draw < own.size(); ++draw) own[draw] = draws[draw * cells + cell];
      losses.push_back(formula.family == Family::linear
                           ? kernel_score(own, truth[held_[cell]], number_distance)
                           : kernel_score(own, truth[held_[cell]], level_mismatch));
    }
    last_ = &conditional;
  }

 private:
  void prepare(Conditional& conditional) {
    const Formula& formula = conditional.formula;
    if (last_ == nullptr || conditional.response || last_->formula.family != formula.family) {
      parameters_ = {};
      parameters_.neighbours = &neighbours_;
      fit_mode(formula, state_, training_, parameters_.regression);
      means_ = predict_means(conditional, parameters_, state_, training_);
    }
    // On the rows of the proposal, so that Bayes' rule joins the two however those were selected.
    if (conditional.response)
      fit_mode(*conditional.response, state_, training_, parameters_.response);
    if (conditional.noise.has_neighbours() && neighbours_.empty()) {
      neighbours_ = around_.space->search(held_, training_, formula.column);
    }
    if (conditional.noise.source != DonorSource::leaf) return;
    conditional.forest = last_ != nullptr && last_->noise.source == DonorSource::leaf
                             ? std::move(last_->forest)
                             : grow_donor_trees(conditional, around_.predictors, batches, state_,
                                                training_, means_, random_);
  }

  std::vector<double> draw_batch(const Conditional& conditional, int batch) {
    parameters_.tree = batch;
    if (conditional.has_pool() && (batch == 0 || conditional.noise.source == DonorSource::leaf)) {
      parameters_.donors = gather_donors(conditional, batch, state_, training_, means_);
    }
    if (!conditional.response) {
      return propose_values(conditional, parameters_, state_, held_, batch_draws, random_);
    }
    // A cell's current value is the truth, so unlike in a chain it may not compete.
    std::vector<double> values;
    for (int draw = 0; draw < batch_draws; ++draw) {
      const std::vector<double> own = choose_candidates(
          *conditional.response, parameters_.response, conditional.formula.column, state_, held_,
          propose_values(conditional, parameters_, state_, held_, response_proposals, random_),
          false, random_);
      values.insert(values.end(), own.begin(), own.end());
    }
    return values;
  }

  std::vector<int> training_;
  std::vector<int> held_;
  const Surroundings& around_;
  const ScaledChain& state_;
  Random& random_;
  Conditional* last_ = nullptr;
  NeighbourTable neighbours_;
  ColumnModel parameters_;
  std::vector<double> means_;  // of the training rows
};

}  // namespace

std::vector<std::vector<double>> held_out_losses(std::vector<Conditional> rivals,
                                                 const Surroundings& around, Random& random) {
  std::vector<int> rows = around.state.chain().rows(rivals.front().formula.column).fit;
  random.shuffle(rows);
  const std::size_t size = std::min(rows.size() / folds, most_cells);
  std::vector<std::vector<double>> losses(rivals.size());
  for (std::size_t done = 0; done < folds && done * size < enough_cells; ++done) {
    const auto split = rows.begin() + static_cast<std::ptrdiff_t>(size);
    Fold fold({split, rows.end()}, {rows.begin(), split}, around, random);
    for (std::size_t index = 0; index < rivals.size(); ++index) {
      fold.add_losses(rivals[index], losses[index]);
    }
    std::rotate(rows.begin(), split, rows.end());
  }
  return losses;
}

}  // namespace infill
