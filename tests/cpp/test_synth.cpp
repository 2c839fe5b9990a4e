// The gradients of both GANs, and the encoding of their tables.

#include <algorithm>
#include <cmath>

#include "core/base/indices.h"
#include "core/synth/gan.h"
#include "helpers.h"

namespace infill::test {
namespace {

// Tiny networks, with the other settings of the presets in R/gan-settings.R.
GanOptions tiny_gan(bool recurrent) {
  GanOptions options;
  options.generator = {recurrent, 3, {5, 4}, true};
  options.critic_widths = {6, 4};
  options.batch_size = 18;
  options.temperature = 0.2F;
  return options;
}

GanOptions fast_ctgan() {
  GanOptions options = tiny_gan(false);
  options.pack = 3;
  options.penalty = 10;
  options.log_frequency = true;
  return options;
}

GanOptions paper_ctgan() {
  GanOptions options = fast_ctgan();
  options.coding = NumberCoding::variational_modes;
  options.dropout = 0.5F;
  return options;
}

GanOptions fast_tgan() {
  GanOptions options = tiny_gan(true);
  options.minibatch_kernels = 2;
  options.dropout = 0.1F;
  return options;
}

GanOptions paper_tgan() {
  GanOptions options = fast_tgan();
  options.coding = NumberCoding::plain_modes;
  options.generator.draws_choices = false;
  options.dropout = 0.5F;
  options.temperature = 1;
  options.category_noise = 0.2F;
  return options;
}

enum class Player { critic, generator };

struct Pass {
  double loss;
  Values gradient;
};

// One network of a new GAN, once `shift` is added to its parameters.
Pass gan_pass(const EncodedTable& data, const GanOptions& options, Player player,
              const Values& shift = {}) {
  Context context = with_threads(1);
  Random random(1);
  GanTrainer trainer(data, options, random, context);
  Gan& gan = trainer.gan();
  Network& network = player == Player::critic ? gan.critic_network() : gan.generator_network();
  add_to(network.parameters, shift);
  double loss = gan.critic_pass(random);
  if (player == Player::generator) loss = gan.generator_pass(random);
  return {loss, values_of(network.gradients, network.gradients.size())};
}

EncodedTable encode(const Data& data, NumberCoding coding) {
  Context context = with_threads(2);
  return {data.table(), coding, Random(1), context};
}

void check_gradients(const GanOptions& options) {
  const Data data = known_joint(60);
  const EncodedTable encoded = encode(data, options.coding);
  for (const Player player : {Player::critic, Player::generator}) {
    name_case(player == Player::critic ? "critic" : "generator");
    const Pass first = gan_pass(encoded, options, player);
    CHECK_BELOW(error_from_baseline({first.loss}), 1e-3);
    CHECK_BELOW(error_from_baseline(first.gradient), 1e-3);

    const Values start = away_from_start(first.gradient.size());
    const Values gradient = gan_pass(encoded, options, player, start).gradient;
    const Loss loss = [&](const Values& at) { return gan_pass(encoded, options, player, at).loss; };
    CHECK_BELOW(std::count(gradient.begin(), gradient.end(), 0), 0.6 * gradient.size());
    CHECK_BELOW(gradient_error(loss, start, gradient), 0.05);
  }
}

TEST("the fast CTGAN's gradients match finite differences") { check_gradients(fast_ctgan()); }
TEST("the paper's CTGAN's gradients match finite differences") { check_gradients(paper_ctgan()); }
TEST("the fast TGAN's gradients match finite differences") { check_gradients(fast_tgan()); }
TEST("the paper's TGAN's gradients match finite differences") { check_gradients(paper_tgan()); }

TEST("the gradient penalty is a real part of the critic's gradient") {
  const Data data = known_joint(60);
  GanOptions options = paper_ctgan();
  const EncodedTable encoded = encode(data, options.coding);
  const Values penalised = gan_pass(encoded, options, Player::critic).gradient;
  options.penalty = 0;
  const Values plain = gan_pass(encoded, options, Player::critic).gradient;
  const Values penalty = plus(penalised, plain, -1);
  CHECK_BELOW(dot(plain, plain), dot(penalty, penalty));
}

Matrix features_of(const EncodedTable& data) {
  Matrix features(data.encoding.features, data.table.rows);
  data.gather(first_numbers(data.table.rows), features);
  return features;
}

// Column after column.
Values decoded_cells(const EncodedTable& data) {
  const int rows = data.table.rows;
  const Matrix outputs = features_of(data);
  // Decoding takes a generator's raw outputs, to which it applies tanh.
  for (const Block& block : data.encoding.blocks) {
    if (block.kind != Block::Kind::offset) continue;
    float* values = outputs.row(block.first);
    std::transform(values, values + rows, values, [](float value) { return std::atanh(value); });
  }
  Values cells(rows * data.table.width());
  data.encoding.decode(outputs, cells.data(), rows);
  return cells;
}

TEST("encoding and then decoding gives the table back") {
  constexpr int rows = 500;
  constexpr int amount = 4;
  Data data = known_joint(rows);
  data.add(Values(rows, 7));
  data.add(generate(rows, [](int row) { return row % 4; }));
  const auto is_point = [&](int row, int column) {
    if (column == amount) return data.columns[0][row] == 0;
    return column > amount || data.levels[column] > 0;
  };
  for (const NumberCoding coding :
       {NumberCoding::scores, NumberCoding::variational_modes, NumberCoding::plain_modes}) {
    name_case("coding " + std::to_string(static_cast<int>(coding)));
    const Values cells = decoded_cells(encode(data, coding));
    int moved_cells = 0, moved_points = 0;
    for (int cell = 0; cell < static_cast<int>(cells.size()); ++cell) {
      const double error = std::abs(cells[cell] - data.columns[cell / rows][cell % rows]);
      moved_cells += error < 1e-4 ? 0 : 1;
      moved_points += is_point(cell % rows, cell / rows) && error != 0 ? 1 : 0;
    }
    // A mixture clips the rare number that is four deviations from its mode.
    CHECK_BELOW(moved_cells, 0.005 * cells.size());
    CHECK(moved_points == 0);
  }
}

TEST("mode-specific normalisation finds the modes and standardises within them") {
  constexpr int rows = 3000;
  Random random(1);
  const Values centres{-1.1, -0.15, 1.3}, spreads{0.05, 0.1, 0.05};
  Data data;
  data.add(generate(
      rows, [&](int row) { return centres[row % 3] + spreads[row % 3] * random.normal(); }));
  const Matrix features = features_of(encode(data, NumberCoding::variational_modes));
  CHECK_BELOW(features.rows, 8);
  // After the offset comes a one-hot choice of mode, which rows of two true modes never share.
  Values choices(rows);
  for (int feature = 1; feature < features.rows; ++feature) {
    const Values chosen = values_of(features.row_range(feature, 1));
    choices = plus(choices, chosen);
    Values by_mode(3);
    for (int row = 0; row < rows; ++row) by_mode[row % 3] += chosen[row];
    CHECK(std::count(by_mode.begin(), by_mode.end(), 0) >= 2);
  }
  CHECK(choices == Values(rows, 1));
  // An offset is in units of four deviations, and the prior widens each mode a little.
  const double spread = deviation(values_of(features.row_range(0, 1)));
  CHECK(spread > 0.15 && spread < 0.25);
}

}  // namespace
}  // namespace infill::test
