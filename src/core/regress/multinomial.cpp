#include <algorithm>
#include <cmath>
#include <cstddef>

#include "core/base/indices.h"
#include "core/regress/likelihood.h"

// The Hessian has (features * classes)^2 cells, too many to form. So each Newton step is solved by
// conjugate gradients, preconditioned by each class's own block of it. Every array holds the
// classes side by side, padded to `stride`, so one vector instruction serves many classes.
namespace infill {
namespace {

using Matrix = AlignedVector<float>;  // feature after feature

// A feature that is not zero in some row. Those of a row ascend.
struct Entry {
  int feature;
  int place;  // feature * stride
  float value;
};

struct Softmax {
  const Entry* entries_of(std::size_t row) const { return &entries[row * entries_per_row]; }
  float* probabilities_of(std::size_t row) { return &probabilities[row * stride]; }
  float* block_row(std::size_t feature) { return &blocks[feature * (feature + 1) / 2 * stride]; }

  int features = 0;
  int classes = 0;
  int stride = 0;
  int entries_per_row = 0;
  std::vector<Entry> entries;
  const int* labels = nullptr;
  const double* weights = nullptr;
  Matrix probabilities;  // row after row
  Matrix offsets;        // likewise, or empty
  // The preconditioner: a lower triangle for the first `coupled` features, a diagonal for all.
  int coupled = 0;
  Matrix blocks;
  Matrix diagonal;
};

}  // namespace
}  // namespace infill

#define INFILL_KERNELS "core/regress/multinomial_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

Softmax new_softmax(const Likelihood& likelihood, int classes) {
  const Design& design = likelihood.design;
  Softmax model;
  model.features = design.width;
  model.classes = classes;
  model.stride = INFILL_DISPATCH(class_stride)(classes);
  model.entries_per_row = design.dense + design.factors;
  model.entries.resize(static_cast<std::size_t>(design.rows) * model.entries_per_row);
  Entry* entry = model.entries.data();
  for (int row = 0; row < design.rows; ++row) {
    for (int feature = 0; feature < design.dense; ++feature) {
      const auto value = static_cast<float>(design.values_of(row)[feature]);
      *entry++ = {feature, feature * model.stride, value};
    }
    for (int factor = 0; factor < design.factors; ++factor) {
      const int feature = design.dummies_of(row)[factor];
      *entry++ = {feature, feature * model.stride, 1};
    }
  }
  model.labels = likelihood.labels.data();
  model.weights = likelihood.weights.data();
  model.probabilities.resize(static_cast<std::size_t>(design.rows) * model.stride);
  if (!likelihood.offsets.empty()) model.offsets.resize(model.probabilities.size());
  for (std::size_t index = 0; index < likelihood.offsets.size(); ++index) {
    model.offsets[index / classes * model.stride + index % classes] =
        static_cast<float>(likelihood.offsets[index]);
  }
  // Factorising takes coupled^3 / 6 steps: allow as many as a few passes over the rows do.
  const double affordable = std::cbrt(60.0 * static_cast<double>(model.entries.size()));
  model.coupled = std::min({design.width, static_cast<int>(affordable), 160});
  return model;
}

class MultinomialProblem {
 public:
  MultinomialProblem(const Likelihood& likelihood, int classes, Context& context)
      : likelihood_(likelihood),
        model_(new_softmax(likelihood, classes)),
        size_(model_.features * model_.stride),
        context_(context),
        centres_(pack(likelihood.centres)),
        changes_(static_cast<std::size_t>(rows_per_block) * model_.stride) {}

  Matrix pack(const std::vector<double>& coefficients) const {
    Matrix packed(size_);
    for (int index = 0; index < model_.features * model_.classes; ++index) {
      packed[place_of(index)] = static_cast<float>(coefficients[index]);
    }
    INFILL_DISPATCH(centre_classes)(model_, packed.data());
    return packed;
  }

  void unpack(const Matrix& packed, std::vector<double>& coefficients) const {
    for (int index = 0; index < model_.features * model_.classes; ++index) {
      coefficients[index] = packed[place_of(index)];
    }
  }

  double evaluate(const Matrix& point) {
    Matrix distances = point;
    add_weighted(1, distances, -1, centres_);
    gradient = times_precision(distances);
    double loss = dot(gradient, distances) / 2;
    over_rows([&](int first, int last) {
      loss += INFILL_DISPATCH(add_loss)(model_, point.data(), first, last, gradient.data());
    });
    return loss;
  }

  Matrix newton_step() {
    constexpr int most_rounds = 40;
    // The share of the squared residual that a step may leave for the next one.
    constexpr float leftover = 0.01F;
    update_preconditioner();
    Matrix step(size_);
    Matrix residual = gradient;
    Matrix direction = precondition(residual);
    float remaining = dot(residual, direction);
    const float enough = leftover * remaining;
    for (int round = 0; round < most_rounds && remaining > enough; ++round) {
      const Matrix product = times_hessian(direction);
      const float curvature = dot(direction, product);
      if (!(curvature > 0)) break;
      add_weighted(1, step, remaining / curvature, direction);
      add_weighted(1, residual, -remaining / curvature, product);
      const Matrix scaled = precondition(residual);
      const float next = dot(residual, scaled);
      add_weighted(next / remaining, direction, 1, scaled);
      remaining = next;
    }
    return step;
  }

  Matrix gradient;

 private:
  int place_of(int index) const {
    return index / model_.classes * model_.stride + index % model_.classes;
  }

  float dot(const Matrix& left, const Matrix& right) const {
    return INFILL_DISPATCH(dot_product)(left.data(), right.data(), size_);
  }

  void add_weighted(float keep, Matrix& target, float weight, const Matrix& source) const {
    INFILL_DISPATCH(add_weighted)(keep, target.data(), weight, source.data(), size_);
  }

  template <typename Action>
  void over_rows(const Action& action) {
    const int rows = likelihood_.design.rows;
    for (int first = 0; first < rows; first += rows_per_block) {
      context_.check();
      action(first, std::min(rows, first + rows_per_block));
    }
  }

  Matrix times_precision(Matrix values) const {
    const auto scale = INFILL_DISPATCH(add_weighted);
    for (int feature = 0; feature < model_.features; ++feature) {
      float* line = &values[feature * model_.stride];
      scale(static_cast<float>(likelihood_.precisions[feature]), line, 0, line, model_.stride);
    }
    return values;
  }

  Matrix times_hessian(const Matrix& direction) {
    const auto add_curvature = INFILL_DISPATCH(add_curvature);
    Matrix product = times_precision(direction);
    over_rows([&](int first, int last) {
      add_curvature(model_, direction.data(), first, last, changes_.data(), product.data());
    });
    return product;
  }

  void update_preconditioner() {
    const std::size_t coupled = model_.coupled;
    model_.blocks.assign(coupled * (coupled + 1) / 2 * model_.stride, 0);
    model_.diagonal.assign(size_, 0);
    over_rows([&](int first, int last) { INFILL_DISPATCH(add_blocks)(model_, first, last); });
    for (int feature = 0; feature < model_.features; ++feature) {
      const auto precision = static_cast<float>(likelihood_.precisions[feature]);
      INFILL_DISPATCH(factorise_row)(model_, feature, precision);
    }
  }

  Matrix precondition(Matrix values) {
    INFILL_DISPATCH(centre_classes)(model_, values.data());
    INFILL_DISPATCH(solve_blocks)(model_, values.data());
    INFILL_DISPATCH(centre_classes)(model_, values.data());
    return values;
  }

  const Likelihood& likelihood_;
  Softmax model_;
  int size_;
  Context& context_;
  Matrix centres_;
  Matrix changes_;
};

}  // namespace

void fit_multinomial(const Likelihood& likelihood, Regression& model, Context& context) {
  MultinomialProblem problem(likelihood, model.class_count(), context);
  Matrix point = problem.pack(model.coefficients);
  const double free_coefficients =
      std::min<double>(model.layout.width * (model.class_count() - 1), likelihood.design.rows);
  minimise(problem, point, likelihood.tolerance * free_coefficients);
  problem.unpack(point, model.coefficients);
}

}  // namespace infill
