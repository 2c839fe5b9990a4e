#include "core/forest/missforest.h"

#include <algorithm>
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

// A new forest's guess for every row: out of bag where the column is observed.
std::vector<double> guess_column(const MissForestColumn& visit, const Target& target,
                                 const BinnedTable& binned, Random& random, Context& context) {
  const Forest forest = grow_forest(binned, other_columns(binned.width(), visit.column), target,
                                    visit.forest, Random(random.bits()), context);
  std::vector<double> guesses(binned.rows());
  const auto record = [&](int row, const double* outputs) {
    const bool voted = forest.classes > 0 && !is_missing(outputs[0]);
    guesses[row] = voted ? winning_class(outputs, forest.classes, visit.cutoffs, random.stream(row))
                         : outputs[0];
  };
  visit_predictions(forest, binned, first_numbers(binned.rows()), context, record);
  return guesses;
}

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
    const auto impute = [&, target = make_target(column, rows, visit.weights)](Chain&, int index,
                                                                               Random& stream) {
      const std::vector<double> guesses =
          guess_column(visit, target, bins.current(chain), stream, context);
      errors[index] = mean_error(column, rows, guesses);
      chain.fill(index, {pick(guesses.data(), chain_rows[index].fill), {}});
      context.advance();
    };
    chain.add_visit(visit.column, impute);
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
