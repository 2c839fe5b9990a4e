#include <vector>

#include "core/mixture/leave_out.h"
#include "core/mixture/predict.h"
#include "core/mixture/train.h"
#include "core/stats/duplicates.h"
#include "core/stats/point_masses.h"
#include "core/stats/principal_components.h"
#include "core/stats/recoding.h"
#include "core/stats/stacking.h"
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

Rcpp::NumericMatrix wrap_matrix(const DenseMatrix& matrix) {
  return {matrix.rows, matrix.columns, matrix.values.begin()};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_train_mixtures(const Rcpp::List& table, const Rcpp::List& encodings,
                               const Rcpp::List& mixtures, const Rcpp::List& run) {
  std::vector<StartOptions> encoding_options;
  for (SEXP encoding : encodings) encoding_options.push_back(as_start_options(encoding));
  std::vector<MixtureOptions> mixture_options;
  for (SEXP mixture : mixtures) mixture_options.push_back(as_mixture_options(mixture));
  Context context = as_context(run);
  TrainedMixtures trained =
      train_mixtures(as_table(table), encoding_options, mixture_options, run_random(run), context);
  Rcpp::List influences;
  for (const Influence& own : trained.influences) influences.push_back(wrap_influence(own));
  return Rcpp::List::create(Rcpp::Named("mixtures") = wrap_blocks(trained.stored),
                            Rcpp::Named("influences") = influences);
}

// The mixtures must have been trained on `table`, in this process.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_guess_observed_cells(const Rcpp::List& mixtures, const Rcpp::NumericMatrix& weights,
                                     const Rcpp::List& influences, const Rcpp::List& table,
                                     const Rcpp::List& run) {
  const Table data = as_table(table);
  std::vector<Influence> own;
  for (SEXP influence : influences) own.push_back(as_influence(influence));
  Context context = as_context(run);
  return wrap_fills(guess_observed_cells(as_ensemble(mixtures, weights, data), own, data, context));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_predict_ensemble(const Rcpp::List& mixtures, const Rcpp::NumericMatrix& weights,
                                 const Rcpp::List& table, const Rcpp::List& run) {
  const Table data = as_table(table);
  const std::vector<WeightedMixture> ensemble = as_ensemble(mixtures, weights, data);
  Context context = as_context(run);
  return wrap_fills(predict_ensemble(ensemble, data, field<bool>(run, "probabilities"), context));
}

// The best guesses and probabilities of each mixture on its own.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_predict_each_mixture(const Rcpp::List& mixtures, const Rcpp::List& table,
                                     const Rcpp::List& run) {
  const Table data = as_table(table);
  const auto count = static_cast<int>(mixtures.size());
  Rcpp::NumericMatrix weights(data.width(), count);
  weights.fill(1);
  const std::vector<WeightedMixture> ensemble = as_ensemble(mixtures, weights, data);
  std::vector<Fills> fills(count);
  Context context = as_context(run);
  context.parallel_for(count, [&](int index, int /*worker*/) {
    fills[index] = predict_ensemble({ensemble[index]}, data, true, context);
  });
  return wrap_each(fills);
}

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
Rcpp::RawVector core_index_duplicates(const Rcpp::List& table) {
  return wrap_bytes(index_duplicates(as_table(table)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_ask_duplicates(SEXP index, const Rcpp::List& table, const Rcpp::List& run) {
  Context context = as_context(run);
  const DuplicateVotes votes = ask_duplicates(as_bytes(index), as_table(table), context);
  return Rcpp::List::create(Rcpp::Named("values") = wrap_fills(votes.values)["values"],
                            Rcpp::Named("evidence") = wrap_fills(votes.evidence)["values"]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_principal_components(const Rcpp::List& table, int count, const Rcpp::List& run) {
  Context context = as_context(run);
  const PrincipalComponents found = find_components(as_table(table), count, context);
  return Rcpp::List::create(Rcpp::Named("centres") = found.centres,
                            Rcpp::Named("loadings") = wrap_matrix(found.loadings),
                            Rcpp::Named("spread") = found.spread);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_component_scores(const Rcpp::List& components, const Rcpp::List& table,
                                          const Rcpp::List& run) {
  const Table data = as_table(table);
  const auto loadings = field<Rcpp::NumericMatrix>(components, "loadings");
  PrincipalComponents given{field<std::vector<double>>(components, "centres"),
                            {loadings.nrow(), loadings.ncol()}};
  require_intact(given.centres.size() == data.columns.size() && loadings.nrow() == data.width());
  std::copy(loadings.begin(), loadings.end(), given.loadings.values.begin());
  Context context = as_context(run);
  return wrap_matrix(component_scores(data, given, context));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_correlations(const Rcpp::List& table, const Rcpp::List& run) {
  Context context = as_context(run);
  return wrap_matrix(correlations(as_table(table), context));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_point_masses(std::vector<double> values, double least_share) {
  values.erase(std::remove_if(values.begin(), values.end(), is_missing), values.end());
  std::sort(values.begin(), values.end());
  return find_point_masses(values, {least_share});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_find_recodings(const Rcpp::List& table, double least_surprise,
                               const Rcpp::List& run) {
  Context context = as_context(run);
  Rcpp::List links;
  for (const Recoding& link : find_recodings(as_table(table), least_surprise, context)) {
    links.push_back(Rcpp::List::create(
        Rcpp::Named("source") = link.source + 1, Rcpp::Named("target") = link.target + 1,
        Rcpp::Named("codes") = link.codes, Rcpp::Named("labels") = link.labels));
  }
  return links;
}
