#pragma once

#include "core/draws/joint_normal.h"

// Fills all the gaps that a row has among the columns of a normal at once, from its observed cells.
namespace infill {

enum class RowFill {
  guess,  // each number at its mean
  draw,
  // Only rows in which one gap all but decides another, as in a total and its parts. Drawn one at a
  // time, those would stay where they started.
  draw_tied
};

// Gives the largest share of a column's gaps that are so tied.
double fill_from_normal(const JointNormal& normal, RowFill kind, ScaledChain& state,
                        Random& random);

}  // namespace infill
