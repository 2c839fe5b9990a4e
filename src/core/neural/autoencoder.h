#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/base/context.h"
#include "core/base/random.h"
#include "core/base/table.h"

// The denoising autoencoder of Lall and Robinson (2022). Unlike theirs, it is told which cells are
// missing, loses whole cells to corruption, and is scored only on the cells that it lost.
namespace infill {

struct AutoencoderOptions {
  std::vector<int> widths;
  int members = 1;
  int steps = 0;  // at most; each member stops when its error on held-out cells does not fall
  int batch_size = 0;
  float learning_rate = 0;
  float dropout = 0;
  double corruption = 0;  // the mean share of a training row's cells that is hidden
};

struct AutoencoderCheck {
  int member;
  int step;
  double error;
};

struct AutoencoderFit {
  Bytes model;
  std::vector<AutoencoderCheck> checks;
};

AutoencoderFit fit_autoencoder(const Table& table, const AutoencoderOptions& options,
                               const Random& random, Context& context);

// The members' mean output for each missing cell.
Fills autoencoder_fills(Span<std::uint8_t> model, const Table& table, bool with_probabilities,
                        Context& context);

}  // namespace infill
