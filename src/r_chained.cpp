#include <algorithm>
#include <stdexcept>
#include <vector>

#include "core/chained/chained.h"
#include "r_convert.h"

// R/equation.R describes the lists. Rows and columns count from 1 in R.

using namespace infill;

namespace {

std::vector<int> from_one(const Rcpp::IntegerVector& positions) {
  std::vector<int> indices(positions.begin(), positions.end());
  for (int& index : indices) --index;
  return indices;
}

Rcpp::IntegerVector to_one(std::vector<int> indices) {
  for (int& index : indices) ++index;
  return {indices.begin(), indices.end()};
}

Equation as_equation(const Rcpp::List& list) {
  const auto number = [&](const char* name) { return field<double>(list, name); };
  const auto count = [&](const char* name) { return field<int>(list, name); };
  Equation equation;
  equation.column = count("column") - 1;
  equation.method = static_cast<EquationMethod>(count("method") - 1);
  SEXP predictors = list["predictors"];
  if (predictors != R_NilValue) equation.predictors = from_one(predictors);
  equation.host_task = count("task");
  equation.linear = {number("ridge"), number("penalty"), number("eps"), count("quantify") != 0};
  equation.categorical = {number("prior"), count("draw") != 0, number("tolerance"), {}};
  equation.donors = count("donors");
  equation.match_type = count("matchtype");
  equation.barred = field<std::vector<double>>(list, "barred");
  equation.trees = count("trees");
  equation.mtry = count("mtry");
  equation.min_leaf = number("min_leaf");
  equation.min_split = number("min_split");
  equation.cp = number("cp");
  return equation;
}

std::vector<Equation> as_equations(const Rcpp::List& settings) {
  std::vector<Equation> equations;
  for (SEXP list : field<Rcpp::List>(settings, "equations")) equations.push_back(as_equation(list));
  return equations;
}

SystemOptions as_system_options(const Rcpp::List& settings) {
  const auto list = field<Rcpp::List>(settings, "system");
  return {field<double>(list, "threshold"), field<double>(list, "crowded"),
          field<double>(list, "roomy"), field<int>(list, "most_predictors"),
          field<int>(list, "most_features")};
}

ChainRows as_chain_rows(const Table& table, const Rcpp::List& settings,
                        const std::vector<int>& usable_rows) {
  const auto fill_rows = field<Rcpp::List>(settings, "fill_rows");
  ChainRows chain_rows(table.width());
  for (int column = 0; column < table.width(); ++column) {
    chain_rows[column].fill = from_one(VECTOR_ELT(fill_rows, column));
    chain_rows[column].fit =
        those_of(usable_rows, [&](int row) { return !is_missing(table.at(row, column)); });
  }
  return chain_rows;
}

// `columns` has NULL, or new fills, for each column.
void set_fills(Chain& chain, const Rcpp::List& columns) {
  for (int column = 0; column < chain.data().width(); ++column) {
    if (VECTOR_ELT(columns, column) == R_NilValue) continue;
    const Rcpp::NumericVector values(VECTOR_ELT(columns, column));
    const int levels = chain.data().columns[column].levels;
    const auto is_no_level = [&](double code) { return code < 0 || code >= levels; };
    if (levels > 0 && std::any_of(values.begin(), values.end(), is_no_level)) {
      throw std::invalid_argument("A fill is a category that has no level.");
    }
    chain.fill(column, {{values.begin(), values.end()}, {}});
  }
}

}  // namespace

// The chains of fast_mice(). `host(task, chain, sweep, fills)` runs the visits that are not native.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_sample_equations(const Table& table, const Rcpp::List& settings, Run& run) {
  const std::vector<int> usable_rows = from_one(settings["usable_rows"]);
  const ChainRows chain_rows = as_chain_rows(table, settings, usable_rows);
  const EquationSystem system = prepare_equations(
      table, chain_rows, usable_rows, as_equations(settings), as_system_options(settings), run);
  const auto sweeps = field<int>(settings, "sweeps");
  const auto host = field<Rcpp::Function>(settings, "host");
  const auto swept = field<Rcpp::Function>(settings, "swept");
  int sweep = 1;
  const auto visit_on_host = [&](int task, int index, Chain& chain) {
    set_fills(chain, host(task, index + 1, sweep, wrap_fills(chain.fills())));
  };
  EquationSampler sampler(table, chain_rows, system.equations, as_streams(settings["seeds"]),
                          sweeps, run, visit_on_host);
  const std::vector<int> started = from_one(settings["started"]);
  for (Chain& chain : sampler.chains()) {
    for (const int column : started) chain.start_from_donors(column);
    set_fills(chain, settings["starts"]);
  }
  for (; sweep <= sweeps; ++sweep) {
    sampler.sweep();
    swept(sweep);
  }
  std::vector<Fills> fills;
  for (const Chain& chain : sampler.chains()) fills.push_back(chain.fills());
  return Rcpp::List::create(Rcpp::Named("fills") = wrap_each(fills),
                            Rcpp::Named("means") = sampler.trace().means,
                            Rcpp::Named("variances") = sampler.trace().variances,
                            Rcpp::Named("screened") = to_one(system.screened),
                            Rcpp::Named("collinear") = to_one(system.collinear));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_chained(const Table& table, const Rcpp::List& settings, Run& run) {
  const ChainedOptions options{field<int>(settings, "sweeps"), run.draws(),
                               as_system_options(settings)};
  ChainedFit fit =
      fit_chained(table, as_equations(settings), options, as_streams(settings["seeds"]), run);
  return Rcpp::List::create(Rcpp::Named("models") = wrap_blocks(fit.models),
                            Rcpp::Named("fills") = wrap_each(fit.draws),
                            Rcpp::Named("means") = fit.trace.means);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_replay_chained(SEXP model, const Table& table, const Rcpp::List& settings,
                               Run& run) {
  constexpr int most_sweeps = 10000;
  const int sweeps = stored_count(settings, "sweeps", 1, most_sweeps);
  return wrap_fills(replay_chained(as_bytes(model), table, sweeps, run.draws(), run.probabilities(),
                                   run.random(), run));
}
