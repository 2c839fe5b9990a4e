#include <vector>

#include "core/mixture/leave_out.h"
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
      {field<double>(encoding, "least_gain"), field<std::vector<int>>(encoding, "contrast_counts"),
       field<std::vector<int>>(encoding, "coded_columns")},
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

Rcpp::List wrap_influence(const Influence& influence) {
  Rcpp::NumericVector counts(influence.counts.size() * block_lanes);
  double* next = counts.begin();
  for (const Entry& entry : influence.counts) next = std::copy_n(entry.lane, block_lanes, next);
  return Rcpp::List::create(Rcpp::Named("counts") = counts,
                            Rcpp::Named("learned") = wrap_bytes(influence.learned),
                            Rcpp::Named("sharpness") = influence.sharpness,
                            Rcpp::Named("prior_rows") = influence.prior_rows,
                            Rcpp::Named("dirichlet_rows") = influence.dirichlet_rows);
}

Influence as_influence(const Rcpp::List& list) {
  const auto counts = field<Rcpp::NumericVector>(list, "counts");
  const Span<std::uint8_t> learned = as_bytes(list["learned"]);
  Influence influence{std::vector<Entry>(counts.size() / block_lanes),
                      {learned.begin(), learned.end()},
                      field<float>(list, "sharpness"),
                      field<float>(list, "prior_rows"),
                      field<float>(list, "dirichlet_rows")};
  for (std::size_t index = 0; index < influence.counts.size(); ++index) {
    std::copy_n(counts.begin() + index * block_lanes, block_lanes, influence.counts[index].lane);
  }
  return influence;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_train_mixtures(const Table& table, const Rcpp::List& encodings,
                               const Rcpp::List& mixtures, Run& run) {
  std::vector<StartOptions> encoding_options;
  for (SEXP encoding : encodings) encoding_options.push_back(as_start_options(encoding));
  std::vector<MixtureOptions> mixture_options;
  for (SEXP mixture : mixtures) mixture_options.push_back(as_mixture_options(mixture));
  TrainedMixtures trained =
      train_mixtures(table, encoding_options, mixture_options, run.random(), run);
  Rcpp::List influences;
  for (const Influence& own : trained.influences) influences.push_back(wrap_influence(own));
  return Rcpp::List::create(Rcpp::Named("mixtures") = wrap_blocks(trained.stored),
                            Rcpp::Named("influences") = influences);
}

// The mixtures must have been trained on `table`, in this process.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_guess_observed_cells(const Rcpp::List& mixtures, const Rcpp::NumericMatrix& weights,
                                     const Rcpp::List& influences, const Table& table, Run& run) {
  std::vector<Influence> own;
  for (SEXP influence : influences) own.push_back(as_influence(influence));
  return wrap_fills(guess_observed_cells(as_ensemble(mixtures, weights, table), own, table, run));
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
