#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/draws/draw_plan.h"

// The readers check that what they read can be applied to a table with these columns.
namespace infill {

Bytes write_plan(const DrawPlan& plan);
DrawPlan read_plan(Span<std::uint8_t> stored, const Table& table);

Bytes write_parameters(const DrawPlan& plan, const std::vector<ColumnModel>& parameters);
std::vector<ColumnModel> read_parameters(Span<std::uint8_t> stored, const DrawPlan& plan,
                                         const Table& table);

}  // namespace infill
