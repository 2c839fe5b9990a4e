#include <algorithm>

#include "core/base/fields.h"
#include "core/base/indices.h"
#include "core/chained/chained.h"
#include "core/stats/chain.h"

namespace infill {
namespace {

void describe_summary(Record record, ColumnSummary& summary) {
  record.value("typical", summary.typical);
  record.value("lowest", summary.lowest);
  record.value("highest", summary.highest);
  record.array("examples", summary.examples);
}

void check_summary(const ColumnSummary& summary, const Column& column) {
  require_intact(!summary.examples.empty() && summary.lowest <= summary.highest);
  if (!column.categorical()) return;
  require_intact(is_below(summary.typical, column.levels));
  require_below(summary.examples, column.levels);
}

void describe_chained(Record record, ChainedModel& model, const Table& table) {
  record.list("columns", model.columns, describe_summary);
  record.list("equations", model.equations, [&](Record own, StoredEquation& equation) {
    own.value("column", equation.column);
    own.value("donors", equation.donors);
    own.array("aliases", equation.aliases);
    require_intact(is_below(equation.column, table.width()) && equation.donors > 0);
    require_below(equation.aliases, table.width());
    describe_regression(own.record("regression"), equation.regression, table,
                        table.columns[equation.column]);
  });
}

}  // namespace

ColumnSummary summarise_column(const Column& column, const std::vector<int>& rows) {
  constexpr std::size_t most_examples = 100;
  const SortedDonors sorted = sort_donors(rows, column.values, column.values);
  const auto [lowest, highest] = std::minmax_element(sorted.values.begin(), sorted.values.end());
  return {typical_value(column, rows), *lowest, *highest,
          evenly_spaced(sorted.values, most_examples)};
}

Bytes write_chained(ChainedModel model, const Table& table) {
  return write_fields(describe_chained, model, table);
}

ChainedModel read_chained(Span<std::uint8_t> stored, const Table& table) {
  ChainedModel model;
  describe_chained(Archive(stored).root(), model, table);
  require_intact(model.columns.size() == table.columns.size());
  for (int column = 0; column < table.width(); ++column) {
    check_summary(model.columns[column], table.columns[column]);
  }
  return model;
}

}  // namespace infill
