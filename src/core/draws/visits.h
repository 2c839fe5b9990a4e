#pragma once

#include <vector>

#include "core/draws/conditional.h"

// The visits of a chain of conditionals.
namespace infill {

// Draws the column's gaps again under the parameters that it has.
void redraw_cells(const Conditional& conditional, const ColumnModel& parameters, ScaledChain& state,
                  Random& random);

// Draws its parameters, and keeps as many donors as are worth storing.
void fit_column(const Conditional& conditional, ColumnModel& parameters, const ScaledChain& state,
                Random& random);

// The same, and in between draws its gaps from all the donors.
void visit_column(const Conditional& conditional, ColumnModel& parameters, ScaledChain& state,
                  Random& random);

// The columns that have gaps, those with the fewest first.
std::vector<int> visit_order(const ScaledChain& state);

// Gives the chain its sweep: the extra passes, then a whole visit to each column with gaps. All
// but `extra_passes` must outlive the chain.
void add_visits(const std::vector<Conditional>& conditionals, const std::vector<int>& extra_passes,
                std::vector<ColumnModel>& parameters, ScaledChain& state);

}  // namespace infill
