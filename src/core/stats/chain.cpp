#include "core/stats/chain.h"

#include <limits>
#include <stdexcept>
#include <utility>

#include "core/base/indices.h"

namespace infill {

ChainRows rows_for_gaps(const Table& data) {
  ChainRows chain_rows;
  chain_rows.reserve(data.columns.size());
  for (int column = 0; column < data.width(); ++column) {
    chain_rows.push_back({data.observed_rows(column), data.missing_rows(column)});
  }
  return chain_rows;
}

Chain::Chain(const Table& data, const ChainRows& chain_rows, Random random)
    : data_(data),
      chain_rows_(chain_rows),
      random_(random),
      table_(data),
      copies_(data.width()),
      fills_(data.width()),
      revisions_(data.width()) {
  for (int column = 0; column < data.width(); ++column) {
    if (chain_rows[column].fill.empty()) continue;
    const double* values = data.columns[column].values;
    copies_[column].assign(values, values + data.rows);
    table_.columns[column].values = copies_[column].data();
    fills_[column].values.assign(chain_rows[column].fill.size(),
                                 std::numeric_limits<double>::quiet_NaN());
  }
}

void Chain::fill(int column, ColumnFills fills) {
  const std::vector<int>& rows = chain_rows_[column].fill;
  if (fills.values.size() != rows.size()) {
    throw std::invalid_argument("An imputer gave the wrong number of values.");
  }
  for (std::size_t cell = 0; cell < rows.size(); ++cell) {
    if (is_missing(data_.at(rows[cell], column))) copies_[column][rows[cell]] = fills.values[cell];
  }
  fills_[column] = std::move(fills);
  ++revisions_[column];
}

void Chain::start_from_value(int column, double value) {
  fill(column, {std::vector<double>(chain_rows_[column].fill.size(), value), {}});
}

void Chain::start_from_donors(int column) {
  const std::vector<int>& donors = chain_rows_[column].fit;
  if (donors.empty()) return;
  std::vector<double> values(chain_rows_[column].fill.size());
  for (double& value : values) {
    value = data_.at(donors[random_.below(static_cast<int>(donors.size()))], column);
  }
  fill(column, {std::move(values), {}});
}

void Chain::add_visit(int column, Imputer imputer, bool needs_host_thread) {
  visits_.push_back({column, std::move(imputer), needs_host_thread});
}

void Chain::visit(int first, int last, Context& context) {
  for (int index = first; index < last; ++index) {
    context.check();
    Random random(random_.bits());
    visits_[index].imputer(*this, visits_[index].column, random);
  }
}

void Chain::sweep(Context& context) { visit(0, static_cast<int>(visits_.size()), context); }

void sweep(std::vector<Chain>& chains, Context& context) {
  if (chains.empty()) return;
  const std::vector<Chain::Visit>& visits = chains.front().visits_;
  const auto count = static_cast<int>(visits.size());
  for (int first = 0, last = 0; first < count; first = last) {
    const bool on_host = visits[first].needs_host_thread;
    while (last < count && visits[last].needs_host_thread == on_host) ++last;
    if (on_host) {
      for (Chain& chain : chains) chain.visit(first, last, context);
    } else {
      context.parallel_for(static_cast<int>(chains.size()), [&](int task, int /*worker*/) {
        chains[task].visit(first, last, context);
      });
    }
  }
}

double typical_value(const Column& column, const std::vector<int>& rows) {
  if (!column.categorical()) {
    double total = 0;
    for (const int row : rows) total += column.values[row];
    return total / static_cast<double>(rows.size());
  }
  return place_of_largest(column.level_counts(rows).data(), column.levels);
}

}  // namespace infill
