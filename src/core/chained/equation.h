#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "core/regress/categorical.h"
#include "core/regress/linear.h"
#include "core/stats/chain.h"

namespace infill {

// In the order of `equation_methods` in R/equation.R.
enum class EquationMethod {
  pmm,
  norm,
  norm_nob,
  norm_boot,
  norm_predict,
  mean,
  sample,
  ordinal,
  multinomial,
  cart,
  rf,
  host
};

// One visit of a sweep: how a column is imputed, and from what.
struct Equation {
  int column = 0;
  EquationMethod method = EquationMethod::pmm;
  std::optional<std::vector<int>> predictors;  // all the other columns, until it is set
  // If not empty, the visit fills only the rows in which all these columns are missing too.
  std::vector<int> aliases;
  // The predictors that give the column away: its aliases, and those that decide it. A row in which
  // one was filled in says nothing about how they relate, and its starting value would blur that
  // for many sweeps.
  std::vector<int> copies;
  int host_task = 0;  // tells the host which of its visits this is

  LinearOptions linear;
  CategoricalOptions categorical;

  int donors = 5;
  // Who is scored by drawn coefficients and not by the estimate: 0 nobody, 1 recipients, 2 both.
  int match_type = 1;
  std::vector<double> barred;  // values whose rows neither fit nor donate

  int trees = 10;
  int mtry = 0;  // predictors tried at a node of a forest; 0 for the root of their number
  double min_leaf = 1;
  double min_split = 0;
  double cp = 0;

  bool is_linear() const { return method <= EquationMethod::norm_predict; }
  bool is_categorical() const {
    return method == EquationMethod::ordinal || method == EquationMethod::multinomial;
  }
  bool is_regression() const { return is_linear() || is_categorical(); }
  bool grows_trees() const {
    return method == EquationMethod::cart || method == EquationMethod::rf;
  }
};

struct SystemOptions {
  // Columns that correlate this strongly are aliases. Above 1, none are.
  double collinear_threshold = 2;
  // A regression with at least `crowded` features a fitting row keeps its strongest predictors,
  // up to `roomy` features a row.
  double crowded = 1;
  double roomy = 0.5;
  int most_predictors = std::numeric_limits<int>::max();
  int most_features = std::numeric_limits<int>::max();
};

// The equations as the chains run them.
struct EquationSystem {
  std::vector<Equation> equations;
  // What was changed, for the host to report. An entry is a column.
  std::vector<int> screened;
  std::vector<int> collinear;
};

// Sets every equation's predictors, and adds visits that keep aliases moving. Where two copies of a
// column are both missing, each would only echo the other's starting value. So the first to be
// visited is drawn again in those rows without its later aliases, and they follow it. The same
// goes for nested columns, of which one decides the other.
// `usable_rows` are those that models may learn from.
EquationSystem prepare_equations(const Table& data, const ChainRows& chain_rows,
                                 const std::vector<int>& usable_rows,
                                 std::vector<Equation> equations, const SystemOptions& options,
                                 Context& context);

// The positions among rows(column).fill that a visit fills.
std::vector<int> cells_to_fill(const Chain& chain, int column, const std::vector<int>& aliases);

}  // namespace infill
