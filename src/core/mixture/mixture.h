#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/aligned.h"
#include "core/base/indices.h"
#include "core/mixture/encoding.h"

// A mixture is 16 or more mixture components, stored in blocks of 16 with one component a vector
// lane. It holds one mixture of 16 or more components, or several smaller ones side by side.
// All of them see the same missing features in a row, so every step is one vector operation.
namespace infill {

constexpr int block_lanes = widest_lanes;
// A row's blocks are marked in 64 bits.
constexpr int most_components = 64 * block_lanes;

// One number for each component of a block.
struct Entry {
  float lane[block_lanes];
};

struct MixtureShape {
  int features = 0;
  int multinomial_levels = 0;
  int components = 1;  // of each mixture: a power of two
  float degrees = 0;   // of the Student-t components

  int blocks() const { return (components + block_lanes - 1) / block_lanes; }
  int starts() const { return blocks() * block_lanes / components; }

  // Entries of a block of parameters: the means, the full precision matrix, the log of the weight
  // and of the density's constant, and the log probability of each multinomial level.
  int precision() const { return features; }
  int log_constant() const { return features + features * features; }
  int log_multinomials() const { return log_constant() + 1; }
  int parameter_entries() const { return log_multinomials() + multinomial_levels; }

  // Entries of a block of statistics: sums of deviations from the mean, of their products (lower
  // triangle), of responsibilities, of robust weights, and of responsibilities by multinomial
  // level.
  int scatter() const { return features; }
  int count() const { return features + triangle(features); }
  int weight() const { return count() + 1; }
  int multinomials() const { return weight() + 1; }
  // Then the sums of the sparse rows, laid out like the first three: see sparse_kernels.h.
  int scores() const { return multinomials() + multinomial_levels; }
  int statistic_entries() const { return scores() + count() + 1; }

  // Entries of a block of covariances: the lower triangle, then the log of the weight.
  int covariance_entries() const { return triangle(features) + 1; }
};

struct Mixture {
  MixtureShape shape;
  const Entry* parameters = nullptr;
  float sharpness = 1;  // log densities are multiplied by it: below 1, components share rows more
  const Entry* covariances = nullptr;  // only in training

  const Entry* block(std::size_t index) const {
    return parameters + index * shape.parameter_entries();
  }
  const Entry* covariance_block(std::size_t index) const {
    return covariances + index * shape.covariance_entries();
  }
  // Whether the row is cheaper to learn from through its observed features than its missing ones.
  bool is_sparse(const Row& row) const {
    return covariances != nullptr && 2 * row.observed < shape.features;
  }
};

// Each covariance is shrunk towards `covariance` (a lower triangle) as if by `rows` more rows,
// and each multinomial towards the observed frequencies as if by `dirichlet_rows`.
struct Prior {
  std::vector<float> covariance;
  float rows = 0;
  float dirichlet_rows = 0;
};

// Bit b is set where block b takes part.
using BlockSet = std::uint64_t;
constexpr BlockSet every_block = ~BlockSet{0};

// What the components of a mixture say about one row. Reused from row to row.
struct Posterior {
  explicit Posterior(const MixtureShape& shape);

  // A block's part of `work`: the deviations from the mean in the row's order of features, then the
  // Cholesky factor of the precision matrix's missing part.
  Entry* work_of(std::size_t block) { return work.data() + block * stride; }

  // A block is active if one of its log densities is within this of the best, and plausible within
  // twice this.
  float reach = 5;
  std::size_t stride;
  AlignedVector<Entry> work;
  AlignedVector<Entry> spare;
  AlignedVector<Entry> distances;         // squared Mahalanobis, one entry a block
  AlignedVector<Entry> log_constants;     // of the weight, and of the density of the features
  AlignedVector<Entry> responsibilities;  // sum to 1 in each mixture
  BlockSet plausible = 0;                 // worth testing again after the parameters move
  BlockSet active = 0;                    // hold nearly all the responsibility
};

// Weighs the components in `blocks` against the row's observed cells. In the active blocks, it
// also finds the conditional means of the missing features, unless the row is sparse.
void condition(const Mixture& mixture, const Row& row, BlockSet blocks, Posterior& posterior);

// Adds the conditioned row to the statistics.
void accumulate(const Mixture& mixture, const Row& row, Posterior& posterior, Entry* statistics);

// The M step: new parameters and covariances from the statistics, which it empties.
void update(const MixtureShape& shape, const Prior& prior, const MixtureEncoding& encoding,
            Entry* statistics, Entry* parameters, Entry* covariances);

// The mixture's expectation, after condition(), for a missing cell. `position` is that of the
// column's first feature in the row's order. A numeric cell gets one value in the column's own
// units; a categorical one gets its expected contrasts, or its multinomial's level probabilities.
void expect_cell(const Mixture& mixture, const EncodedColumn& column, int position,
                 Posterior& posterior, float* expected);

}  // namespace infill
