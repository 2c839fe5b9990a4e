#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "core/base/indices.h"
#include "core/matching/anchors.h"
#include "core/matching/matching.h"
#include "core/transport/transport.h"
#include "r_convert.h"

using namespace infill;

namespace {

// R stores a matrix by columns, so the core's rows are R's columns.
Rcpp::List wrap_plan(TransportPlan plan, const DoubleMatrix& costs) {
  sort_by(plan, [](const Move& move) { return move.column; });
  Rcpp::IntegerVector from(plan.size());
  Rcpp::IntegerVector to(plan.size());
  Rcpp::NumericVector mass(plan.size());
  double cost = 0;
  R_xlen_t index = 0;
  for (const Move& move : plan) {
    from[index] = move.column + 1;
    to[index] = move.row + 1;
    mass[index++] = move.mass;
    cost += move.mass * costs.row(move.row)[move.column];
  }
  return Rcpp::List::create(Rcpp::Named("cost") = cost, Rcpp::Named("from") = from,
                            Rcpp::Named("to") = to, Rcpp::Named("mass") = mass);
}

Solver as_solver(const std::string& name) {
  if (name == "sinkhorn") return Solver::sinkhorn;
  return name == "simplex" ? Solver::simplex : Solver::assignment;
}

LossOptions as_loss_options(const Rcpp::List& settings) {
  return {field<std::string>(settings, "cost") == "squared" ? Cost::squared : Cost::euclidean,
          as_solver(field<std::string>(settings, "solver")), field<float>(settings, "epsilon")};
}

MatchingOptions as_matching_options(const Rcpp::List& settings) {
  MatchingOptions options;
  options.loss = as_loss_options(settings);
  options.batch_size = field<int>(settings, "batch_size");
  options.iterations = field<int>(settings, "iterations");
  options.averaged = field<int>(settings, "averaged");
  options.flow_rate = field<float>(settings, "flow_rate");
  options.cell_rate = field<float>(settings, "cell_rate");
  options.last_flow_rate = field<float>(settings, "last_flow_rate");
  options.even_steps = field<bool>(settings, "even_steps");
  return options;
}

Flow new_flow(int features, const Rcpp::List& settings, Random random) {
  return {{features, field<int>(settings, "blocks"), field<int>(settings, "hidden")}, random};
}

Fills as_fills(const Rcpp::List& given, const Table& table) {
  const auto values = field<Rcpp::List>(given, "values");
  const auto probabilities = field<Rcpp::List>(given, "probabilities");
  require_intact(values.size() == table.width() && probabilities.size() == table.width());
  Fills fills(table.width());
  for (int column = 0; column < table.width(); ++column) {
    ColumnFills& own = fills[column];
    own.values = Rcpp::as<std::vector<double>>(values[column]);
    if (Rf_isNull(probabilities[column]) == FALSE)
      own.probabilities = Rcpp::as<std::vector<float>>(probabilities[column]);
    require_intact(own.values.size() == table.missing_rows(column).size());
    require_intact(own.probabilities.empty() ||
                   own.probabilities.size() == own.values.size() * table.columns[column].levels);
  }
  return fills;
}

}  // namespace

// NULL if a cost is not finite, which is quicker to learn here than in R.
// [[Rcpp::export(rng = false)]]
SEXP core_transport(const Rcpp::NumericMatrix& cost, const Rcpp::List& settings, Run& run) {
  const DoubleMatrix given{cost.begin(), cost.ncol(), cost.nrow()};
  const double largest = largest_magnitude(given);
  if (std::isnan(largest)) return R_NilValue;
  DoubleMatrix costs = given;
  std::vector<double> shrunk;
  if (largest > highest_transport_cost) {
    shrunk.assign(cost.begin(), cost.end());
    for (double& value : shrunk) value *= 0x1p-96;
    costs.values = shrunk.data();
  }
  if (field<bool>(settings, "assignment")) {
    return wrap_plan(assignment_plan(costs, run), given);
  }
  const auto from_weights = field<std::vector<double>>(settings, "a");
  const auto to_weights = field<std::vector<double>>(settings, "b");
  return wrap_plan(simplex_plan(costs, to_weights, from_weights, run), given);
}

// Euclidean distances between the rows of two matrices, raised to `power`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_distances(const Rcpp::NumericMatrix& first,
                                   const Rcpp::NumericMatrix& second, double power, Run& run) {
  Rcpp::NumericMatrix distances = Rcpp::no_init(first.nrow(), second.nrow());
  powered_distances({first.begin(), first.ncol(), first.nrow()},
                    {second.begin(), second.ncol(), second.nrow()}, power, distances.begin(), run);
  return distances;
}

// Starts from the flow of `model` and the fills `start`; where NULL, from a new flow or the means.
// Gives NULL if training diverged.
// [[Rcpp::export(rng = false)]]
SEXP core_match(SEXP model, const Table& table, SEXP start, const Rcpp::List& settings, Run& run) {
  const Random random = run.random();
  Points points(table);
  if (Rf_isNull(start) == TRUE) {
    start_at_means(table, points, random.stream(0));
  } else {
    points.set_gaps(as_fills(start, table));
  }
  Flow flow = Rf_isNull(model) == TRUE ? new_flow(points.features(), settings, random.stream(1))
                                       : StoredMatching(as_bytes(model), points.features()).flow;
  const MatchingResult result =
      match(points, flow, as_matching_options(settings), random.stream(2), run);
  if (result.diverged) return R_NilValue;
  const auto stored =
      store_matching(flow, points, field<int>(settings, "anchors"), random.stream(3));
  return Rcpp::List::create(
      Rcpp::Named("stored") = wrap_bytes(stored),
      Rcpp::Named("fills") = wrap_fills(points.fills(table, run.probabilities())),
      Rcpp::Named("losses") = result.losses);
}

// Starts from the fills `start`, or from the nearest anchors if that is NULL.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_pull(SEXP model, const Table& table, SEXP start, const Rcpp::List& settings,
                     Run& run) {
  Points points(table);
  const StoredMatching stored(as_bytes(model), points.features());
  if (Rf_isNull(start) == TRUE) {
    start_at_neighbours(stored.anchors, points, run);
  } else {
    points.set_gaps(as_fills(start, table));
  }
  constexpr int most_steps = 1000;
  constexpr int largest_batch = 1 << 20;
  const PullOptions options{stored_count(settings, "steps", 0, most_steps),
                            stored_count(settings, "batch_size", 1, largest_batch),
                            field<float>(settings, "cell_rate")};
  pull_to_anchors(stored, points, options, run);
  return wrap_fills(points.fills(table, run.probabilities()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_map_flow(SEXP model, const Rcpp::NumericMatrix& points, Run& run) {
  const Matrix batch(points.ncol(), points.nrow());
  for (int feature = 0; feature < batch.rows; ++feature) {
    std::copy_n(points.begin() + feature * batch.columns, batch.columns, batch.row(feature));
  }
  map_columns(StoredMatching(as_bytes(model), batch.rows).flow, batch, run);
  Rcpp::NumericMatrix mapped(batch.columns, batch.rows);
  for (int feature = 0; feature < batch.rows; ++feature) {
    std::copy_n(batch.row(feature), batch.columns, mapped.begin() + feature * batch.columns);
  }
  return mapped;
}
