#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/synth/synthesizer.h"

namespace infill {

// Runs a generator on each thread. A batch's rows depend only on the stream and on its number.
class RowSampler {
 public:
  using Visitor = std::function<void(int first_row, MatrixView outputs)>;

  RowSampler(const Synthesizer& synthesizer, Context& context)
      : synthesizer_(synthesizer), context_(context), generators_(context.threads()) {}

  Generator& generator(int worker);
  // Visits the outputs of `count` rows, a batch at a time and from any thread.
  void run(int count, const std::vector<int>& wanted, const Random& random, const Visitor& visit);

 private:
  void add_blur(MatrixView outputs, Random& random) const;

  const Synthesizer& synthesizer_;
  Context& context_;
  std::vector<std::unique_ptr<Generator>> generators_;
};

// Shifts the output biases until each choice is as common as in the data, and measures the spread
// of each score so that decoding gives the data's quantiles. Both go by `count` trial rows.
void calibrate(Synthesizer& synthesizer, int count, const Random& random, Context& context);

}  // namespace infill
