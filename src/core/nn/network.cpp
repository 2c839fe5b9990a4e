#include "core/nn/network.h"

#include <algorithm>

namespace infill {
namespace {

// Calls body(first, count) on ranges that cover `rows` rows, each of which meets all of `other`.
template <typename Body>
void share_rows(Context& context, int rows, MatrixView other, const Body& body) {
  // Below this many multiplications, a task is not worth sending its data to another core.
  constexpr double least_work = 2e6;
  // Above this many, a task would keep Ctrl-C waiting.
  constexpr double most_work = 1e9;
  constexpr int whole_tiles = 12;
  const double work = static_cast<double>(rows) * other.rows * other.columns;
  if (work < 2 * least_work) return body(0, rows);
  const double wanted = std::max<double>(context.threads(), work / most_work);
  const auto tasks = static_cast<int>(std::min(wanted, work / least_work));
  const int size = ((rows - 1) / tasks / whole_tiles + 1) * whole_tiles;
  context.parallel_blocks(rows, size, [&](int first, int count, int) { body(first, count); });
}

void share_product(Context& context, WeightView weights, MatrixView right, const float* bias,
                   MatrixView result) {
  share_rows(context, result.rows, right, [&](int first, int count) {
    multiply(weights.from(first, 0), right, bias != nullptr ? bias + first : nullptr,
             result.row_range(first, count));
  });
}

void share_added_product(Context& context, WeightView weights, MatrixView right,
                         MatrixView result) {
  share_rows(context, result.rows, right, [&](int first, int count) {
    multiply_add(weights.from(first, 0), right, result.row_range(first, count));
  });
}

}  // namespace

void Network::forward(const Dense& layer, MatrixView input, MatrixView output) const {
  share_product(context_, layer.weights(parameters), input, &parameters[layer.bias_offset()],
                output);
}

void Network::add_forward(const Dense& layer, MatrixView input, MatrixView output) const {
  share_added_product(context_, layer.weights(parameters), input, output);
}

void Network::add_input_gradient(const Dense& layer, MatrixView output_gradient,
                                 MatrixView input_gradient) const {
  share_added_product(context_, layer.weights(parameters).transposed(), output_gradient,
                      input_gradient);
}

void Network::set_input_gradient(const Dense& layer, MatrixView output_gradient,
                                 MatrixView input_gradient) const {
  share_product(context_, layer.weights(parameters).transposed(), output_gradient, nullptr,
                input_gradient);
}

void Network::add_weight_gradients(const Dense& layer, MatrixView input,
                                   MatrixView output_gradient) {
  share_rows(context_, layer.outputs, input, [&](int first, int count) {
    float* result = &gradients[layer.offset + static_cast<std::size_t>(first) * layer.inputs];
    add_row_products(output_gradient.row_range(first, count), input, result, layer.inputs);
  });
}

void Network::add_bias_gradients(const Dense& layer, MatrixView output_gradient) {
  add_row_sums(output_gradient, &gradients[layer.bias_offset()]);
}

void Network::backward(const Dense& layer, MatrixView input, MatrixView output_gradient,
                       MatrixView input_gradient) {
  add_weight_gradients(layer, input, output_gradient);
  add_bias_gradients(layer, output_gradient);
  set_input_gradient(layer, output_gradient, input_gradient);
}

}  // namespace infill
