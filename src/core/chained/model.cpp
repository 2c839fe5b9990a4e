#include "core/chained/model.h"

#include <algorithm>
#include <cmath>

#include "core/stats/chain.h"

namespace infill {
namespace {

void require_value(const Column& column, double value) {
  require_intact(std::isfinite(value));
  require_intact(!column.categorical() || (value >= 0 && value <= column.levels - 1));
}

ColumnSummary read_summary(ByteReader& reader, const Column& column) {
  ColumnSummary summary;
  summary.typical = reader.value<double>();
  summary.lowest = reader.value<double>();
  summary.highest = reader.value<double>();
  summary.examples = read_vector<double>(reader);
  require_intact(!summary.examples.empty() && summary.lowest <= summary.highest);
  require_value(column, summary.typical);
  for (const double value : summary.examples) require_value(column, value);
  return summary;
}

StoredEquation read_equation(ByteReader& reader, const Table& table) {
  StoredEquation equation;
  equation.column = reader.value<int>();
  equation.donors = reader.value<int>();
  equation.aliases = read_vector<int>(reader);
  require_intact(equation.column >= 0 && equation.column < table.width() && equation.donors > 0);
  for (const int alias : equation.aliases) require_intact(alias >= 0 && alias < table.width());
  equation.regression = read_regression(reader, table, equation.column);
  return equation;
}

}  // namespace

ColumnSummary summarise_column(const Column& column, const std::vector<int>& rows) {
  constexpr std::size_t most_examples = 100;
  const SortedDonors sorted = sort_donors(rows, column.values, column.values);
  const auto [lowest, highest] = std::minmax_element(sorted.values.begin(), sorted.values.end());
  return {typical_value(column, rows), *lowest, *highest,
          thin_donors(sorted, most_examples).values};
}

Bytes write_chained(const ChainedModel& model) {
  ByteWriter writer;
  writer.value<std::uint64_t>(model.columns.size());
  for (const ColumnSummary& summary : model.columns) {
    writer.value(summary.typical);
    writer.value(summary.lowest);
    writer.value(summary.highest);
    writer.array(summary.examples);
  }
  writer.value<std::uint64_t>(model.equations.size());
  for (const StoredEquation& equation : model.equations) {
    writer.value(equation.column);
    writer.value(equation.donors);
    writer.array(equation.aliases);
    write_regression(equation.regression, writer);
  }
  return std::move(writer.bytes);
}

ChainedModel read_chained(Span<std::uint8_t> stored, const Table& table) {
  ByteReader reader(stored);
  ChainedModel model;
  require_intact(reader.value<std::uint64_t>() == table.columns.size());
  for (const Column& column : table.columns) model.columns.push_back(read_summary(reader, column));
  for (auto left = reader.value<std::uint64_t>(); left > 0; --left) {
    model.equations.push_back(read_equation(reader, table));
  }
  return model;
}

}  // namespace infill
