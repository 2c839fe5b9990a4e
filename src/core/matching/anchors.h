#pragma once

#include <cstdint>

#include "core/base/bytes.h"
#include "core/base/context.h"
#include "core/matching/points.h"
#include "core/nn/flow.h"

// What a finished matching keeps, and how it fills new rows, each on its own.
namespace infill {

// The flow, and up to `most` of the filled rows, in random order, as anchors.
Bytes store_matching(const Flow& flow, const Points& points, int most, Random random);

struct StoredMatching {
  StoredMatching(Span<std::uint8_t> bytes, int features);

  Flow flow;
  Matrix anchors;  // a column for each

 private:
  StoredMatching(Record record, int features);
};

// Maps every column in place.
void map_columns(const Flow& flow, MatrixView values, Context& context);

// Sets each gap to the mean of the few anchors that are nearest on the row's observed cells.
void start_at_neighbours(MatrixView anchors, Points& points, Context& context);

struct PullOptions {
  int steps = 0;
  int batch_size = 0;
  float cell_rate = 0;
};

// The matching of one row against fixed batches: each step pulls the row, through the frozen flow,
// towards the nearest of a batch of anchors. The row ends at the mean of its iterates.
void pull_to_anchors(const StoredMatching& stored, Points& points, const PullOptions& options,
                     Context& context);

}  // namespace infill
