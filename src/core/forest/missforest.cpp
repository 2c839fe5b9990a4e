#include "core/forest/missforest.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "core/base/indices.h"
#include "core/tree/chain_bins.h"

namespace infill {
namespace {

// Votes often tie, and always taking the first class would favour it.
int winning_class(const double* probabilities, int classes, const std::vector<double>& cutoffs,
                  Random random) {
  int winner = 0;
  int ties = 0;
  double best = 0;
  for (int level = 0; level < classes; ++level) {
    const double score =
        cutoffs.empty() ? probabilities[level] : probabilities[level] / cutoffs[level];
    if (score > best) ties = 0;
    if (score > 0 && score >= best && random.below(++ties) == 0) winner = level;
    best = std::max(best, score);
  }
  return winner;
}

double mean_error(const Column& column, const std::vector<int>& rows,
                  const std::vector<double>& guesses) {
  double total = 0;
  double count = 0;
  for (const int row : rows) {
    const double miss = guesses[row] - column.values[row];
    if (is_missing(miss)) continue;
    total += column.categorical() ? static_cast<double>(miss != 0) : miss * miss;
    ++count;
  }
  return total / count;
}

class MissForestImputer : public Imputer {
 public:
  MissForestImputer(const MissForestColumn& options, Target target, ChainBins& bins, double& error,
                    Context& context)
      : options_(options),
        target_(std::move(target)),
        bins_(bins),
        error_(error),
        context_(context) {}

  void impute(Chain& chain, int column, Random& random) override {
    const BinnedTable& binned = bins_.current(chain);
    const Forest forest = grow_forest(binned, other_columns(binned.width(), column), target_,
                                      options_.forest, Random(random.bits()), context_);
    std::vector<double> guesses(binned.rows());
    const auto record = [&](int row, const double* outputs) {
      const bool voted = forest.classes > 0 && !is_missing(outputs[0]);
      guesses[row] =
          voted ? winning_class(outputs, forest.classes, options_.cutoffs, random.stream(row))
                : outputs[0];
    };
    visit_predictions(forest, binned, first_numbers(binned.rows()), context_, record);
    error_ = mean_error(chain.data().columns[column], chain.rows(column).fit, guesses);
    ColumnFills fills;
    for (const int row : chain.rows(column).fill) fills.values.push_back(guesses[row]);
    chain.fill(column, std::move(fills));
    context_.advance();
  }

 private:
  const MissForestColumn& options_;
  Target target_;
  ChainBins& bins_;
  double& error_;
  Context& context_;
};

// Numbers: the squared change over the sum of squares of all numeric cells. Categories: the share
// of all categorical cells that changed. NaN for a kind that the table lacks.
std::array<double, 2> measure_changes(const Chain& chain, const Fills& before) {
  std::array<double, 2> changes{};
  std::array<double, 2> sizes{};
  const Table& table = chain.table();
  for (int index = 0; index < table.width(); ++index) {
    const double* values = table.columns[index].values;
    const bool categorical = table.columns[index].categorical();
    const std::vector<double>& after = chain.fills()[index].values;
    for (std::size_t cell = 0; cell < after.size(); ++cell) {
      const double step = after[cell] - before[index].values[cell];
      changes[categorical ? 1 : 0] += categorical ? static_cast<double>(step != 0) : step * step;
    }
    sizes[categorical ? 1 : 0] +=
        categorical ? table.rows : std::inner_product(values, values + table.rows, values, 0.0);
  }
  return {changes[0] / sizes[0], changes[1] / sizes[1]};
}

}  // namespace

MissForestSweep run_missforest(const Table& data, const MissForestOptions& options,
                               const Random& random, Context& context,
                               const std::function<void(const MissForestSweep&)>& report) {
  const ChainRows chain_rows = rows_for_gaps(data);
  Chain chain(data, chain_rows, random);
  ChainBins bins(BinnedTable(data, context));
  std::vector<double> errors(data.width());
  for (const MissForestColumn& visit : options.visits) {
    const Column& column = data.columns[visit.column];
    const std::vector<int>& rows = chain_rows[visit.column].fit;
    chain.start_from_value(visit.column, typical_value(column, rows));
    chain.add_visit(visit.column, std::make_shared<MissForestImputer>(
                                      visit, make_target(column, rows, visit.weights), bins,
                                      errors[visit.column], context));
    context.check();
  }
  context.expect(static_cast<double>(options.max_sweeps) * options.visits.size());
  MissForestSweep kept{chain.fills(), errors, {}};
  for (int sweep = 1;; ++sweep) {
    chain.sweep(context);
    MissForestSweep latest{chain.fills(), errors, measure_changes(chain, kept.fills)};
    report(latest);
    if (sweep >= options.max_sweeps) return latest;
    const bool falls = latest.changes[0] < kept.changes[0] || latest.changes[1] < kept.changes[1];
    if (sweep > 1 && !falls) return kept;
    kept = std::move(latest);
  }
}

}  // namespace infill
