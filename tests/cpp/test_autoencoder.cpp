#include <cmath>

#include "core/neural/autoencoder_network.h"
#include "helpers.h"

namespace infill::test {
namespace {

// Half the squared error of a number, or the cross-entropy of a category.
double cell_loss(MatrixView outputs, const Column& column, int row) {
  const double cell = column.values[row];
  if (!column.categorical()) return std::pow(outputs.at(0, row) - cell, 2) / 2;
  double total = 0;
  for (int level = 0; level < column.levels; ++level)
    total += std::exp(1.0 * outputs.at(level, row));
  return std::log(total) - outputs.at(static_cast<int>(cell), row);
}

struct Pass {
  double loss = 0;
  Values gradient;
};

// A new network, once `shift` is added to its parameters, on cells whose roles are random.
Pass autoencoder_pass(const Table& table, const Values& shift = {}) {
  Context context = with_threads(1);
  Random random(1);
  const AutoencoderShape shape = autoencoder_shape(table, {5, 4});
  AutoencoderNetwork autoencoder(shape, table.rows, random, context);
  Network& network = autoencoder.network;
  network.allocate_gradients();
  add_to(network.parameters, shift);
  const auto role = [&](int row, int column) {
    return static_cast<CellRole>(Random(row).stream(column).below(3));
  };
  autoencoder.clear(table.rows);
  for (int row = 0; row < table.rows; ++row) {
    for (int column = 0; column < table.width(); ++column) {
      autoencoder.set(row, column, table.at(row, column), role(row, column));
    }
  }
  autoencoder.forward(0.3F, random);
  autoencoder.compare();
  autoencoder.backward();
  Pass pass{0, values_of(network.gradients, network.gradients.size())};
  for (int row = 0; row < table.rows; ++row) {
    for (int column = 0; column < table.width(); ++column) {
      if (role(row, column) != CellRole::target) continue;
      pass.loss += cell_loss(autoencoder.outputs_of(column), table.columns[column], row);
    }
  }
  return pass;
}

TEST("the autoencoder's gradient matches finite differences") {
  const Data data = known_joint(19);
  const Table table = data.table();
  const Values start = away_from_start(autoencoder_pass(table).gradient.size());
  const Loss loss = [&](const Values& shift) { return autoencoder_pass(table, shift).loss; };
  CHECK_BELOW(gradient_error(loss, start, autoencoder_pass(table, start).gradient), 0.03);
}

}  // namespace
}  // namespace infill::test
