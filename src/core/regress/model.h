#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/base/context.h"
#include "core/base/random.h"
#include "core/regress/design.h"
#include "core/stats/donors.h"

namespace infill {

// Ordinal regression with two classes is logistic regression.
enum class Family { linear, ordinal, multinomial };

// A fitted regression of any family.
struct Regression {
  Family family = Family::linear;
  Layout layout;
  std::vector<double> coefficients;  // outputs() of them for one feature after another

  // Linear: in the units of the response.
  double deviation = 0;
  SortedDonors donors;  // empty unless draws are matched

  // Ordinal and multinomial: the levels that the fitting rows held, in order.
  std::vector<int> classes;
  // Ordinal: P(class <= k) = 1 / (1 + exp(score - thresholds[k])).
  std::vector<double> thresholds;

  int class_count() const { return static_cast<int>(classes.size()); }
  int outputs() const { return family == Family::multinomial ? class_count() : 1; }

  // From the scores of one row, the probability of each of `classes`.
  void probabilities(const double* scores, double* result) const;
};

// Reading checks that the model can be applied to a `response` in a table with these columns.
void describe_regression(Record record, Regression& model, const Table& table,
                         const Column& response);
// The same, for all but the family and the layout.
void describe_estimates(Record record, Regression& model, const Column& response);

// A random draw of `column` for each of the rows. A matched draw is one of the nearest `donors`.
std::vector<double> draw_from(const Regression& model, const Table& table, int column,
                              const std::vector<int>& rows, int donors, Random& random,
                              Context& context);

}  // namespace infill
