#pragma once

#include <cstddef>
#include <vector>

#include "core/base/context.h"
#include "core/regress/model.h"

namespace infill {

// Minimise the weighted log loss plus precision * (coefficient - centre)^2 / 2.
struct Likelihood {
  Design design;
  std::vector<int> labels;  // positions in Regression::classes
  std::vector<double> weights;
  std::vector<double> class_weights;
  std::vector<double> precisions;  // by feature
  std::vector<double> centres;     // by coefficient
  std::vector<double> offsets;     // added to the scores: empty, or outputs() for each row in turn
  // Newton's method stops once a step is this small, in posterior variances for each coefficient.
  double tolerance = 0;
};

// The likelihood of `response` in `rows`, which are those of the design, still without a prior.
// Sets the model's classes, and starts its coefficients afresh if those have changed.
Likelihood start_likelihood(Design design, const Column& response, const std::vector<int>& rows,
                            std::vector<double> weights, Regression& model);

// Moves the coefficients of an ordinal or multinomial model to the mode.
void maximise(const Likelihood& likelihood, Regression& model, Context& context);

void fit_ordinal(const Likelihood& likelihood, Regression& model, Context& context);
void fit_multinomial(const Likelihood& likelihood, Regression& model, Context& context);

// Newton's method with step halving. `problem.evaluate(point)` gives the loss and leaves the
// gradient in `problem.gradient`; `problem.newton_step()` then solves Hessian * step = gradient.
// The loss never rises, so the point stays finite.
template <typename Problem, typename Vector>
void minimise(Problem& problem, Vector& point, double enough) {
  constexpr int most_steps = 50;
  constexpr int most_halvings = 20;
  double loss = problem.evaluate(point);
  Vector trial = point;
  for (int steps = 0; steps < most_steps; ++steps) {
    const Vector step = problem.newton_step();
    double decrement = 0;
    for (std::size_t index = 0; index < step.size(); ++index) {
      decrement += step[index] * problem.gradient[index];
    }
    typename Vector::value_type length = 1;
    for (int halvings = 0;; ++halvings, length /= 2) {
      if (halvings == most_halvings) return;
      for (std::size_t index = 0; index < step.size(); ++index) {
        trial[index] = point[index] - length * step[index];
      }
      const double trial_loss = problem.evaluate(trial);
      if (trial_loss < loss) {
        loss = trial_loss;
        break;
      }
      if (!(decrement * length > enough)) return;
    }
    point.swap(trial);
    if (decrement < enough) return;
  }
}

}  // namespace infill
