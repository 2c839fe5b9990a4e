#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/regress/linear.h"
#include "core/stats/collinear.h"
#include "core/stats/duplicates.h"
#include "core/stats/point_masses.h"
#include "core/stats/principal_components.h"
#include "core/stats/simplex.h"
#include "r_convert.h"

using namespace infill;

namespace {

Rcpp::NumericMatrix wrap_matrix(const DenseMatrix& matrix) {
  return {matrix.rows, matrix.columns, matrix.values.begin()};
}

}  // namespace

// `grams` has one flattened Gram matrix a column; the result has the weights for each.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_stacking_weights(const Rcpp::NumericMatrix& grams) {
  const auto size = static_cast<int>(std::sqrt(grams.nrow()));
  Rcpp::NumericMatrix weights(size, grams.ncol());
  for (R_xlen_t index = 0; index < grams.ncol(); ++index) {
    const std::vector<double> own = stacking_weights(&grams[index * grams.nrow()], size);
    std::copy(own.begin(), own.end(), &weights[index * size]);
  }
  return weights;
}

// [[Rcpp::export(rng = false)]]
Rcpp::RawVector core_index_duplicates(const Table& table) {
  return wrap_bytes(index_duplicates(table));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_ask_duplicates(SEXP index, const Table& table, Run& run) {
  const DuplicateVotes votes = ask_duplicates(as_bytes(index), table, run);
  return Rcpp::List::create(Rcpp::Named("values") = wrap_fills(votes.values)["values"],
                            Rcpp::Named("evidence") = wrap_fills(votes.evidence)["values"]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_principal_components(const Table& table, int count, Run& run) {
  const PrincipalComponents found = find_components(table, count, run);
  return Rcpp::List::create(Rcpp::Named("centres") = found.centres,
                            Rcpp::Named("loadings") = wrap_matrix(found.loadings),
                            Rcpp::Named("spread") = found.spread);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_component_scores(const Rcpp::List& components, const Table& table,
                                          Run& run) {
  const auto loadings = field<Rcpp::NumericMatrix>(components, "loadings");
  PrincipalComponents given{field<std::vector<double>>(components, "centres"),
                            {loadings.nrow(), loadings.ncol()}};
  require_intact(given.centres.size() == table.columns.size() && loadings.nrow() == table.width());
  std::copy(loadings.begin(), loadings.end(), given.loadings.values.begin());
  return wrap_matrix(component_scores(table, given, run));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_correlations(const Table& table, Run& run) {
  return wrap_matrix(correlations(table, run));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_point_masses(std::vector<double> values, double least_share) {
  values.erase(std::remove_if(values.begin(), values.end(), is_missing), values.end());
  std::sort(values.begin(), values.end());
  return find_point_masses(values, {least_share});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_find_recodings(const Table& table, double least_surprise, Run& run) {
  Rcpp::List links;
  for (const Recoding& link : find_recodings(table, least_surprise, run)) {
    links.push_back(Rcpp::List::create(
        Rcpp::Named("source") = link.source + 1, Rcpp::Named("target") = link.target + 1,
        Rcpp::Named("codes") = link.codes, Rcpp::Named("labels") = link.labels));
  }
  return links;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_solve_ridge(const Rcpp::NumericMatrix& x, std::vector<double> right,
                                     Run& run) {
  return solve_ridge(x.begin(), x.nrow(), x.ncol(), std::move(right), run);
}
