#include <algorithm>
#include <utility>

#include "core/base/indices.h"
#include "core/chained/equation_imputer.h"

namespace infill {

ChainCache::ChainCache(const Table& data, const BinnedTable* binned)
    : revisions_(data.width(), -1), terms_(data.width()), has_gaps_(data.width()) {
  if (binned != nullptr) bins_.emplace(*binned);
}

void ChainCache::update(const Chain& chain) {
  const Table& table = chain.table();
  for (int column = 0; column < table.width(); ++column) {
    const int last = std::exchange(revisions_[column], chain.revision(column));
    if (last == revisions_[column]) continue;
    const ColumnRows& rows = chain.rows(column);
    const bool derived = rows.fit.empty() && !rows.fill.empty();
    has_derived_column_ = has_derived_column_ || derived;
    if (last < 0 || derived) {
      terms_[column] = standardised_term(table, column, derived ? rows.fill : rows.fit);
    }
    const double* values = table.columns[column].values;
    has_gaps_[column] = std::any_of(values, values + table.rows, is_missing);
    if (products_) products_->mark_changed(column);
  }
}

Layout ChainCache::layout(const std::vector<int>& columns) const {
  return Layout(pick(terms_.data(), columns));
}

SymmetricMatrix ChainCache::cross_products(const Chain& chain, const Layout& layout,
                                           const std::vector<int>& rows, Context& context) {
  const Table& table = chain.table();
  const bool whole = std::none_of(layout.terms.begin(), layout.terms.end(),
                                  [&](const Term& term) { return has_gaps(term.column); });
  const bool most_rows = 2 * rows.size() > static_cast<std::size_t>(table.rows);
  if (!whole || !most_rows || !(products_ || RunningProducts::suits(table))) {
    return infill::cross_products(table, layout, rows, std::vector<double>(rows.size(), 1),
                                  context);
  }
  if (!products_) products_.emplace(table);
  return products_->over(table, layout, rows, context);
}

const BinnedTable& ChainCache::bins(const Chain& chain, Context& context) {
  if (has_derived_column_ || !bins_) bins_.emplace(BinnedTable(chain.table(), context));
  return bins_->current(chain);
}

BinnedTable bin_by_fitting_rows(const Table& data, const ChainRows& chain_rows, Context& context) {
  std::vector<Binning> binnings(data.width());
  context.parallel_for(data.width(), [&](int index, int /*worker*/) {
    Column column = data.columns[index];
    const std::vector<double> values = data.cells(index, chain_rows[index].fit);
    column.values = values.data();
    binnings[index] = choose_binning(column, static_cast<int>(values.size()));
  });
  return {data, std::move(binnings), context};
}

}  // namespace infill
