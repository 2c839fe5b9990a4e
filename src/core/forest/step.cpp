#include "core/forest/step.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/indices.h"
#include "core/regress/algebra.h"

namespace infill {
namespace {

std::vector<Random> streams_by_row(const Table& data, const BinnedTable& binned, bool by_position,
                                   const Random& random) {
  std::vector<Random> streams(data.rows, random);
  for (int row = 0; by_position && row < data.rows; ++row) streams[row] = random.stream(row);
  for (int column = 0; !by_position && column < data.width(); ++column) {
    const bool coded = binned.binnings()[column].levels > 0;
    for (int row = 0; row < data.rows; ++row) {
      const int cell = coded ? binned.codes(column)[row] : binned.bins(column)[row];
      streams[row] = streams[row].stream(is_missing(data.at(row, column)) ? 0 : cell + 1);
    }
  }
  return streams;
}

// One of the `count` donors whose predictions are nearest.
const Donor& match(const std::vector<Donor>& donors, double prediction, int count, Random& random) {
  const auto [low, high] = std::equal_range(
      donors.begin(), donors.end(), Donor{prediction, 0, 0},
      [](const Donor& first, const Donor& second) { return first.prediction < second.prediction; });
  auto first = low + random.below(static_cast<int>(high - low) + 1);
  auto last = first;
  for (int left = std::min(count, static_cast<int>(donors.size())); left > 0; --left) {
    const bool below =
        last == donors.end() || (first != donors.begin() &&
                                 prediction - first[-1].prediction < last->prediction - prediction);
    first -= below ? 1 : 0;
    last += below ? 0 : 1;
  }
  return first[random.below(static_cast<int>(last - first))];
}

// The trend plus the residual of a donor, picked by weight among those that keep it within bounds.
// If none does, the donor's own value.
double draw_from_leaf(Span<Donor> leaf, double line, const Column& column, Random random) {
  // A leaf of rows with equal predictors can be huge, and a random stretch of it serves as well.
  constexpr std::size_t most = 64;
  const std::size_t count = std::min(leaf.size, most);
  const std::size_t start = random.below(static_cast<int>(leaf.size));
  double draw = leaf[start].value;
  double eligible = 0;
  for (std::size_t index = start; index < start + count; ++index) {
    const Donor& donor = leaf[index < leaf.size ? index : index - leaf.size];
    const double value = donor.value + (line - donor.prediction);
    if (value < column.lower || value > column.upper) continue;
    eligible += donor.weight;
    if (random.uniform() * eligible < donor.weight) draw = value;
  }
  return draw;
}

// The residual of a donor near in rank, so that the noise follows the local spread.
double nearby_residual(const std::vector<Donor>& donors, double prediction, Random& random) {
  const int size = static_cast<int>(donors.size());
  int rank = 0;
  for (int count = size; count > 1; count -= count / 2) {
    rank += donors[rank + count / 2].prediction < prediction ? count / 2 : 0;
  }
  const int window = std::min(size, 16);
  const Donor& donor =
      donors[std::clamp(rank - window / 2, 0, size - window) + random.below(window)];
  return donor.value - donor.prediction;
}

}  // namespace

ForestChain::ForestChain(const Table& data, BinnedTable binned, const std::vector<double>& starts,
                         const ForestRules& rules, const Random& random)
    : rules_(rules),
      chain_rows_(rows_for_gaps(data)),
      chain_(data, chain_rows_, random),
      row_streams_(streams_by_row(data, binned, rules.draws != 0, random)),
      bins_(std::move(binned)),
      means_(data.width()) {
  for (int column = 0; column < data.width(); ++column) {
    chain_.start_from_value(column, starts[column]);
    means_[column].resize(chain_rows_[column].fill.size() *
                          std::max(data.columns[column].levels, 1));
  }
}

Random ForestChain::cell_random(int row, int column, int sweep) const {
  return row_streams_[row].stream(static_cast<std::uint64_t>(sweep) * chain_rows_.size() + column);
}

void ForestChain::apply(ForestStep& step, int column, int sweep, Context& context) {
  if (chain_rows_[column].fill.empty()) return;
  ColumnFills fills =
      step.trend ? draw_gaps(step, column, sweep) : predict_gaps(step, column, sweep, context);
  if (sweep >= rules_.unchained) chain_.fill(column, std::move(fills));
}

ColumnFills ForestChain::draw_gaps(const ForestStep& step, int column, int sweep) {
  const std::vector<int>& rows = chain_rows_[column].fill;
  const std::vector<double> line =
      multiply(chain_.table(), step.trend->layout, step.trend->coefficients);
  const ForestInputs inputs(step.forest, binned());
  const std::vector<int> leaves = step.forest.trees[0].leaves_of(inputs.data(), rows);
  ColumnFills fills;
  for (std::size_t cell = 0; cell < rows.size(); ++cell) {
    const int* first = &step.first_donor[leaves[cell]];
    const Span<Donor> leaf{&step.donors[first[0]], static_cast<std::size_t>(first[1] - first[0])};
    fills.values.push_back(draw_from_leaf(leaf, line[rows[cell]], chain_.data().columns[column],
                                          cell_random(rows[cell], column, sweep)));
  }
  return fills;
}

ColumnFills ForestChain::predict_gaps(ForestStep& step, int column, int sweep, Context& context) {
  const std::vector<int>& rows = chain_rows_[column].fill;
  if (rules_.donors > 0 && step.forest.classes == 0) thin_trees(step.forest, column, sweep);
  const std::size_t width = step.forest.outputs();
  const double part = rules_.part(sweep);
  ColumnFills fills{std::vector<double>(rows.size()), {}};
  visit_predictions(step.forest, binned(), rows, context, [&](int cell, const double* outputs) {
    float* means = &means_[column][cell * width];
    for (std::size_t output = 0; output < width; ++output) means[output] += part * outputs[output];
    fills.values[cell] = next_value(step, outputs, cell_random(rows[cell], column, sweep));
  });
  return fills;
}

// A donor is predicted by a random 1 / e of the trees. So must a gap be, or else gaps with equal
// predictors would all meet the same few donors.
void ForestChain::thin_trees(Forest& forest, int column, int sweep) const {
  const double left_out = std::exp(-1.0);
  for (Tree& tree : forest.trees) tree.in_bag.resize(row_streams_.size());
  for (const int row : chain_rows_[column].fill) {
    Random random = cell_random(row, column, sweep).stream(0);
    for (Tree& tree : forest.trees) tree.in_bag[row] = random.uniform() < left_out ? 0 : 1;
    forest.trees[random.below(static_cast<int>(forest.trees.size()))].in_bag[row] = 0;
  }
}

double ForestChain::next_value(const ForestStep& step, const double* outputs, Random random) const {
  if (step.forest.classes > 0) return random.category(outputs, step.forest.classes);
  if (rules_.donors > 0) return match(step.donors, outputs[0], rules_.donors, random).value;
  return outputs[0] + rules_.noise * nearby_residual(step.donors, outputs[0], random);
}

Fills ForestChain::finish(bool probabilities) {
  Fills fills = chain_.fills();
  for (std::size_t column = 0; column < fills.size(); ++column) {
    const int levels = chain_.data().columns[column].levels;
    std::vector<double>& values = fills[column].values;
    std::vector<float>& means = means_[column];
    if (levels == 0) {
      if (rules_.donors == 0) values.assign(means.begin(), means.end());
      continue;
    }
    for (std::size_t cell = 0; rules_.draws == 0 && cell < values.size(); ++cell) {
      values[cell] = place_of_largest(&means[cell * levels], levels);
    }
    if (probabilities) fills[column].probabilities = std::move(means);
  }
  return fills;
}

}  // namespace infill
