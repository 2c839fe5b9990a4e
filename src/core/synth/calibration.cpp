#include <algorithm>
#include <cmath>

#include "core/nn/operations.h"
#include "core/synth/synthesizer.h"

namespace infill {
namespace {

// Offsets that give each row of the logits its share of the wins. Each offset's stride grows until
// it overshoots and then shrinks, which works however sharp the logits are.
std::vector<float> balancing_offsets(MatrixView logits, const std::vector<double>& counts) {
  double total = 0;
  for (const double count : counts) total += count;
  const Matrix probabilities(logits.rows, logits.columns);
  std::vector<float> offsets(logits.rows);
  std::vector<float> strides(logits.rows, 0.1F);
  for (int iteration = 0; iteration < 30; ++iteration) {
    softmax(logits, 0.05F, probabilities, offsets.data());
    std::vector<float> wins(logits.rows);
    add_row_sums(probabilities, wins.data());
    for (int row = 0; row < logits.rows; ++row) {
      const double excess = wins[row] - counts[row] / total * logits.columns;
      if (std::abs(excess) < 0.5) continue;
      strides[row] *= excess * strides[row] < 0 ? 1.3F : -0.5F;
      offsets[row] += strides[row];
    }
  }
  return offsets;
}

void calibrate_column(ColumnCode& code, MatrixView outputs, const Generator& generator,
                      Parameters& parameters) {
  if (code.choices() > 1) {
    const MatrixView logits = outputs.row_range(code.choice_feature, code.choices());
    const std::vector<float> offsets = balancing_offsets(logits, code.counts);
    for (int row = 0; row < logits.rows; ++row) {
      parameters[generator.output_biases[code.choice_feature + row]] += offsets[row];
      for (int member = 0; member < logits.columns; ++member)
        logits.at(row, member) += offsets[row];
    }
  }
  std::vector<double> scores;
  for (int member = 0; !code.quantiles.empty() && member < outputs.columns; ++member) {
    const float score = outputs.at(code.value_feature, member);
    const bool in_mode = code.choice_in(outputs, member) == code.choices() - 1;
    if (in_mode && std::isfinite(score)) scores.push_back(score);
  }
  std::sort(scores.begin(), scores.end());
  if (scores.size() > 1) code.value_quantiles = spaced_quantiles(scores, 1024);
}

}  // namespace

void calibrate(Synthesizer& synthesizer, int count, const Random& random, Context& context) {
  const Matrix outputs(synthesizer.encoding.features, count);
  RowSampler sampler(synthesizer, context);
  sampler.run(count, {}, random, [&](int first, MatrixView batch) {
    outputs.column_range(first, batch.columns).copy_from(batch);
  });
  const Generator& generator = sampler.generator(0);
  std::vector<ColumnCode>& columns = synthesizer.encoding.columns;
  context.parallel_for(static_cast<int>(columns.size()), [&](int column, int /*worker*/) {
    calibrate_column(columns[column], outputs, generator, synthesizer.parameters);
  });
}

}  // namespace infill
