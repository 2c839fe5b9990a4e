#include "core/mixture/bank.h"

#include <algorithm>
#include <limits>

#define INFILL_KERNELS "core/mixture/bank_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {

Posterior::Posterior(const BankShape& shape)
    : stride(shape.slots + triangle(shape.slots)),
      work(stride * shape.blocks()),
      spare(stride),
      distances(shape.blocks()),
      responsibilities(shape.blocks()) {}

void condition(const Bank& bank, const Row& row, BlockSet blocks, Posterior& posterior) {
  INFILL_DISPATCH(condition_row)(bank, row, blocks, posterior);
}

void accumulate(const Bank& bank, const Row& row, Posterior& posterior, Entry* statistics) {
  INFILL_DISPATCH(accumulate_row)(bank, row, posterior, statistics);
}

void update(const BankShape& shape, const Prior& prior, const View& view, Entry* statistics,
            Entry* parameters, Entry* covariances) {
  INFILL_DISPATCH(update_bank)(shape, prior, view, statistics, parameters, covariances);
}

void expect_cell(const Bank& bank, const ViewColumn& column, int position, Posterior& posterior,
                 float* expected) {
  INFILL_DISPATCH(expect_in_bank)(bank, column, position, posterior, expected);
}

}  // namespace infill
