#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/tree/forest.h"

// Forests as bytes: 3.5 a node for a numeric target. Breadth-first order makes the children's
// positions implicit, and the columns are left to the caller, since many forests share them.
namespace infill {

constexpr int max_stored_predictors = 256;
constexpr int max_stored_classes = 65535;

void describe_binning(Record record, Binning& binning, const Column& column);

void describe_trees(Record record, std::vector<Tree>& trees, std::size_t predictors, int classes);

// The caller sets the forest's `classes`, and its `columns` to valid positions in `binnings`.
void describe_forest(Record record, Forest& forest, const std::vector<Binning>& binnings);

}  // namespace infill
