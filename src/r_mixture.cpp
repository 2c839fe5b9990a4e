#include <vector>

#include "core/impute/blend.h"
#include "core/impute/twins.h"
#include "core/mixture/predict.h"
#include "core/mixture/train.h"
#include "r_convert.h"

using namespace infill;

namespace {

BankOptions as_bank_options(const Rcpp::List& bank) {
  BankOptions options;
  options.view = field<int>(bank, "view") - 1;
  options.components = field<int>(bank, "components");
  options.rows = field<int>(bank, "rows");
  options.steps = field<int>(bank, "steps");
  options.most_steps = field<int>(bank, "most_steps");
  options.degrees = field<double>(bank, "degrees");
  options.sharpness = field<double>(bank, "sharpness");
  options.prior_rows = field<double>(bank, "prior_rows");
  options.prior_scale = field<double>(bank, "prior_scale");
  options.ridge = field<double>(bank, "ridge");
  options.tally_rows = field<double>(bank, "tally_rows");
  return options;
}

StartOptions as_start_options(const Rcpp::List& view) {
  return {{field<double>(view, "least_gain"), field<std::vector<int>>(view, "contrast_counts")},
          as_bank_options(view["gaussian"]),
          field<std::vector<int>>(view, "rare_columns"),
          as_bank_options(view["common_gaussian"])};
}

// `weights` has a row for each column of the table and a column for each bank.
std::vector<WeightedBank> as_ensemble(const Rcpp::List& banks, const Rcpp::NumericMatrix& weights,
                                      const Table& table) {
  require_intact(banks.size() > 0 && weights.nrow() == table.width() &&
                 weights.ncol() == banks.size());
  std::vector<WeightedBank> ensemble;
  for (int index = 0; index < banks.size(); ++index) {
    const double* own = weights.begin() + index * table.width();
    ensemble.push_back({{as_bytes(banks[index]), table}, {own, own + table.width()}});
  }
  return ensemble;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_train_banks(const Rcpp::List& table, const Rcpp::List& views,
                            const Rcpp::List& banks, const Rcpp::List& run) {
  std::vector<StartOptions> view_options;
  for (SEXP view : views) view_options.push_back(as_start_options(view));
  std::vector<BankOptions> bank_options;
  for (SEXP bank : banks) bank_options.push_back(as_bank_options(bank));
  Context context = as_context(run);
  auto stored = train_banks(as_table(table), view_options, bank_options, run_random(run), context);
  return wrap_blocks(stored);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_predict_mixture(const Rcpp::List& banks, const Rcpp::NumericMatrix& weights,
                                const Rcpp::List& table, const Rcpp::List& run) {
  const Table view = as_table(table);
  const std::vector<WeightedBank> ensemble = as_ensemble(banks, weights, view);
  Context context = as_context(run);
  return wrap_fills(predict_mixture(ensemble, view, field<bool>(run, "shares"), context));
}

// The best guesses and shares of each bank on its own.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_predict_banks(const Rcpp::List& banks, const Rcpp::List& table,
                              const Rcpp::List& run) {
  const Table view = as_table(table);
  const auto count = static_cast<int>(banks.size());
  Rcpp::NumericMatrix weights(view.width(), count);
  weights.fill(1);
  const std::vector<WeightedBank> ensemble = as_ensemble(banks, weights, view);
  std::vector<Fills> fills(count);
  Context context = as_context(run);
  context.parallel_for(count, [&](int index, int /*worker*/) {
    fills[index] = predict_mixture({ensemble[index]}, view, true, context);
  });
  return wrap_each(fills);
}

// `grams` has one flattened Gram matrix a column; the result has the weights for each.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_blend_weights(const Rcpp::NumericMatrix& grams) {
  const auto size = static_cast<int>(std::sqrt(grams.nrow()));
  Rcpp::NumericMatrix weights(size, grams.ncol());
  for (R_xlen_t index = 0; index < grams.ncol(); ++index) {
    const std::vector<double> own = blend_weights(&grams[index * grams.nrow()], size);
    std::copy(own.begin(), own.end(), &weights[index * size]);
  }
  return weights;
}

// [[Rcpp::export(rng = false)]]
Rcpp::RawVector core_index_twins(const Rcpp::List& table) {
  return wrap_bytes(index_twins(as_table(table)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_ask_twins(SEXP index, const Rcpp::List& table, const Rcpp::List& run) {
  Context context = as_context(run);
  const TwinVotes votes = ask_twins(as_bytes(index), as_table(table), context);
  return Rcpp::List::create(Rcpp::Named("values") = wrap_fills(votes.values)["values"],
                            Rcpp::Named("evidence") = wrap_fills(votes.evidence)["values"]);
}
