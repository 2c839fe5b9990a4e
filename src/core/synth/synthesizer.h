#pragma once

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

}  // namespace infill
