#include "core/forest/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/indices.h"
#include "core/regress/algebra.h"
#include "core/stats/bootstrap.h"

namespace infill {
namespace {

// What the columns' imputers share.
struct Training {
  const ForestFitOptions& options;
  const ForestHead& head;
  const CaseWeights& weights;
  ForestChain& state;
  ForestFit& fit;
  Context& context;
};

// 1 - cov(value, prediction) / var(value), which the noise of a few trees does not inflate. For
// classes, the sums run over the indicators.
class Unexplained {
 public:
  explicit Unexplained(const Forest& forest)
      : categorical_(forest.classes > 0), values_(forest.outputs()), outputs_(forest.outputs()) {}

  void add(double value, const double* outputs) {
    const int own = categorical_ ? static_cast<int>(value) : 0;
    if (categorical_) value = 1;
    values_[own] += value;
    for (std::size_t output = 0; output < outputs_.size(); ++output) {
      outputs_[output] += outputs[output];
    }
    squares_ += value * value;
    products_ += value * outputs[own];
    ++count_;
  }

  double share() const {
    const auto centred = [&](double total, const std::vector<double>& sums) {
      return total - std::inner_product(sums.begin(), sums.end(), values_.begin(), 0.0) / count_;
    };
    const double variance = centred(squares_, values_);
    if (!(variance > 1e-9 * squares_)) return 0;
    return std::clamp(1 - centred(products_, outputs_) / variance, 0.0, 1.0);
  }

 private:
  bool categorical_;
  std::vector<double> values_;
  std::vector<double> outputs_;
  double squares_ = 0;
  double products_ = 0;
  double count_ = 0;
};

// Grows, stores and applies one column's steps.
class NewSteps {
 public:
  NewSteps(const Training& training, int column)
      : training_(training),
        column_(training.state.chain().data().columns[column]),
        predictors_(training.head.predictors[column]),
        rows_(training.state.chain().rows(column).fit),
        target_(make_target(column_, rows_, training.weights)) {}

  void operator()(Chain& chain, int column, Random& random) {
    ForestStep step = training_.head.rules.draws_from_leaves(column_)
                          ? grow_for_draws(chain, column, random)
                          : grow(random);
    training_.fit.model.push_back(write_step(step, training_.head, chain.data(), column));
    training_.state.apply(step, column, sweep_++, training_.context);
    training_.context.advance();
  }

 private:
  ForestStep grow(Random& random) {
    ForestStep step;
    step.forest = grow_trees(random);
    const double unexplained = find_donors(step, random);
    unexplained_ += (unexplained - unexplained_) / std::min(sweep_ + 1, 3);
    training_.fit.unexplained[sweep_] += unexplained / training_.state.chain().data().width();
    return step;
  }

  // A draw needs the whole distribution in a leaf, which one deep tree gives better than a mean.
  ForestStep grow_for_draws(const Chain& chain, int column, Random& random) const {
    const std::vector<double>& weights = training_.weights.rows;
    ForestStep step;
    step.trend = fit_trend(chain.table(), column, predictors_, rows_, weights, training_.context);
    const std::vector<double> line =
        multiply(chain.table(), step.trend->layout, step.trend->coefficients);
    std::vector<double> residuals(line.size());
    for (const int row : rows_) residuals[row] = column_.values[row] - line[row];
    ForestOptions options;
    // Trees box extreme values in tightly, so new rows meet them too seldom. The rows that the bag
    // leaves out are donors too, and offset that.
    options.trees = 1;
    options.tree.min_leaf = training_.head.rules.donors;
    const BinnedTable& binned = training_.state.binned();
    step.forest = grow_forest(binned, predictors_, make_target(Column{residuals.data()}, rows_),
                              options, Random(random.bits()), training_.context);
    const Tree& tree = step.forest.trees[0];
    const Donors donors(tree, ForestInputs(step.forest, binned).data(), rows_);
    step.first_donor.push_back(0);
    for (int node = 0; node < static_cast<int>(tree.nodes.size()); ++node) {
      for (const int row : donors.in_leaf(node)) {
        step.donors.push_back({line[row], column_.values[row], weights[row]});
      }
      step.first_donor.push_back(static_cast<int>(step.donors.size()));
    }
    return step;
  }

  // Noisy columns want large leaves and predictable ones small leaves.
  Forest grow_trees(Random& random) const {
    const ForestFitOptions& fit = training_.options;
    ForestOptions options;
    options.trees = fit.trees;
    options.out_of_bag = true;
    const auto columns = static_cast<double>(predictors_.size() + 1);
    options.tree.mtry = static_cast<int>(std::ceil(fit.mtry_fraction * columns));
    const double leaf =
        fit.sharp_leaf + (fit.blunt_leaf - fit.sharp_leaf) * std::pow(unexplained_, 3);
    options.tree.min_leaf = std::min(leaf, std::max(static_cast<double>(rows_.size()) / 8, 1.0));
    return grow_forest(training_.state.binned(), predictors_, target_, options,
                       Random(random.bits()), training_.context);
  }

  // Predicts a sample of the observed rows out of bag, and gives the share left unexplained.
  double find_donors(ForestStep& step, Random& random) {
    const int count = std::min(static_cast<int>(rows_.size()), training_.options.max_donors);
    random.sample_to_front(rows_, count);
    const std::vector<double> predictions =
        predict(step.forest, training_.state.binned(), {rows_.begin(), rows_.begin() + count},
                training_.context);
    Unexplained unexplained(step.forest);
    for (int index = 0; index < count; ++index) {
      const double* outputs = &predictions[static_cast<std::size_t>(index) * step.forest.outputs()];
      if (is_missing(outputs[0])) continue;
      const double value = column_.values[rows_[index]];
      unexplained.add(value, outputs);
      if (!column_.categorical()) step.donors.push_back({outputs[0], value, 1});
    }
    // Every tree can hold every row of a column that is observed once or twice.
    const double any = column_.values[rows_[0]];
    if (step.donors.empty() && !column_.categorical()) step.donors.push_back({any, any, 1});
    std::sort(step.donors.begin(), step.donors.end(), [](const Donor& first, const Donor& second) {
      return first.prediction < second.prediction;
    });
    return unexplained.share();
  }

  const Training& training_;
  const Column& column_;
  const std::vector<int>& predictors_;
  std::vector<int> rows_;  // observed, in any order
  Target target_;
  double unexplained_ = 0.6;  // a running mean over the last few sweeps
  int sweep_ = 0;
};

ForestHead make_head(const Table& data, const BinnedTable& binned, const ForestFitOptions& options,
                     Random random, Context& context) {
  ForestHead head{
      options.rules, random.bits(), first_numbers(data.width()), {}, binned.binnings(), {}};
  std::vector<std::size_t> observed;
  for (int column = 0; column < data.width(); ++column) {
    const std::vector<int> rows = data.observed_rows(column);
    observed.push_back(rows.size());
    head.starts.push_back(typical_value(data.columns[column], rows));
  }
  sort_by(head.visits, [&](int column) { return data.rows - observed[column]; });
  head.predictors = choose_predictors(data, options.max_predictors, random, context);
  return head;
}

}  // namespace

ForestFit fit_forests(const Table& data, const ForestFitOptions& options, const Random& random,
                      Context& context) {
  context.expect(static_cast<double>(options.rules.sweeps) * data.width());
  BinnedTable binned(data, context);
  const ForestHead head = make_head(data, binned, options, random.stream(0), context);
  ForestChain state(data, std::move(binned), head.starts, head.rules, Random(head.seed));
  CaseWeights weights;
  if (head.rules.draws != 0) {
    Random own = random.stream(1);
    weights.rows = bootstrap_weights(data, first_numbers(data.rows), own);
  }
  ForestFit fit{{write_head(head, data)}, {}, std::vector<double>(head.rules.sweeps)};
  const Training training{options, head, weights, state, fit, context};
  for (const int column : head.visits) {
    state.chain().add_visit(column, NewSteps(training, column));
    context.check();
  }
  for (int sweep = 0; sweep < head.rules.sweeps; ++sweep) state.chain().sweep(context);
  fit.fills = state.finish(options.probabilities);
  return fit;
}

}  // namespace infill
