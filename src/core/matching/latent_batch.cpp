#include "core/matching/latent_batch.h"

#include <algorithm>

#include "core/nn/operations.h"

namespace infill {
namespace {

int slice_count(const Flow& flow, int columns) {
  // Below this many multiplications, handing a slice to a thread costs more than it saves.
  constexpr std::size_t least_work = 1500000;
  const bool small = columns <= 256 && flow.parameters.size() * columns < least_work;
  if (small || flow.parameters.empty() || columns <= widest_lanes) return 1;
  return 2 * ((columns + 383) / 384);
}

MatrixView as_row(Parameters& values) {
  return {values.data(), 1, static_cast<int>(values.size())};
}

}  // namespace

LatentBatch::LatentBatch(const Flow& flow, int most_columns)
    : values(flow.shape.features, most_columns), gradient(values) {
  const int slices = slice_count(flow, most_columns);
  passes_.reserve(slices);
  for (int slice = 0; slice < slices; ++slice) {
    passes_.emplace_back(flow, padded((most_columns + slices - 1) / slices));
    parameter_gradients_.emplace_back(flow.parameters.size());
  }
}

void LatentBatch::for_each_slice(const std::function<void(int, int, int)>& work,
                                 Context& context) const {
  const int slices = static_cast<int>(passes_.size());
  const int vectors = padded(values.columns) / widest_lanes;
  context.parallel_for(slices, [&](int slice, int /*worker*/) {
    const int first = vectors * slice / slices * widest_lanes;
    const int end = std::min(vectors * (slice + 1) / slices * widest_lanes, values.columns);
    if (end > first) work(slice, first, end - first);
  });
}

void LatentBatch::forward(int columns, const Visit& fill, Context& context) {
  values.columns = gradient.columns = columns;
  const auto work = [&](int slice, int first, int count) {
    const MatrixView part = values.column_range(first, count);
    part.fill(0);
    fill(part, first);
    passes_[slice].forward(part);
    gradient.column_range(first, count).fill(0);
  };
  for_each_slice(work, context);
}

Parameters& LatentBatch::backward(const Visit& use, Context& context) {
  const auto work = [&](int slice, int first, int count) {
    const MatrixView part = gradient.column_range(first, count);
    passes_[slice].backward(part, &parameter_gradients_[slice]);
    use(part, first);
  };
  for_each_slice(work, context);
  for (std::size_t slice = 1; slice < passes_.size(); ++slice) {
    add_scaled(1, as_row(parameter_gradients_[slice]), as_row(parameter_gradients_[0]));
    as_row(parameter_gradients_[slice]).fill(0);
  }
  return parameter_gradients_[0];
}

}  // namespace infill
