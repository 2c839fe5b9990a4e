#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/base/table.h"
#include "core/tree/boost.h"

// Boosted trees that correct another method's best guesses. A column's trees see its guess and the
// other cells of the row, with gaps as gaps, so no fill can carry the target into its predictors.
namespace infill {

struct CorrectionOptions {
  BoostOptions boost;
  int fewest_cells;    // observed, in a column that is corrected
  double least_share;  // of its column's cells that a level must have
};

// `guesses` are for the observed cells, and must not have seen them. Categories need probabilities.
// The table has at most 64 columns.
std::vector<Bytes> fit_corrections(const Table& table, const Fills& guesses,
                                   const CorrectionOptions& options, const Random& random,
                                   Context& context);

// The `guesses` for the `rows` of each column, corrected.
Fills apply_corrections(const std::vector<Span<std::uint8_t>>& model, const Table& table,
                        const std::vector<std::vector<int>>& rows, Fills guesses, Context& context);

}  // namespace infill
