#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/draws/profile.h"
#include "core/impute/chain.h"

namespace infill {

// What a caller knows about rows beyond their cells. Each is null, or has a value for each row.
struct RowTerms {
  const double* weights = nullptr;
  // By column, or empty: added to its linear predictor. For an unordered factor, that is to the log
  // odds of each level against the first.
  std::vector<const double*> offsets;

  const double* offsets_of(int column) const { return offsets.empty() ? nullptr : offsets[column]; }
};

// The forms in which models read a table: for each column a bit for each scale, and bins for trees.
struct Views {
  std::vector<unsigned> scales;
  bool bins = false;
};

// A chain, with its table on the scales that models read. A category's one scale is its code.
class ScaledChain {
 public:
  // All but `views` and `random` must outlive this.
  ScaledChain(const Table& data, const Plan& plan, const Profiles& profiles, const RowTerms& terms,
              const Views& views, Random random, Context& context);

  Chain& chain() { return chain_; }
  const Chain& chain() const { return chain_; }
  const Table& table() const { return chain_.table(); }
  const Profile& profile(int column) const { return profiles_[column]; }
  const RowTerms& terms() const { return terms_; }
  Context& context() const { return context_; }

  const float* values(int column, int scale) const { return values_[column][scale].data(); }
  float scaled(int column, int scale, double value) const {
    const std::vector<Scale>& scales = profiles_[column].scales;
    return scales.empty() ? static_cast<float>(value) : scales[scale].tamed(value);
  }
  const BinnedTable& bins() const { return *binned_; }

  // One value for each of the column's gaps.
  void fill(int column, std::vector<double> values);

 private:
  void rescale(int column, const std::vector<int>& rows);

  Chain chain_;
  const Profiles& profiles_;
  const RowTerms& terms_;
  Context& context_;
  std::vector<std::array<std::vector<float>, most_scales>> values_;
  std::optional<BinnedTable> binned_;
};

}  // namespace infill
