#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/base/bytes.h"
#include "core/synth/gan.h"

namespace infill {

// A trained generator.
struct Synthesizer {
  Encoding encoding;
  GeneratorShape shape;
  Parameters parameters;
  // The deviation of the noise that is added to its outputs.
  float blur = 0;
  bool blurs_choices = false;

  Bytes to_bytes() const;
  static Synthesizer from_bytes(Span<std::uint8_t> bytes);
};

// The cells that a column of the new rows must lie between.
struct Requirement {
  int column;
  double lower;
  double upper;
};

// Writes `count` rows to `cells`, column after column, and returns how many meet the requirements.
// They are met by rejection. If that would take too long, the rest are the rows that came closest.
int draw_rows(const Synthesizer& synthesizer, const std::vector<Requirement>& requirements,
              int count, const Random& random, Context& context, double* cells);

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
