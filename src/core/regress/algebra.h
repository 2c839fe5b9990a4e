#pragma once

#include <vector>

#include "core/linalg/cholesky.h"
#include "core/regress/design.h"

// Products of designs, in double precision.
namespace infill {

// The sum over rows of the product of two numeric terms.
double term_product(const Table& table, const Term& first, const Term& second);

// products += X' diag(weights) X
void add_cross_products(const Design& design, const double* weights, SymmetricMatrix& products,
                        Context& context);

// X B, row by row. B holds `outputs` coefficients for one feature after another.
std::vector<double> multiply(const Design& design, const std::vector<double>& coefficients,
                             int outputs = 1);

// X b for every row of the table, read in place; NaN where a term is missing.
std::vector<double> multiply(const Table& table, const Layout& layout,
                             const std::vector<double>& coefficients);

}  // namespace infill
