#include <algorithm>
#include <vector>

#include "core/base/indices.h"
#include "core/neural/autoencoder.h"
#include "core/neural/autoencoder_network.h"
#include "core/nn/activation.h"
#include "core/nn/dense.h"
#include "core/nn/optimiser.h"
#include "core/synth/trainer.h"
#include "core/synth/training.h"
#include "r_convert.h"

using namespace infill;

namespace {

Parameters as_parameters(const double* values, std::size_t count) {
  Parameters parameters;
  add_parameters(parameters, count);
  std::copy_n(values, count, parameters.begin());
  return parameters;
}

Rcpp::NumericVector wrap_parameters(const Parameters& parameters, R_xlen_t count) {
  return {parameters.begin(), parameters.begin() + count};
}

Rcpp::NumericVector wrap_gradients(const Network& network) {
  return {network.gradients.begin(), network.gradients.end()};
}

void shift_parameters(const std::vector<double>& shift, Network& network) {
  for (std::size_t index = 0; index < std::min(shift.size(), network.parameters.size()); ++index) {
    network.parameters[index] += static_cast<float>(shift[index]);
  }
}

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
Rcpp::List core_train_gan(const Rcpp::List& table, const Rcpp::List& settings,
                          const Rcpp::List& run) {
  Context context = as_context(run);
  const TrainingOptions schedule{field<int>(settings, "steps"), field<double>(settings, "memory"),
                                 field<int>(settings, "check_interval"),
                                 field<int>(settings, "patience"),
                                 field<bool>(settings, "calibrates")};
  const Training training =
      train_gan(as_table(table), as_gan_options(settings), schedule, run_random(run), context);
  return Rcpp::List::create(Rcpp::Named("model") = wrap_bytes(training.synthesizer.to_bytes()),
                            Rcpp::Named("checks") = wrap_checks(training.checks),
                            Rcpp::Named("step") = training.kept.step,
                            Rcpp::Named("diverged") = training.diverged);
}

// `limits` has a column for each requirement: the table's column, from 1, and its two limits.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_synthesize(SEXP model, int count, const Rcpp::NumericMatrix& limits,
                           const Rcpp::List& run) {
  Context context = as_context(run);
  const Synthesizer synthesizer = Synthesizer::from_bytes(as_bytes(model));
  Rcpp::NumericMatrix cells(count, static_cast<int>(synthesizer.encoding.columns.size()));
  std::vector<Requirement> requirements(limits.ncol());
  for (int index = 0; index < limits.ncol(); ++index) {
    requirements[index] = {static_cast<int>(limits(0, index)) - 1, limits(1, index),
                           limits(2, index)};
  }
  const int met =
      draw_rows(synthesizer, requirements, count, run_random(run), context, cells.begin());
  return Rcpp::List::create(Rcpp::Named("cells") = cells, Rcpp::Named("met") = met);
}

// The distance from each of `rows`, which count from 0, to the nearest other among the table's
// first `count` rows.
// [[Rcpp::export(rng = false)]]
std::vector<float> core_nearest_distances(const Rcpp::List& table, const std::vector<int>& rows,
                                          int count, const Rcpp::List& run) {
  Context context = as_context(run);
  const Table data = as_table(table);
  const std::vector<int> columns = first_numbers(data.width());
  const Cloud references = make_cloud(data, first_numbers(count), columns);
  return find_neighbours(make_cloud(data, rows, columns), references, rows, 1, context).nearest;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_autoencoder(const Rcpp::List& table, const Rcpp::List& settings,
                                const Rcpp::List& run) {
  Context context = as_context(run);
  const AutoencoderOptions options{field<std::vector<int>>(settings, "widths"),
                                   field<int>(settings, "members"),
                                   field<int>(settings, "steps"),
                                   field<int>(settings, "batch_size"),
                                   field<float>(settings, "learning_rate"),
                                   field<float>(settings, "dropout"),
                                   field<double>(settings, "corruption")};
  const AutoencoderFit fit = fit_autoencoder(as_table(table), options, run_random(run), context);
  std::vector<double> checks;
  for (const auto& [member, step, error] : fit.checks) {
    checks.insert(checks.end(), {member + 1.0, 1.0 * step, error});
  }
  return Rcpp::List::create(Rcpp::Named("model") = wrap_bytes(fit.model),
                            Rcpp::Named("checks") = checks);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_autoencoder_fills(SEXP model, const Rcpp::List& table, const Rcpp::List& run) {
  Context context = as_context(run);
  return wrap_fills(autoencoder_fills(as_bytes(model), as_table(table),
                                      field<bool>(run, "probabilities"), context));
}

// For tests: one activated layer, forward and back. The padding of each batch holds NaN.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_dense_pass(const Rcpp::NumericMatrix& input, const Rcpp::NumericVector& values,
                           int activation, const Rcpp::NumericMatrix& output_gradient) {
  const Dense layer{input.ncol(), output_gradient.ncol(), 0};
  const Parameters parameters = as_parameters(values.begin(), values.size());
  Parameters gradients(parameters.size());
  const Matrix batch(layer.inputs, input.nrow());
  batch.fill(NAN);
  batch.copy_from(as_batch(input));
  const Matrix output(layer.outputs, batch.columns);
  const Matrix gradient = as_batch(output_gradient);
  layer.forward(parameters, batch, output);
  activate(static_cast<Activation>(activation), output);
  chain_activation(static_cast<Activation>(activation), output, gradient);
  layer.add_parameter_gradients(batch, gradient, gradients);
  layer.set_input_gradient(parameters, gradient, batch);
  return Rcpp::List::create(
      Rcpp::Named("output") = wrap_batch(output), Rcpp::Named("input_gradient") = wrap_batch(batch),
      Rcpp::Named("parameter_gradient") = wrap_parameters(gradients, values.size()));
}

// For tests: the parameters after a step for each column of `steps`, with the default options.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_optimise(const Rcpp::NumericVector& start,
                                  const Rcpp::NumericMatrix& steps, bool use_adam,
                                  const Rcpp::List& run) {
  Context context = as_context(run);
  Parameters parameters = as_parameters(start.begin(), start.size());
  Adam adam(parameters.size(), {});
  RmsProp rms_prop(parameters.size(), {});
  for (int step = 0; step < steps.ncol(); ++step) {
    Parameters gradients = as_parameters(&steps(0, step), start.size());
    use_adam ? adam.step(parameters, gradients, context) : rms_prop.step(parameters, gradients);
  }
  return wrap_parameters(parameters, start.size());
}

// For tests: the loss of one of a new GAN's networks and its gradient, once `shift` is added to
// that network's parameters.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_gan_pass(const Rcpp::List& table, const Rcpp::List& settings, bool of_critic,
                         const std::vector<double>& shift, const Rcpp::List& run) {
  Context context = as_context(run);
  Random random = run_random(run);
  const GanOptions options = as_gan_options(settings);
  const EncodedTable data(as_table(table), options.coding, random, context);
  GanTrainer trainer(data, options, random, context);
  Gan& gan = trainer.gan();
  Network& network = of_critic ? gan.critic_network() : gan.generator_network();
  shift_parameters(shift, network);
  double loss = gan.critic_pass(random);
  if (!of_critic) loss = gan.generator_pass(random);
  return Rcpp::List::create(Rcpp::Named("loss") = loss,
                            Rcpp::Named("gradient") = wrap_gradients(network));
}

// For tests: the same for an autoencoder, given the role of each cell. The caller works out the
// loss from the outputs.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_autoencoder_pass(const Rcpp::List& table, const Rcpp::IntegerMatrix& roles,
                                 const std::vector<double>& shift, const Rcpp::List& run) {
  Context context = as_context(run);
  Random random = run_random(run);
  const Table data = as_table(table);
  const AutoencoderShape shape = autoencoder_shape(data, {5, 4});
  AutoencoderNetwork net(shape, data.rows, random, context);
  net.network.allocate_gradients();
  shift_parameters(shift, net.network);
  net.clear(data.rows);
  for (int row = 0; row < data.rows; ++row) {
    for (int column = 0; column < data.width(); ++column) {
      net.set(row, column, data.at(row, column), static_cast<CellRole>(roles(row, column)));
    }
  }
  net.forward(0.3F, random);
  net.compare();
  net.backward();
  Rcpp::List outputs(data.width());
  for (int column = 0; column < data.width(); ++column)
    outputs[column] = wrap_batch(net.outputs_of(column));
  return Rcpp::List::create(Rcpp::Named("outputs") = outputs,
                            Rcpp::Named("gradient") = wrap_gradients(net.network));
}

// For tests and timings: a table's features for the first `count` rows, and the cells they decode
// to.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_recode(const Rcpp::List& table, int coding, int count, const Rcpp::List& run) {
  Context context = as_context(run);
  const EncodedTable data(as_table(table), static_cast<NumberCoding>(coding), run_random(run),
                          context);
  const Matrix features(data.encoding.features, count);
  data.gather(first_numbers(count), features);
  const Rcpp::NumericMatrix encoded = wrap_batch(features);
  for (const Block& block : data.encoding.blocks) {
    if (block.kind != Block::Kind::offset) continue;
    float* values = features.row(block.first);
    std::transform(values, values + count, values, [](float value) { return std::atanh(value); });
  }
  Rcpp::NumericMatrix cells(count, data.table.width());
  data.encoding.decode(features, cells.begin(), count);
  return Rcpp::List::create(Rcpp::Named("features") = encoded, Rcpp::Named("cells") = cells);
}
