#include "core/mixture/mixture.h"

#include <algorithm>
#include <limits>

#define INFILL_KERNELS "core/mixture/em_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {

Posterior::Posterior(const MixtureShape& shape)
    : stride(shape.features + triangle(shape.features)),
      work(stride * shape.blocks()),
      spare(stride),
      distances(shape.blocks()),
      log_constants(shape.blocks()),
      responsibilities(shape.blocks()) {}

void condition(const Mixture& mixture, const Row& row, BlockSet blocks, Posterior& posterior) {
  INFILL_DISPATCH(paired::condition_row)(mixture, row, blocks, posterior);
}

void accumulate(const Mixture& mixture, const Row& row, Posterior& posterior, Entry* statistics) {
  INFILL_DISPATCH(paired::accumulate_row)(mixture, row, posterior, statistics);
}

void update(const MixtureShape& shape, const Prior& prior, const MixtureEncoding& encoding,
            Entry* statistics, Entry* parameters, Entry* covariances) {
  INFILL_DISPATCH(paired::update_mixture)
  (shape, prior, encoding, statistics, parameters, covariances);
}

void expect_cell(const Mixture& mixture, const EncodedColumn& column, int position,
                 Posterior& posterior, float* expected) {
  INFILL_DISPATCH(paired::expect_in_mixture)(mixture, column, position, posterior, expected);
}

}  // namespace infill
