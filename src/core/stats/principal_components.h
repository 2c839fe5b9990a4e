#pragma once

#include <vector>

#include "core/base/table.h"
#include "core/linalg/decompositions.h"

// A rough linear summary of a table with gaps. A gap stands at its column's mean, and a category is
// read as whether its level is in the lower half.
namespace infill {

struct PrincipalComponents {
  std::vector<double> centres;
  DenseMatrix loadings;  // a row for each column of the table
  double spread = 0;     // the standard deviation of the first scores
};

PrincipalComponents find_components(const Table& table, int count, Context& context);

DenseMatrix component_scores(const Table& table, const PrincipalComponents& components,
                             Context& context);

DenseMatrix correlations(const Table& table, Context& context);

}  // namespace infill
