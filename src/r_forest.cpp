#include <vector>

#include "core/base/indices.h"
#include "core/forest/correction.h"
#include "core/forest/fit.h"
#include "core/forest/missforest.h"
#include "r_convert.h"

using namespace infill;

namespace {

ForestOptions as_forest_options(const Rcpp::List& settings) {
  ForestOptions options;
  options.trees = field<int>(settings, "trees");
  options.tree.mtry = field<int>(settings, "mtry");
  options.tree.min_leaf = field<double>(settings, "min_leaf");
  options.tree.min_split = field<double>(settings, "min_split");
  options.tree.max_leaves = field<int>(settings, "max_leaves");
  options.tree.vote = field<bool>(settings, "vote");
  options.replace = field<bool>(settings, "replace");
  options.strata = field<std::vector<int>>(settings, "strata");
  options.draws = field<std::vector<int>>(settings, "draws");
  options.out_of_bag = true;
  return options;
}

CaseWeights as_weights(const Rcpp::List& settings) {
  return {{}, field<std::vector<double>>(settings, "class_weights")};
}

MissForestOptions as_missforest_options(const Rcpp::List& settings) {
  MissForestOptions options{field<int>(settings, "max_sweeps"), {}};
  for (const Rcpp::List visit : field<Rcpp::List>(settings, "visits")) {
    options.visits.push_back({field<int>(visit, "column") - 1, as_forest_options(visit),
                              as_weights(visit), field<std::vector<double>>(visit, "cutoffs")});
  }
  return options;
}

Rcpp::List wrap_sweep(const MissForestSweep& sweep) {
  return Rcpp::List::create(
      Rcpp::Named("fills") = wrap_fills(sweep.fills), Rcpp::Named("errors") = sweep.errors,
      Rcpp::Named("changes") = Rcpp::NumericVector(sweep.changes.begin(), sweep.changes.end()));
}

ForestFitOptions as_fit_options(const Rcpp::List& settings, const Run& run) {
  const ForestRules rules{field<int>(settings, "sweeps"),
                          field<int>(settings, "unchained"),
                          field<int>(settings, "burn_in"),
                          field<int>(settings, "donors"),
                          run.draws(),
                          field<float>(settings, "noise")};
  return {rules,
          field<int>(settings, "trees"),
          field<int>(settings, "max_predictors"),
          field<int>(settings, "max_donors"),
          field<double>(settings, "mtry_fraction"),
          field<double>(settings, "sharp_leaf"),
          field<double>(settings, "blunt_leaf"),
          run.probabilities()};
}

CorrectionOptions as_correction_options(const Rcpp::List& options) {
  const auto count = [&](const char* name) { return field<int>(options, name); };
  const auto number = [&](const char* name) { return field<double>(options, name); };
  return {{count("rounds"), count("patience"), number("rate"), count("leaves"), number("min_leaf"),
           number("ridge"), number("mtry_fraction"), number("bag"), count("most_bag"),
           number("validation")},
          count("fewest_cells"),
          number("least_share")};
}

// Guesses for the `rows` of each column, with the probabilities of categories.
Fills as_guesses(const Rcpp::List& guesses, const Table& table,
                 const std::vector<std::vector<int>>& rows) {
  const Rcpp::List values = guesses["values"];
  const Rcpp::List probabilities = guesses["probabilities"];
  require_intact(values.size() == table.width() && probabilities.size() == table.width());
  Fills fills(table.width());
  for (int column = 0; column < table.width(); ++column) {
    if (rows[column].empty()) continue;
    ColumnFills& own = fills[column];
    const int levels = table.columns[column].levels;
    own.values = Rcpp::as<std::vector<double>>(values[column]);
    if (levels > 0) own.probabilities = Rcpp::as<std::vector<float>>(probabilities[column]);
    require_intact(own.values.size() == rows[column].size() &&
                   own.probabilities.size() == own.values.size() * levels);
  }
  return fills;
}

}  // namespace

// Grows a forest for the last column from the others, which must be complete, and predicts every
// row. The result has a column for each row, holding the mean or the probability of each class.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_forest_predictions(const Table& table, const Rcpp::List& settings,
                                            Run& run) {
  const int last = table.width() - 1;
  const BinnedTable binned(table, run);
  const Target target =
      make_target(table.columns[last], table.observed_rows(last), as_weights(settings));
  const Forest forest = grow_forest(binned, first_numbers(last), target,
                                    as_forest_options(settings), run.random(), run);
  return {forest.outputs(), table.rows,
          predict(forest, binned, first_numbers(table.rows), run).begin()};
}

// `settings$report` is NULL, or a function that receives each sweep.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_missforest(const Table& table, const Rcpp::List& settings, Run& run) {
  const auto report = field<Rcpp::RObject>(settings, "report");
  const auto forward = [&](const MissForestSweep& sweep) {
    if (!report.isNULL()) Rcpp::as<Rcpp::Function>(report)(wrap_sweep(sweep));
  };
  return wrap_sweep(
      run_missforest(table, as_missforest_options(settings), run.random(), run, forward));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_forest_fit(const Table& table, const Rcpp::List& settings, Run& run) {
  ForestFit fit = fit_forests(table, as_fit_options(settings, run), run.random(), run);
  return Rcpp::List::create(Rcpp::Named("model") = wrap_blocks(fit.model),
                            Rcpp::Named("fills") = wrap_fills(fit.fills),
                            Rcpp::Named("unexplained") = fit.unexplained);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_forest_fill(SEXP model, const Table& table, Run& run) {
  return wrap_fills(
      fill_with_forests(as_blocks(model), table, run.probabilities(), run.random(), run));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_corrections(const Table& table, const Rcpp::List& guesses,
                                const Rcpp::List& options, Run& run) {
  std::vector<std::vector<int>> rows(table.width());
  for (int column = 0; column < table.width(); ++column) rows[column] = table.observed_rows(column);
  auto model = fit_corrections(table, as_guesses(guesses, table, rows),
                               as_correction_options(options), run.random(), run);
  return wrap_blocks(model);
}

// `rows` count from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_apply_corrections(SEXP model, const Table& table,
                                  std::vector<std::vector<int>> rows, const Rcpp::List& guesses,
                                  Run& run) {
  for (std::vector<int>& own : rows) {
    for (int& row : own) --row;
  }
  return wrap_fills(
      apply_corrections(as_blocks(model), table, rows, as_guesses(guesses, table, rows), run));
}
