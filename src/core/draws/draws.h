#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/draws/specification.h"

// Multiple imputation by a chain of conditionals for each imputation.
namespace infill {

struct Imputation {
  Fills fills;
  Bytes parameters;           // of every column, for new rows
  std::vector<double> means;  // of each column's fills, after each sweep in turn
};

// One imputation for each stream, of the table that the specification was made for or from.
std::vector<Imputation> draw_imputations(const Specification& specification, const Table& table,
                                         const std::vector<Random>& streams, Context& context);

// Draws the gaps of any rows under the parameters of one imputation.
Fills draw_new_rows(const Specification& specification, Span<std::uint8_t> parameters,
                    const Table& table, const Random& random, Context& context);

}  // namespace infill
