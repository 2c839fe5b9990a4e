// Runs every file of kernels on a problem whose answer is known, without R, so that the core can be
// tried under an emulator. See tools/cross-compile.sh.

#include <cmath>
#include <cstdio>
#include <limits>
#include <vector>

#include "core/chained/chained.h"
#include "core/draws/draws.h"
#include "core/forest/fit.h"
#include "core/matching/anchors.h"
#include "core/matching/matching.h"
#include "core/mixture/predict.h"
#include "core/mixture/train.h"
#include "core/neural/autoencoder.h"
#include "core/simd/multiply.h"
#include "core/synth/training.h"
#include "core/transport/transport.h"

namespace {

using namespace infill;

constexpr int rows = 300;
constexpr int gaps = 30;

// Columns x, y = x and the third of x's range, with the first cells of y hidden. Filling them with
// the mean gives an error of about 1.
struct Problem {
  explicit Problem(int hidden) {
    Random random(1);
    for (int row = 0; row < rows; ++row) {
      const double place = random.uniform();
      x.push_back((place - 0.5) * std::sqrt(12));
      y.push_back(row < hidden ? std::nan("") : x.back() + 0.05 * random.normal());
      third.push_back(std::floor(3 * place));
    }
    table = {rows, {{x.data()}, {y.data()}, {third.data(), 3}}};
  }

  double error(const Fills& fills) const {
    return distance(fills[1].values.data(), x.data(), gaps);
  }

  static double distance(const double* first, const double* second, int count) {
    double total = 0;
    for (int row = 0; row < count; ++row) total += std::pow(first[row] - second[row], 2);
    return std::sqrt(total / count);
  }

  std::vector<double> x, y, third;
  Table table;
};

Span<std::uint8_t> view_of(const Bytes& bytes) { return {bytes.data(), bytes.size()}; }

double product_error() {
  Random random(1);
  const Matrix left(13, 37), right(37, 21), result(13, 21);
  for (const MatrixView factor : {MatrixView(left), MatrixView(right)}) {
    for (int cell = 0; cell < factor.rows * factor.stride; ++cell) {
      factor.data[cell] = random.normal();
    }
  }
  multiply({left.data, left.stride, 1}, right, nullptr, result);
  double error = 0;
  for (int row = 0; row < result.rows; ++row) {
    for (int column = 0; column < result.columns; ++column) {
      double exact = 0;
      for (int k = 0; k < left.columns; ++k) exact += left.at(row, k) * right.at(k, column);
      error += std::abs(result.at(row, column) - exact);
    }
  }
  return error;
}

// The best plan between points on a line and the same points plus 1 moves each by 1.
double transport_error(const Problem& problem, bool simplex, Context& context) {
  std::vector<double> shifted(problem.x.rbegin(), problem.x.rend()), values(rows * rows);
  for (double& value : shifted) ++value;
  powered_distances({problem.x.data(), 1, rows}, {shifted.data(), 1, rows}, 2, values.data(),
                    context);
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
      train_mixtures(table, {{encoding, gaussian}}, {mixture}, Random(1), context);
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
      specify_draws(table, table, std::vector<Support>(3), {}, Random(1), context);
  return draw_imputations(specification, table, {}, {Random(2)}, context)[0].fills;
}

Fills by_autoencoder(const Table& table, Context& context) {
  const AutoencoderOptions options{{16}, 2, 500, 32, 0.01F, 0, 0.3, {}};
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

Fills by_anchors(const Table& table, const Table& complete, Context& context) {
  const Points known(complete);
  const Flow flow({known.features(), 0, 8}, Random(1));
  const Bytes stored = store_matching(flow, known, rows, Random(2));
  Points points(table);
  start_at_neighbours(StoredMatching(view_of(stored), known.features()).anchors, points, context);
  return points.fills(table, false);
}

// How far synthetic y is from synthetic x. Unrelated columns give about 1.4.
double synthesis_error(const Table& complete, Context& context) {
  GanOptions options;
  options.generator = {false, 8, {32}, true};
  options.critic_widths = {32, 32};
  options.batch_size = 64;
  options.temperature = 0.2F;
  options.adam = {2e-3F, 0.5F, 0.9F};
  options.penalty = 10;
  const Training trained =
      train_gan(complete, options, {800, 50, 400, 0, true}, Random(1), context);
  std::vector<double> cells(3 * rows);
  draw_rows(trained.synthesizer, {}, rows, Random(2), context, cells.data());
  return Problem::distance(cells.data(), cells.data() + rows, rows);
}

}  // namespace

int main() {
  Context context(2, [](double /*done*/) {});
  const Problem problem(gaps), complete(0);
  int failures = 0;
  const auto expect = [&](const char* name, double error, double limit) {
    std::printf("%-12s error %-10.3g limit %g\n", name, error, limit);
    failures += error < limit ? 0 : 1;
  };
  expect("product", product_error(), 1e-3);
  expect("assignment", transport_error(problem, false, context), 1e-6);
  expect("simplex", transport_error(problem, true, context), 1e-6);
  expect("mixture", problem.error(by_mixture(problem.table, context)), 0.15);
  expect("forest", problem.error(by_forests(problem.table, context)), 0.15);
  expect("chained", problem.error(by_regressions(problem.table, context)), 0.15);
  expect("sampler", problem.error(by_sampler(problem.table, context)), 0.15);
  expect("anchors", problem.error(by_anchors(problem.table, complete.table, context)), 0.15);
  expect("autoencoder", problem.error(by_autoencoder(problem.table, context)), 0.3);
  expect("matching", problem.error(by_matching(problem.table, context)), 0.3);
  expect("ctgan", synthesis_error(complete.table, context), 0.5);
  return failures;
}
