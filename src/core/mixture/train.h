#pragma once

#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/context.h"
#include "core/base/random.h"
#include "core/base/table.h"
#include "core/mixture/encoding.h"
#include "core/mixture/mixture.h"

namespace infill {

struct MixtureOptions {
  int encoding = 0;       // which of the StartOptions
  int components = 1;     // in each mixture, a power of two
  int rows = 0;           // train on a sample of at most this many
  int steps = 0;          // of EM
  int most_steps = 0;     // in place of `steps`, while the means keep moving
  double degrees = 0;     // lower values give the components heavier tails
  double sharpness = 1;   // lower values let more components learn from each row
  double prior_rows = 0;  // more pulls each covariance harder towards the prior's
  // The prior's covariance is prior_scale times that of one Gaussian, plus ridge times identity.
  double prior_scale = 0;
  double ridge = 0;
  double dirichlet_rows = 0;  // more pulls each multinomial harder towards the column's frequencies
};

struct StartOptions {
  EncodingOptions encoding;
  // The one Gaussian whose fills start the encoding's mixtures and whose covariance is their prior.
  MixtureOptions gaussian;
  // See regress_rare_columns(). `common_gaussian` first fills the other columns.
  std::vector<int> rare_columns = {};
  MixtureOptions common_gaussian = {};
};

// What a mixture's last M step rested on, from which one row's part can be taken out again.
struct Influence {
  // The entries of a block of `counts`: sums of responsibilities, of robust weights, and of
  // responsibilities by multinomial level.
  enum Count { rows, weights, levels };

  std::vector<Entry> counts;
  std::vector<std::uint8_t> learned;  // by row of the table: 1 if it was in the sample
  float sharpness = 1;
  float prior_rows = 0;
  float dirichlet_rows = 0;
};

struct TrainedMixtures {
  std::vector<Bytes> stored;  // each holds its encoding, and stands alone
  std::vector<Influence> influences;
};

TrainedMixtures train_mixtures(const Table& table, const std::vector<StartOptions>& encodings,
                               const std::vector<MixtureOptions>& mixtures, const Random& random,
                               Context& context);

}  // namespace infill
