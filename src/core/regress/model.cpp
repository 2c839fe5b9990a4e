#include "core/regress/model.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace infill {
namespace {

template <typename Item>
std::vector<Item> read_finite(ByteReader& reader) {
  const Span<Item> items = reader.array<Item>();
  for (const Item item : items) require_intact(std::isfinite(item));
  return {items.begin(), items.end()};
}

Layout read_layout(ByteReader& reader, const Table& table) {
  const Span<Term> terms = reader.array<Term>();
  require_intact(terms.size <= table.columns.size());
  for (const Term& term : terms) {
    require_intact(term.column >= 0 && term.column < table.width());
    require_intact(term.levels == table.columns[term.column].levels);
    require_intact(std::isfinite(term.centre) && std::isfinite(term.factor));
  }
  return Layout({terms.begin(), terms.end()});
}

}  // namespace

void Regression::probabilities(const double* scores, double* result) const {
  const int count = class_count();
  if (family == Family::ordinal) {
    double below = 0;
    for (int index = 0; index < count; ++index) {
      const double up_to = index + 1 < count ? 1 / (1 + std::exp(*scores - thresholds[index])) : 1;
      result[index] = up_to - below;
      below = up_to;
    }
    return;
  }
  const double highest = *std::max_element(scores, scores + count);
  double total = 0;
  for (int index = 0; index < count; ++index) {
    result[index] = std::exp(static_cast<float>(std::max(scores[index] - highest, -60.0)));
    total += result[index];
  }
  for (int index = 0; index < count; ++index) result[index] /= total;
}

void write_regression(const Regression& model, ByteWriter& writer) {
  writer.value(static_cast<std::int32_t>(model.family));
  writer.array(model.layout.terms);
  write_estimates(model, writer);
}

void write_estimates(const Regression& model, ByteWriter& writer) {
  writer.array(model.coefficients);
  writer.value(model.deviation);
  writer.value(model.donors.origin);
  writer.array(model.donors.scores);
  writer.array(model.donors.values);
  writer.array(model.classes);
  writer.array(model.thresholds);
}

Regression read_regression(ByteReader& reader, const Table& table, int column) {
  const auto family = reader.value<std::int32_t>();
  require_intact(family >= 0 && family <= static_cast<std::int32_t>(Family::multinomial));
  Regression model;
  model.family = static_cast<Family>(family);
  model.layout = read_layout(reader, table);
  read_estimates(reader, table.columns[column].levels, model);
  return model;
}

void read_estimates(ByteReader& reader, int levels, Regression& model) {
  model.coefficients = read_finite<double>(reader);
  model.deviation = reader.value<double>();
  model.donors.origin = reader.value<double>();
  model.donors.scores = read_finite<float>(reader);
  model.donors.values = read_finite<double>(reader);
  model.classes = read_finite<int>(reader);
  model.thresholds = read_finite<double>(reader);

  const bool linear = model.family == Family::linear;
  require_intact(linear == (levels == 0) && linear == model.classes.empty());
  require_intact(std::isfinite(model.deviation) && model.deviation >= 0);
  require_intact(std::isfinite(model.donors.origin));
  require_intact(model.coefficients.size() ==
                 static_cast<std::size_t>(model.layout.width) * model.outputs());
  require_intact(model.donors.scores.size() == model.donors.values.size());
  require_intact(std::is_sorted(model.donors.scores.begin(), model.donors.scores.end()));
  require_intact(std::is_sorted(model.thresholds.begin(), model.thresholds.end()));
  require_intact(model.family != Family::ordinal ||
                 model.thresholds.size() + 1 == model.classes.size());
  for (const int level : model.classes) require_intact(level >= 0 && level < levels);
}

}  // namespace infill
