#include <vector>

#include "core/base/indices.h"
#include "core/neural/autoencoder.h"
#include "core/synth/gan.h"
#include "core/synth/training.h"
#include "r_convert.h"

using namespace infill;

namespace {

GanOptions as_gan_options(const Rcpp::List& settings) {
  GanOptions options;
  options.coding = static_cast<NumberCoding>(field<int>(settings, "coding"));
  options.generator = {field<bool>(settings, "recurrent"), field<int>(settings, "noise_size"),
                       field<std::vector<int>>(settings, "generator"),
                       field<bool>(settings, "draws_choices")};
  options.critic_widths = field<std::vector<int>>(settings, "critic");
  options.batch_size = field<int>(settings, "batch_size");
  options.shards = field<int>(settings, "shards");
  options.dropout = field<float>(settings, "dropout");
  options.temperature = field<float>(settings, "temperature");
  options.adam.learning_rate = field<float>(settings, "learning_rate");
  options.adam.mean_decay = field<float>(settings, "mean_decay");
  options.adam.square_decay = field<float>(settings, "square_decay");
  options.adam.weight_decay = field<float>(settings, "weight_decay");
  options.adam.clip = field<float>(settings, "clip");
  if (options.generator.recurrent) {
    options.minibatch_kernels = field<int>(settings, "minibatch_kernels");
    options.category_noise = field<float>(settings, "category_noise");
  } else {
    options.pack = field<int>(settings, "pack");
    options.penalty = field<float>(settings, "penalty");
    options.log_frequency = field<bool>(settings, "log_frequency");
  }
  return options;
}

// A column for each check: its step, discrepancy, closeness, neglect, strays and blur.
Rcpp::NumericMatrix wrap_checks(const std::vector<Check>& checks) {
  std::vector<double> values;
  for (const auto& [step, quality, blur] : checks) {
    values.insert(values.end(), {1.0 * step, quality.discrepancy, quality.closeness,
                                 quality.neglect, quality.strays, blur});
  }
  return {6, static_cast<int>(checks.size()), values.begin()};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_train_gan(const Table& table, const Rcpp::List& settings, Run& run) {
  const TrainingOptions schedule{field<int>(settings, "steps"), field<double>(settings, "memory"),
                                 field<int>(settings, "check_interval"),
                                 field<int>(settings, "patience"),
                                 field<bool>(settings, "calibrates")};
  const Training training = train_gan(table, as_gan_options(settings), schedule, run.random(), run);
  return Rcpp::List::create(Rcpp::Named("model") = wrap_bytes(training.synthesizer.to_bytes()),
                            Rcpp::Named("checks") = wrap_checks(training.checks),
                            Rcpp::Named("step") = training.kept.step,
                            Rcpp::Named("diverged") = training.diverged);
}

// `limits` has a column for each requirement: the table's column, from 1, and its two limits.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_synthesize(SEXP model, int count, const Rcpp::NumericMatrix& limits, Run& run) {
  const Synthesizer synthesizer = Synthesizer::from_bytes(as_bytes(model));
  Rcpp::NumericMatrix cells(count, static_cast<int>(synthesizer.encoding.columns.size()));
  std::vector<Requirement> requirements(limits.ncol());
  for (int index = 0; index < limits.ncol(); ++index) {
    requirements[index] = {static_cast<int>(limits(0, index)) - 1, limits(1, index),
                           limits(2, index)};
  }
  const int met = draw_rows(synthesizer, requirements, count, run.random(), run, cells.begin());
  return Rcpp::List::create(Rcpp::Named("cells") = cells, Rcpp::Named("met") = met);
}

// The distance from each of `rows`, which count from 0, to the nearest other among the table's
// first `count` rows.
// [[Rcpp::export(rng = false)]]
std::vector<float> core_nearest_distances(const Table& table, const std::vector<int>& rows,
                                          int count, Run& run) {
  const std::vector<int> columns = first_numbers(table.width());
  const Cloud references = make_cloud(table, first_numbers(count), columns);
  return find_neighbours(make_cloud(table, rows, columns), references, rows, 1, run).nearest;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_autoencoder(const Table& table, const Rcpp::List& settings, Run& run) {
  const AutoencoderOptions options{field<std::vector<int>>(settings, "widths"),
                                   field<int>(settings, "members"),
                                   field<int>(settings, "steps"),
                                   field<int>(settings, "batch_size"),
                                   field<float>(settings, "learning_rate"),
                                   field<float>(settings, "dropout"),
                                   field<double>(settings, "corruption")};
  const AutoencoderFit fit = fit_autoencoder(table, options, run.random(), run);
  std::vector<double> checks;
  for (const auto& [member, step, error] : fit.checks) {
    checks.insert(checks.end(), {member + 1.0, 1.0 * step, error});
  }
  return Rcpp::List::create(Rcpp::Named("model") = wrap_bytes(fit.model),
                            Rcpp::Named("checks") = checks);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_autoencoder_fills(SEXP model, const Table& table, Run& run) {
  return wrap_fills(autoencoder_fills(as_bytes(model), table, run.probabilities(), run));
}
