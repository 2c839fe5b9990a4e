#include "core/draws/scaled_chain.h"

#include <utility>

namespace infill {

ScaledChain::ScaledChain(const Table& data, const Plan& plan, const Profiles& profiles,
                         const RowTerms& terms, const Views& views, Random random, Context& context)
    : chain_(data, plan, random),
      profiles_(profiles),
      terms_(terms),
      context_(context),
      values_(data.width()) {
  std::vector<Binning> binnings;
  for (int column = 0; column < data.width(); ++column) {
    context.check();
    for (int scale = 0; scale < most_scales; ++scale) {
      if (((views.scales[column] >> scale) & 1U) != 0) values_[column][scale].resize(data.rows);
    }
    rescale(column, plan[column].fit);
    if (views.bins) binnings.push_back(profiles[column].binning);
  }
  if (views.bins) binned_.emplace(data, std::move(binnings), context);
}

void ScaledChain::fill(int column, std::vector<double> values) {
  chain_.fill(column, {std::move(values), {}});
  const std::vector<int>& rows = chain_.rows(column).fill;
  rescale(column, rows);
  if (!binned_) return;
  for (const int row : rows) binned_->set(row, column, table().at(row, column));
}

void ScaledChain::rescale(int column, const std::vector<int>& rows) {
  const double* source = table().columns[column].values;
  for (int scale = 0; scale < most_scales; ++scale) {
    std::vector<float>& target = values_[column][scale];
    if (target.empty()) continue;
    for (const int row : rows) target[row] = scaled(column, scale, source[row]);
  }
}

}  // namespace infill
