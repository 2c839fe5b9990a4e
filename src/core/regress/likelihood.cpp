#include "core/regress/likelihood.h"

#include <cmath>
#include <utility>

namespace infill {
namespace {

void set_labels(const Column& column, const std::vector<int>& rows, const Regression& model,
                Likelihood& likelihood) {
  std::vector<int> positions(column.levels);
  for (int index = 0; index < model.class_count(); ++index) positions[model.classes[index]] = index;
  likelihood.class_weights.assign(model.class_count(), 0);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const int label = positions[static_cast<int>(column.values[rows[index]])];
    likelihood.labels.push_back(label);
    likelihood.class_weights[label] += likelihood.weights[index];
  }
}

// The model with intercepts alone.
void start_cold(const std::vector<double>& class_weights, Regression& model) {
  model.coefficients.assign(static_cast<std::size_t>(model.layout.width) * model.outputs(), 0);
  model.thresholds.clear();
  double total = 0;
  for (const double weight : class_weights) total += weight;
  double below = 0;
  for (int index = 0; index < model.class_count(); ++index) {
    below += class_weights[index];
    if (model.family == Family::multinomial) {
      model.coefficients[index] = std::log(class_weights[index] / total);
    } else if (index + 1 < model.class_count()) {
      model.thresholds.push_back(std::log(below / (total - below)));
    }
  }
}

}  // namespace

Likelihood start_likelihood(Design design, const Column& response, const std::vector<int>& rows,
                            std::vector<double> weights, Regression& model) {
  const std::vector<int> last_classes = std::exchange(model.classes, response.levels_in(rows));
  Likelihood likelihood{std::move(design), {}, std::move(weights), {}, {}, {}, {}};
  set_labels(response, rows, model, likelihood);
  if (model.classes != last_classes) start_cold(likelihood.class_weights, model);
  return likelihood;
}

void maximise(const Likelihood& likelihood, Regression& model, Context& context) {
  if (model.family == Family::ordinal) {
    fit_ordinal(likelihood, model, context);
  } else {
    fit_multinomial(likelihood, model, context);
  }
}

}  // namespace infill
