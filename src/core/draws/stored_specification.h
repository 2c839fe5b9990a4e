#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/draws/specification.h"

// The readers check that what they read can be applied to a table with these columns.
namespace infill {

Bytes write_specification(Specification specification, const Table& table);
Specification read_specification(Span<std::uint8_t> stored, const Table& table);

Bytes write_parameters(std::vector<ColumnModel> parameters, const Specification& specification,
                       const Table& table);
std::vector<ColumnModel> read_parameters(Span<std::uint8_t> stored,
                                         const Specification& specification, const Table& table);

}  // namespace infill
