#pragma once

#include "core/base/bytes.h"
#include "core/base/context.h"
#include "core/base/table.h"

// Real tables repeat records. A row's duplicates are the reference rows that equal it in every cell
// that both have, and a duplicate may have the cell that the row lacks.
namespace infill {

// The reference rows, indexed by the values of each column.
Bytes index_duplicates(const Table& reference);

struct DuplicateVotes {
  // For each missing cell: the duplicates' mean, or the level of the closest duplicate.
  Fills values;
  // How unlikely the agreement is by chance: minus the sum of the log frequencies of the shared
  // values. It is -infinity for a cell that no duplicate has.
  Fills evidence;
};

DuplicateVotes ask_duplicates(Span<std::uint8_t> index, const Table& table, Context& context);

}  // namespace infill
