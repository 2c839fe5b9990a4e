// Each method and solver on a problem whose answer is known, which runs every file of kernels.

#include <cmath>
#include <limits>
#include <vector>

#include "core/base/indices.h"
#include "core/chained/chained.h"
#include "core/draws/draws.h"
#include "core/forest/fit.h"
#include "core/matching/anchors.h"
#include "core/matching/matching.h"
#include "core/mixture/predict.h"
#include "core/mixture/train.h"
#include "core/neural/autoencoder.h"
#include "core/synth/training.h"
#include "core/transport/transport.h"
#include "helpers.h"

namespace infill::test {
namespace {

constexpr int rows = 300;
constexpr int gaps = 30;

// Columns x, y = x and the third of x's range, with the first cells of y hidden. Filling them with
// the mean gives an error of about 1.
Data linked_columns(int hidden) {
  Random random(1);
  Values x, y, third;
  for (int row = 0; row < rows; ++row) {
    const double place = random.uniform();
    x.push_back((place - 0.5) * std::sqrt(12));
    y.push_back(row < hidden ? std::nan("") : x.back() + 0.05 * random.normal());
    third.push_back(std::floor(3 * place));
  }
  return {{x, y, third}, {0, 0, 3}};
}

double distance(const double* first, const double* second, int count) {
  double total = 0;
  for (int row = 0; row < count; ++row) total += std::pow(first[row] - second[row], 2);
  return std::sqrt(total / count);
}

double fill_error(Fills (*method)(const Table&, Context&)) {
  Context context = with_threads(2);
  const Data data = linked_columns(gaps);
  return distance(method(data.table(), context)[1].values.data(), data.columns[0].data(), gaps);
}

Span<std::uint8_t> view_of(const Bytes& bytes) { return {bytes.data(), bytes.size()}; }

// The best plan between points on a line and the same points plus 1 moves each by 1.
double transport_error(bool simplex) {
  Context context = with_threads(2);
  const Values x = linked_columns(0).columns[0];
  Values shifted(x.rbegin(), x.rend()), values(rows * rows);
  for (double& value : shifted) ++value;
  powered_distances({x.data(), 1, rows}, {shifted.data(), 1, rows}, 2, values.data(), context);
  const DoubleMatrix costs{values.data(), rows, rows};
  const TransportPlan plan =
      simplex ? simplex_plan(costs, {}, {}, context) : assignment_plan(costs, context);
  double total = 0;
  for (const Move& move : plan) total += move.mass * costs.row(move.row)[move.column];
  return std::abs(total - 1);
}

Fills by_mixture(const Table& table, Context& context) {
  const MixtureOptions gaussian{0, 1, rows, 6, 6, 1000, 1, 1, 0, 1, 4};
  const MixtureOptions mixture{0, 4, rows, 10, 10, 6, 1, 0.2, 1, 0.01, 4};
  const EncodingOptions encoding{std::numeric_limits<double>::infinity(), {0, 0, 0}};
  const std::vector<Bytes> mixtures =
      train_mixtures(table, {{encoding, gaussian}}, {mixture}, Random(1), context).stored;
  return predict_ensemble({{{view_of(mixtures[0]), table}, {1, 1, 1}}}, table, false, context);
}

Fills by_forests(const Table& table, Context& context) {
  const ForestFitOptions options{{6, 0, 1, 0, 0, 0.3F}, 6, 64, 256, 1, 1, 15, false};
  return fit_forests(table, options, Random(1), context).fills;
}

Fills by_regressions(const Table& table, Context& context) {
  std::vector<Equation> equations(3);
  for (int column = 0; column < 3; ++column) equations[column].column = column;
  equations[2].method = EquationMethod::multinomial;
  const ChainedFit fit = fit_chained(table, equations, {}, {Random(1)}, context);
  return replay_chained(view_of(fit.models[0]), table, 5, false, false, Random(1), context);
}

Fills by_sampler(const Table& table, Context& context) {
  const Specification specification =
      specify_draws(table, table, std::vector<Support>(3), Random(1), context);
  return draw_imputations(specification, table, {Random(2)}, context)[0].fills;
}

Fills by_autoencoder(const Table& table, Context& context) {
  const AutoencoderOptions options{{16}, 2, 500, 32, 0.01F, 0, 0.3};
  const Bytes model = fit_autoencoder(table, options, Random(1), context).model;
  return autoencoder_fills(view_of(model), table, false, context);
}

Fills by_matching(const Table& table, Context& context) {
  Points points(table);
  start_at_means(table, points, Random(1));
  Flow flow({points.features(), 1, 8}, Random(2));
  match(points, flow, {{}, 64, 600, 100, 1e-3F, 1e-3F, 0.02F}, Random(3), context);
  return points.fills(table, false);
}

Fills by_anchors(const Table& table, Context& context) {
  const Data complete = linked_columns(0);
  const Points known(complete.table());
  const Matrix anchors(known.features(), rows);
  known.gather(first_numbers(rows).data(), anchors);
  Points points(table);
  start_at_neighbours(anchors, points, context);
  return points.fills(table, false);
}

// How far synthetic y is from synthetic x. Unrelated columns give about 1.4.
double synthesis_error() {
  Context context = with_threads(2);
  const Data complete = linked_columns(0);
  GanOptions options;
  options.generator = {false, 8, {32}, true};
  options.critic_widths = {32, 32};
  options.batch_size = 64;
  options.temperature = 0.2F;
  options.adam = {2e-3F, 0.5F, 0.9F};
  options.penalty = 10;
  const Training trained =
      train_gan(complete.table(), options, {800, 50, 400, 0, true}, Random(1), context);
  Values cells(3 * rows);
  draw_rows(trained.synthesizer, {}, rows, Random(2), context, cells.data());
  return distance(cells.data(), cells.data() + rows, rows);
}

TEST("the assignment solver finds a shift") { CHECK_BELOW(transport_error(false), 1e-6); }
TEST("the network simplex finds a shift") { CHECK_BELOW(transport_error(true), 1e-6); }
TEST("mixtures fill a near copy") { CHECK_BELOW(fill_error(by_mixture), 0.15); }
TEST("forests fill a near copy") { CHECK_BELOW(fill_error(by_forests), 0.15); }
TEST("regressions fill a near copy") { CHECK_BELOW(fill_error(by_regressions), 0.15); }
TEST("the sampler fills a near copy") { CHECK_BELOW(fill_error(by_sampler), 0.15); }
TEST("anchors fill a near copy") { CHECK_BELOW(fill_error(by_anchors), 0.15); }
TEST("autoencoders fill a near copy") { CHECK_BELOW(fill_error(by_autoencoder), 0.3); }
TEST("matching fills a near copy") { CHECK_BELOW(fill_error(by_matching), 0.3); }
TEST("CTGAN keeps a near copy") { CHECK_BELOW(synthesis_error(), 0.5); }

}  // namespace
}  // namespace infill::test
