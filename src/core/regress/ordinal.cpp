#include <cmath>

#include "core/base/indices.h"
#include "core/regress/algebra.h"
#include "core/regress/likelihood.h"

namespace infill {
namespace {

// Proportional odds. With F the logistic function, a row whose class lies between the thresholds
// b < a has probability F(a - score) - F(b - score), which factors into
//   F(a - score) * F(score - b) * (1 - exp(b - a)):
// a logistic term for each threshold beside the class, and one for the gap between them.
// The point holds the coefficients, then the thresholds.
class OrdinalProblem {
 public:
  OrdinalProblem(const Likelihood& likelihood, int thresholds, Context& context)
      : likelihood_(likelihood),
        design_(likelihood.design),
        thresholds_(thresholds),
        context_(context),
        above_(design_.rows),
        below_(design_.rows),
        gaps_(thresholds) {}

  double evaluate(const std::vector<double>& point) {
    context_.check();
    gradient.assign(point.size(), 0);
    const double loss = gap_loss(point);
    return std::isfinite(loss) ? loss + prior_loss(point) + row_loss(point) : loss;
  }

  std::vector<double> newton_step() {
    const int width = design_.width;
    const int size = width + thresholds_;
    std::vector<int> order = first_numbers(size);
    std::reverse(order.begin(), order.begin() + width);
    return Cholesky(hessian(), order, std::vector<double>(size), context_).solve(gradient);
  }

  std::vector<double> gradient;

 private:
  struct Logistic {
    double loss;
    double slope;  // minus the derivative of the loss
    double curvature;
  };

  // The loss -log F(margin).
  static Logistic logistic(double margin) {
    const double odds = std::exp(-std::abs(margin));
    const double larger = 1 / (1 + odds);
    return {std::max(-margin, 0.0) - std::log(larger), margin < 0 ? larger : odds * larger,
            odds * larger * larger};
  }

  double row_loss(const std::vector<double>& point) {
    std::vector<double> scores = multiply(design_, point);
    for (std::size_t row = 0; row < likelihood_.offsets.size(); ++row) {
      scores[row] += likelihood_.offsets[row];
    }
    double loss = 0;
    for (int row = 0; row < design_.rows; ++row) {
      const int label = likelihood_.labels[row];
      const double weight = likelihood_.weights[row];
      double slope = 0;
      const auto add_side = [&](int threshold, double sign, double& curvature) {
        const int place = design_.width + threshold;
        const Logistic term = logistic(sign * (point[place] - scores[row]));
        loss += weight * term.loss;
        gradient[place] -= sign * weight * term.slope;
        slope += sign * weight * term.slope;
        curvature = weight * term.curvature;
      };
      if (label < thresholds_) add_side(label, 1, above_[row]);
      if (label > 0) add_side(label - 1, -1, below_[row]);
      design_.add_row(row, slope, gradient.data());
    }
    return loss;
  }

  double gap_loss(const std::vector<double>& point) {
    double loss = 0;
    for (int label = 1; label < thresholds_; ++label) {
      const int place = design_.width + label;
      const double gap = point[place] - point[place - 1];
      if (!(gap > 0)) return HUGE_VAL;
      const double weight = likelihood_.class_weights[label];
      const double slope = 1 / std::expm1(gap);
      loss += weight * std::log1p(slope);
      gradient[place] -= weight * slope;
      gradient[place - 1] += weight * slope;
      gaps_[label] = weight * slope * (1 + slope);
    }
    return loss;
  }

  double prior_loss(const std::vector<double>& point) {
    double loss = 0;
    for (int feature = 0; feature < design_.width; ++feature) {
      const double distance = point[feature] - likelihood_.centres[feature];
      gradient[feature] += likelihood_.precisions[feature] * distance;
      loss += likelihood_.precisions[feature] * distance * distance / 2;
    }
    return loss;
  }

  SymmetricMatrix hessian() const {
    const int width = design_.width;
    SymmetricMatrix matrix(width + thresholds_);
    std::vector<double> weights(design_.rows);
    const auto add_side = [&](int row, int threshold, double curvature) {
      double* line = matrix.row(width + threshold);
      design_.add_row(row, -curvature, line);
      line[width + threshold] += curvature;
      weights[row] += curvature;
    };
    for (int row = 0; row < design_.rows; ++row) {
      const int label = likelihood_.labels[row];
      if (label < thresholds_) add_side(row, label, above_[row]);
      if (label > 0) add_side(row, label - 1, below_[row]);
    }
    add_cross_products(design_, weights.data(), matrix, context_);
    for (int feature = 0; feature < width; ++feature) {
      matrix.at(feature, feature) += likelihood_.precisions[feature];
    }
    for (int label = 1; label < thresholds_; ++label) {
      const int place = width + label;
      matrix.at(place, place) += gaps_[label];
      matrix.at(place - 1, place - 1) += gaps_[label];
      matrix.at(place, place - 1) -= gaps_[label];
    }
    return matrix;
  }

  const Likelihood& likelihood_;
  const Design& design_;
  int thresholds_;
  Context& context_;
  // Curvatures at the last point: of each row's two logistic terms, and of each class's gap.
  std::vector<double> above_;
  std::vector<double> below_;
  std::vector<double> gaps_;
};

}  // namespace

void fit_ordinal(const Likelihood& likelihood, Regression& model, Context& context) {
  std::vector<double> point = model.coefficients;
  point.insert(point.end(), model.thresholds.begin(), model.thresholds.end());
  OrdinalProblem problem(likelihood, model.class_count() - 1, context);
  minimise(problem, point, likelihood.tolerance * static_cast<double>(point.size()));
  const auto split = point.begin() + model.layout.width;
  model.coefficients.assign(point.begin(), split);
  model.thresholds.assign(split, point.end());
}

}  // namespace infill
