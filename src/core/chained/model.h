#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/regress/model.h"

namespace infill {

// What a chain on new rows starts from, and keeps within.
struct ColumnSummary {
  double typical = 0;
  double lowest = 0;
  double highest = 0;
  std::vector<double> examples;  // observed values at even steps of their order
};

struct StoredEquation {
  int column = 0;
  int donors = 1;
  std::vector<int> aliases;  // see Equation
  Regression regression;
};

struct ChainedModel {
  std::vector<ColumnSummary> columns;
  std::vector<StoredEquation> equations;
};

ColumnSummary summarise_column(const Column& column, const std::vector<int>& rows);

Bytes write_chained(ChainedModel model, const Table& table);
// Checks that the model can be applied to a table with these columns.
ChainedModel read_chained(Span<std::uint8_t> stored, const Table& table);

}  // namespace infill
