#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/draws/draw_plan.h"

// Multiple imputation by a chain of conditionals for each imputation.
namespace infill {

struct Imputation {
  Fills fills;
  Bytes parameters;           // of every column, for new rows
  std::vector<double> means;  // of each column's fills, after each sweep in turn
};

// One imputation for each stream, of the table that the plan was made for or from.
std::vector<Imputation> draw_imputations(const DrawPlan& plan, const Table& table,
                                         const RowTerms& terms, const std::vector<Random>& streams,
                                         Context& context);

// Draws the gaps of any rows under the parameters of one imputation.
Fills draw_new_rows(const DrawPlan& plan, Span<std::uint8_t> parameters, const Table& table,
                    const Random& random, Context& context);

}  // namespace infill
