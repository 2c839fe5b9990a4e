#include <vector>

#include "core/mixture/predict.h"
#include "core/mixture/train.h"
#include "r_convert.h"

using namespace infill;

namespace {

MixtureOptions as_mixture_options(const Rcpp::List& mixture) {
  MixtureOptions options;
  options.encoding = field<int>(mixture, "encoding") - 1;
  options.components = field<int>(mixture, "components");
  options.rows = field<int>(mixture, "rows");
  options.steps = field<int>(mixture, "steps");
  options.most_steps = field<int>(mixture, "most_steps");
  options.degrees = field<double>(mixture, "degrees");
  options.sharpness = field<double>(mixture, "sharpness");
  options.prior_rows = field<double>(mixture, "prior_rows");
  options.prior_scale = field<double>(mixture, "prior_scale");
  options.ridge = field<double>(mixture, "ridge");
  options.dirichlet_rows = field<double>(mixture, "dirichlet_rows");
  return options;
}

StartOptions as_start_options(const Rcpp::List& encoding) {
  return {
      {field<double>(encoding, "least_gain"), field<std::vector<int>>(encoding, "contrast_counts")},
      as_mixture_options(encoding["gaussian"]),
      field<std::vector<int>>(encoding, "rare_columns"),
      as_mixture_options(encoding["common_gaussian"])};
}

// `weights` has a row for each column of the table and a column for each mixture.
std::vector<WeightedMixture> as_ensemble(const Rcpp::List& mixtures,
                                         const Rcpp::NumericMatrix& weights, const Table& table) {
  require_intact(mixtures.size() > 0 && weights.nrow() == table.width() &&
                 weights.ncol() == mixtures.size());
  std::vector<WeightedMixture> ensemble;
  for (int index = 0; index < mixtures.size(); ++index) {
    const double* own = weights.begin() + index * table.width();
    ensemble.push_back({{as_bytes(mixtures[index]), table}, {own, own + table.width()}});
  }
  return ensemble;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_train_mixtures(const Table& table, const Rcpp::List& encodings,
                               const Rcpp::List& mixtures, Run& run) {
  std::vector<StartOptions> encoding_options;
  for (SEXP encoding : encodings) encoding_options.push_back(as_start_options(encoding));
  std::vector<MixtureOptions> mixture_options;
  for (SEXP mixture : mixtures) mixture_options.push_back(as_mixture_options(mixture));
  auto stored = train_mixtures(table, encoding_options, mixture_options, run.random(), run);
  return wrap_blocks(stored);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_predict_ensemble(const Rcpp::List& mixtures, const Rcpp::NumericMatrix& weights,
                                 const Table& table, Run& run) {
  const std::vector<WeightedMixture> ensemble = as_ensemble(mixtures, weights, table);
  return wrap_fills(predict_ensemble(ensemble, table, run.probabilities(), run));
}

// The best guesses and probabilities of each mixture on its own.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_predict_each_mixture(const Rcpp::List& mixtures, const Table& table, Run& run) {
  const auto count = static_cast<int>(mixtures.size());
  Rcpp::NumericMatrix weights(table.width(), count);
  weights.fill(1);
  const std::vector<WeightedMixture> ensemble = as_ensemble(mixtures, weights, table);
  std::vector<Fills> fills(count);
  run.parallel_for(count, [&](int index, int /*worker*/) {
    fills[index] = predict_ensemble({ensemble[index]}, table, true, run);
  });
  return wrap_each(fills);
}
