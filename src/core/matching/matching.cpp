#include "core/matching/matching.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/indices.h"
#include "core/matching/cell_optimiser.h"
#include "core/matching/latent_batch.h"

namespace infill {
namespace {

// Two independent samples of rows, each without replacement. `rows` lists those only in the first,
// those in both, and those only in the second, so that no row goes through the flow twice.
class BatchPair {
 public:
  BatchPair(std::vector<int> rows, int size) : order_(std::move(rows)), size_(size) {}

  void draw(int total, bool keep_shared, Random& random) {
    // The second batch shares a hypergeometric number of rows with the first, as if both came
    // from all `total` rows of the table.
    int shared = 0;
    for (int drawn = 0; drawn < size_; ++drawn) {
      shared += static_cast<int>(random.below(total - drawn) < size_ - shared);
    }
    second = size_ - shared;
    count = keep_shared ? size_ : second;
    random.sample_to_front(order_, columns());
  }

  const int* rows() const { return order_.data(); }
  int columns() const { return second + count; }

  int count = 0;   // rows in each batch
  int second = 0;  // where the second batch starts

 private:
  std::vector<int> order_;
  int size_;
};

// The gradients are those of the batch's total cost, not its mean, so epsilon grows to match.
float epsilon_for(int batch_size) { return RmsProp::usual_epsilon * batch_size; }

class Matcher {
 public:
  Matcher(Points& points, std::vector<int> rows, Flow& flow, CellOptimiser& cells,
          const MatchingOptions& options, Random random)
      : points_(points),
        flow_(flow),
        options_(options),
        random_(random),
        pair_(std::move(rows), options.batch_size),
        batch_(flow, 2 * options.batch_size),
        loss_(options.loss, points.features(), options.batch_size),
        cells_(cells),
        weights_(flow.parameters.size(), epsilon_for(options.batch_size)) {}

  // Gives the mean cost of a pair.
  double step(int iteration, Context& context) {
    // Under a metric, an optimal plan leaves a shared row where it is, at no cost or gradient.
    pair_.draw(points_.count(), options_.loss.cost != Cost::euclidean, random_);
    const int* rows = pair_.rows();
    const auto gather = [&](MatrixView slice, int first) { points_.gather(rows + first, slice); };
    batch_.forward(pair_.columns(), gather, context);
    const double total =
        loss_.add_gradient(batch_.values, pair_.count, pair_.second, batch_.gradient, context);
    if (std::isnan(total)) return total;
    const float share = options_.even_steps ? even_step_share(iteration) : 1;
    const float cell_rate = share * options_.cell_rate;
    const bool averaged = iteration >= options_.iterations - options_.averaged;
    const auto move_cells = [&](MatrixView gradient, int first) {
      for (int column = 0; column < gradient.columns && options_.cell_rate > 0; ++column) {
        cells_.step(rows[first + column], iteration, cell_rate, gradient, column, averaged);
      }
    };
    weights_.step(share * flow_rate(iteration), flow_.parameters,
                  batch_.backward(move_cells, context));
    return total / options_.batch_size;
  }

 private:
  float flow_rate(int iteration) const {
    const float late = std::max(2.0F * iteration / options_.iterations - 1, 0.0F);
    return options_.flow_rate + late * (options_.last_flow_rate - options_.flow_rate);
  }

  Points& points_;
  Flow& flow_;
  const MatchingOptions& options_;
  Random random_;
  BatchPair pair_;
  LatentBatch batch_;
  BatchLoss loss_;
  CellOptimiser& cells_;
  RmsProp weights_;
};

// With no flow to share, the rows of a long table are dealt into parts that are matched at once.
int count_parts(int rows, const Flow& flow, int batch_size) {
  if (!flow.parameters.empty()) return 1;
  int parts = 1;
  while (parts < 8 && rows >= 16 * parts * batch_size) parts *= 2;
  return parts;
}

std::vector<std::vector<int>> deal_rows(int count, int parts, Random& random) {
  std::vector<int> rows = first_numbers(count);
  if (parts > 1) random.sample_to_front(rows, count);
  std::vector<std::vector<int>> dealt(parts);
  for (int index = 0; index < count; ++index) dealt[index % parts].push_back(rows[index]);
  return dealt;
}

// Standardised rows that are paired at random have a mean squared distance of twice the number of
// features. Training that ends far above that has made things worse than no matching at all.
bool ended_badly(const std::vector<double>& losses, int features, Cost cost) {
  if (losses.empty()) return false;
  const double last = median_of({losses.end() - (losses.size() + 9) / 10, losses.end()});
  const double limit = 100.0 * 2 * features;
  return last > (cost == Cost::squared ? limit : std::sqrt(limit));
}

}  // namespace

void start_at_means(const Table& table, Points& points, Random random) {
  std::vector<double> sums(points.features());
  std::vector<int> observed(table.width(), points.count());
  for (int row = 0; row < points.count(); ++row) {
    std::transform(sums.begin(), sums.end(), points.point(row), sums.begin(), std::plus<>());
    for (const Gap& gap : points.gaps(row)) --observed[gap.column];
  }
  for (int row = 0; row < points.count(); ++row) {
    for (const Gap& gap : points.gaps(row)) {
      for (int feature = gap.first; feature < gap.end(); ++feature) {
        const double mean = sums[feature] / std::max(observed[gap.column], 1);
        const double noise = 0.1 * random.normal() / std::max(gap.levels, 1);
        points.point(row)[feature] = static_cast<float>(mean + noise);
      }
      project(gap, points.point(row));
    }
  }
}

MatchingResult match(Points& points, Flow& flow, const MatchingOptions& options, Random random,
                     Context& context) {
  CellOptimiser cells(points, epsilon_for(options.batch_size));
  const int parts = count_parts(points.count(), flow, options.batch_size);
  // Dealing again now and then lets any two rows meet.
  const int round = parts > 1 ? 32 * parts : options.iterations;
  MatchingResult result{std::vector<double>(options.iterations)};
  context.expect(options.iterations);
  for (int first = 0; first < options.iterations; first += round) {
    const int last = std::min(first + round, options.iterations);
    const std::vector<std::vector<int>> dealt = deal_rows(points.count(), parts, random);
    context.parallel_for(parts, [&](int part, int /*worker*/) {
      const Random own = parts > 1 ? random.stream(part) : random;
      Matcher matcher(points, dealt[part], flow, cells, options, own);
      for (int iteration = first + part; iteration < last; iteration += parts) {
        result.losses[iteration] = matcher.step(iteration, context);
        if (std::isnan(result.losses[iteration])) return;
        context.advance();
      }
    });
    const auto is_nan = [](double loss) { return std::isnan(loss); };
    if (std::any_of(&result.losses[first], result.losses.data() + last, is_nan)) return {{}, true};
  }
  cells.finish();
  // No standardised cell of a table that fits in memory is this large.
  const auto sane = [](float value) { return std::abs(value) <= 1e4F; };
  result.diverged = ended_badly(result.losses, points.features(), options.loss.cost) ||
                    !all_finite(flow.parameters) ||
                    !std::all_of(points.values.begin(), points.values.end(), sane);
  return result;
}

}  // namespace infill
