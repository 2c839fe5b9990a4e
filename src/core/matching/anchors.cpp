#include "core/matching/anchors.h"

#include <algorithm>
#include <limits>

#include "core/base/fields.h"
#include "core/base/indices.h"
#include "core/matching/cell_optimiser.h"
#include "core/transport/batch_loss.h"

#define INFILL_KERNELS "core/matching/anchor_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

constexpr int block_size = 64;

void describe_shape(Record record, FlowShape& shape) {
  record.value("features", shape.features);
  record.value("blocks", shape.blocks);
  record.value("hidden", shape.hidden);
}

Flow read_flow(Record record, int features) {
  FlowShape shape;
  describe_shape(record, shape);
  const Span<float> parameters = record.read<float>("parameters");
  require_intact(shape.features == features && shape.blocks >= 0 && shape.hidden > 0);
  // With no block there is no hidden layer, and no parameter vouches for its size.
  if (shape.blocks == 0) shape.hidden = 1;
  require_intact(2.0 * shape.blocks * shape.hidden * (2.0 * shape.hidden + features) <=
                 parameters.size);
  Flow flow(shape, Random(0));
  require_intact(flow.parameters.size() == parameters.size);
  flow.parameters.assign(parameters.begin(), parameters.end());
  require_intact(all_finite(flow.parameters));
  return flow;
}

}  // namespace

Bytes store_matching(const Flow& flow, const Points& points, int most, Random random) {
  std::vector<float> anchors;
  for (const int row : random.sample(first_numbers(points.count()), most)) {
    anchors.insert(anchors.end(), points.point(row), points.point(row + 1));
  }
  Archive archive;
  FlowShape shape = flow.shape;
  describe_shape(archive.root(), shape);
  archive.root().write("parameters", flow.parameters);
  archive.root().write("anchors", anchors);
  return archive.bytes();
}

StoredMatching::StoredMatching(Span<std::uint8_t> bytes, int features)
    : StoredMatching(Archive(bytes).root(), features) {}

StoredMatching::StoredMatching(Record record, int features) : flow(read_flow(record, features)) {
  const Span<float> values = record.read<float>("anchors");
  require_intact(features > 0 && values.size > 0 && values.size % features == 0);
  require_finite(values);
  anchors = Matrix(features, static_cast<int>(values.size / features));
  const float* value = values.data;
  for (int anchor = 0; anchor < anchors.columns; ++anchor) {
    for (int feature = 0; feature < features; ++feature) anchors.at(feature, anchor) = *value++;
  }
}

void map_columns(const Flow& flow, MatrixView values, Context& context) {
  context.parallel_blocks(values.columns, block_size, [&](int first, int count, int /*worker*/) {
    FlowPass(flow, count).forward(values.column_range(first, count));
  });
}

void start_at_neighbours(MatrixView anchors, Points& points, Context& context) {
  const int neighbours = std::min(5, anchors.columns);
  context.parallel_blocks(points.count(), block_size, [&](int first, int count, int /*worker*/) {
    std::vector<float> distances(padded(anchors.columns));
    std::vector<float> weights(anchors.rows);
    for (int row = first; row < first + count; ++row) {
      if (points.gaps(row).size == 0) continue;
      context.check();
      float* point = points.point(row);
      std::fill(weights.begin(), weights.end(), 1.0F);
      for (const Gap& gap : points.gaps(row))
        std::fill(&weights[gap.first], weights.data() + gap.end(), 0.0F);
      INFILL_DISPATCH(weighted_distances)(anchors, point, weights.data(), distances.data());
      // With nothing observed, every anchor is as near as any other.
      const bool blank = *std::max_element(weights.begin(), weights.end()) == 0;
      const int taken = blank ? anchors.columns : neighbours;
      for (int rank = 0; rank < taken; ++rank) {
        const int nearest =
            blank ? rank : INFILL_DISPATCH(lowest_index)(distances.data(), anchors.columns);
        distances[nearest] = std::numeric_limits<float>::max();
        for (int feature = 0; feature < anchors.rows; ++feature) {
          point[feature] +=
              (1 - weights[feature]) * anchors.at(feature, nearest) / static_cast<float>(taken);
        }
      }
    }
  });
}

void pull_to_anchors(const StoredMatching& stored, Points& points, const PullOptions& options,
                     Context& context) {
  Matrix latent_anchors = stored.anchors;
  map_columns(stored.flow, latent_anchors, context);
  const int batch_size = std::min(padded(options.batch_size), latent_anchors.columns);
  const int starts = (latent_anchors.columns - batch_size) / widest_lanes + 1;
  const std::vector<int> rows =
      those_of(first_numbers(points.count()), [&](int row) { return points.gaps(row).size > 0; });
  CellOptimiser cells(points);
  context.expect(static_cast<double>(rows.size()) * options.steps);
  context.parallel_blocks(rows.size(), block_size, [&](int first, int count, int /*worker*/) {
    FlowPass pass(stored.flow, count);
    Matrix latent(points.features(), count);
    Matrix costs(count, batch_size);
    Random random(0);  // every row meets the same batches
    for (int step = 0; step < options.steps; ++step) {
      const MatrixView batch =
          latent_anchors.column_range(random.below(starts) * widest_lanes, batch_size);
      latent.fill(0);
      points.gather(&rows[first], latent);
      pass.forward(latent);
      find_costs(latent, batch, Cost::squared, costs);
      for (int column = 0; column < count; ++column) {
        const int nearest = INFILL_DISPATCH(lowest_index)(costs.row(column), batch_size);
        const float slope = cost_slope(Cost::euclidean, std::sqrt(costs.at(column, nearest)));
        for (int feature = 0; feature < latent.rows; ++feature) {
          latent.at(feature, column) =
              (latent.at(feature, column) - batch.at(feature, nearest)) * slope;
        }
      }
      pass.backward(latent, nullptr);
      for (int column = 0; column < count; ++column)
        cells.step(rows[first + column], step, options.cell_rate, latent, column, true);
      context.advance(count);
    }
  });
  cells.finish();
}

}  // namespace infill
