// Dense layers, activations and optimisers, against their equations in double precision.

#include <algorithm>
#include <cmath>

#include "core/nn/operations.h"
#include "core/nn/optimiser.h"
#include "helpers.h"

namespace infill::test {
namespace {

constexpr int activations = 4;

double activated(Activation activation, double x) {
  switch (activation) {
    case Activation::relu:
      return std::max(x, 0.0);
    case Activation::leaky_relu:
      return std::max(x, 0.2 * x);
    case Activation::selu:
      return 1.05070099 * (x > 0 ? x : 1.67326324 * std::expm1(x));
    case Activation::tanh:
      break;
  }
  return std::tanh(x);
}

// One activated layer, with a batch and the gradient of its output.
struct Layer {
  Layer(int batch_size, int inputs, int outputs, int activation_index, Random& random)
      : dense{inputs, outputs, 0},
        batch(batch_size),
        activation(static_cast<Activation>(activation_index)),
        input(normal_values(inputs * batch, random)),
        parameters(normal_values((inputs + 1) * outputs, random, 1 / std::sqrt(inputs))),
        output_gradient(normal_values(outputs * batch, random)) {
    name_case(std::to_string(batch) + " x " + std::to_string(inputs) + " to " +
              std::to_string(outputs) + ", activation " + std::to_string(activation_index));
  }

  Values output(const Values& batch_input, const Values& weights) const {
    return generate(dense.outputs * batch, [&](int cell) {
      const int unit = cell / batch;
      double sum = weights[dense.bias_offset() + unit];
      for (int from = 0; from < dense.inputs; ++from) {
        sum += weights[unit * dense.inputs + from] * batch_input[from * batch + cell % batch];
      }
      return activated(activation, sum);
    });
  }

  Dense dense;
  int batch;
  Activation activation;
  Values input, parameters, output_gradient;
};

struct Pass {
  Values output, input_gradient, parameter_gradient;
};

// The padding of the batch holds NaN, which must reach no result.
Pass core_pass(const Layer& layer) {
  const Dense& dense = layer.dense;
  const Parameters parameters = as_parameters(layer.parameters);
  Parameters gradients(parameters.size());
  const Matrix batch(dense.inputs, layer.batch), output(dense.outputs, layer.batch);
  batch.fill(NAN);
  batch.copy_from(as_matrix(layer.input, dense.inputs));
  const Matrix gradient = as_matrix(layer.output_gradient, dense.outputs);
  dense.forward(parameters, batch, output);
  activate(layer.activation, output);
  chain_activation(layer.activation, output, gradient);
  dense.add_parameter_gradients(batch, gradient, gradients);
  dense.set_input_gradient(parameters, gradient, batch);
  return {values_of(output), values_of(batch), values_of(gradients, layer.parameters.size())};
}

// The chain rule, given each activation's slope by a difference.
Pass exact_pass(const Layer& layer) {
  const Dense& dense = layer.dense;
  Values biases(layer.parameters.size());
  std::fill_n(&biases[dense.bias_offset()], dense.outputs, 1);
  constexpr double step = 1e-8;
  const Values raised = layer.output(layer.input, plus(layer.parameters, biases, step));
  Pass pass{layer.output(layer.input, layer.parameters), Values(layer.input.size()),
            Values(layer.parameters.size())};
  for (int cell = 0; cell < dense.outputs * layer.batch; ++cell) {
    const double slope = layer.output_gradient[cell] * (raised[cell] - pass.output[cell]) / step;
    const int unit = cell / layer.batch;
    pass.parameter_gradient[dense.bias_offset() + unit] += slope;
    for (int from = 0; from < dense.inputs; ++from) {
      const int weight = unit * dense.inputs + from;
      const int source = from * layer.batch + cell % layer.batch;
      pass.input_gradient[source] += slope * layer.parameters[weight];
      pass.parameter_gradient[weight] += slope * layer.input[source];
    }
  }
  return pass;
}

Values differences(const Loss& loss, const Values& point) {
  return generate(static_cast<int>(point.size()), [&](int index) {
    return central_difference(loss, point, unit_vector(point.size(), index), 1e-7);
  });
}

TEST("a layer's gradients match finite differences, for every activation") {
  Random random(1);
  for (int activation = 0; activation < activations; ++activation) {
    const Layer layer(19, 5, 7, activation, random);
    const Loss by_input = [&](const Values& input) {
      return dot(layer.output(input, layer.parameters), layer.output_gradient);
    };
    const Loss by_parameters = [&](const Values& parameters) {
      return dot(layer.output(layer.input, parameters), layer.output_gradient);
    };
    const Pass pass = core_pass(layer);
    CHECK_BELOW(relative_error(pass.output, layer.output(layer.input, layer.parameters)), 1e-5);
    CHECK_BELOW(relative_error(pass.input_gradient, differences(by_input, layer.input)), 1e-4);
    CHECK_BELOW(
        relative_error(pass.parameter_gradient, differences(by_parameters, layer.parameters)),
        1e-4);
  }
}

TEST("the products of a layer are right for every shape") {
  Random random(2);
  int index = 0;
  for (const int outputs : {3, 8, 245}) {
    for (const int inputs : {1, 6, 261}) {
      for (const int batch : {1, 32, 45, 80, 101}) {
        const Layer layer(batch, inputs, outputs, index++ % activations, random);
        const Pass found = core_pass(layer), exact = exact_pass(layer);
        CHECK_BELOW(relative_error(found.output, exact.output), 5e-5);
        CHECK_BELOW(relative_error(found.input_gradient, exact.input_gradient), 5e-5);
        CHECK_BELOW(relative_error(found.parameter_gradient, exact.parameter_gradient), 5e-5);
      }
    }
  }
}

// Enough that threads share Adam's step, and no multiple of the lanes.
constexpr int many_parameters = 70001;

TEST("Adam follows its equations") {
  Random random(3);
  Context context = with_threads(2);
  Values exact = normal_values(many_parameters, random, 0.01);
  Values means(many_parameters), squares(many_parameters);
  Parameters parameters = as_parameters(exact);
  Adam adam(parameters.size(), {});
  for (int step = 1; step <= 4; ++step) {
    const Values slopes = normal_values(many_parameters, random);
    Parameters gradients = as_parameters(slopes);
    adam.step(parameters, gradients, context);
    for (int index = 0; index < many_parameters; ++index) {
      means[index] = 0.9 * means[index] + 0.1 * slopes[index];
      squares[index] = 0.999 * squares[index] + 0.001 * std::pow(slopes[index], 2);
      const double root = std::sqrt(squares[index] / (1 - std::pow(0.999, step)));
      exact[index] -= 1e-3 * means[index] / (1 - std::pow(0.9, step)) / (root + 1e-8);
    }
  }
  CHECK_BELOW(relative_error(values_of(parameters, many_parameters), exact), 1e-5);
}

TEST("RMSprop follows its equations") {
  Random random(4);
  Values exact = normal_values(many_parameters, random, 0.01);
  Values squares(many_parameters);
  Parameters parameters = as_parameters(exact);
  RmsProp rms_prop(parameters.size(), RmsProp::usual_epsilon);
  for (int step = 1; step <= 4; ++step) {
    const Values slopes = normal_values(many_parameters, random);
    Parameters gradients = as_parameters(slopes);
    rms_prop.step(0.01F, parameters, gradients);
    for (int index = 0; index < many_parameters; ++index) {
      squares[index] = 0.99 * squares[index] + 0.01 * std::pow(slopes[index], 2);
      exact[index] -= 0.01 * slopes[index] / (std::sqrt(squares[index]) + 1e-8);
    }
  }
  CHECK_BELOW(relative_error(values_of(parameters, many_parameters), exact), 1e-5);
}

}  // namespace
}  // namespace infill::test
