#include "helpers.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace infill::test {
namespace {

Values standardised(Values values) {
  const double centre = mean(values);
  const double scale = deviation(values);
  for (double& value : values) value = (value - centre) / scale;
  return values;
}

}  // namespace

Context with_threads(int threads) {
  return {threads, [](double /*done*/) {}};
}

void Data::add(const Values& column, int level_count) {
  columns.push_back(column);
  levels.push_back(level_count);
}

Table Data::table() const {
  Table view;
  view.rows = static_cast<int>(columns[0].size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    view.columns.push_back({columns[column].data(), levels[column]});
  }
  return view;
}

Data known_joint(int rows) {
  Random random(1);
  const Values group_shares{0.6, 0.3, 0.1}, flag_shares{0.9, 0.2, 0.5}, centres{0, 3, -3};
  Values group, flag, x, y, amount;
  for (int row = 0; row < rows; ++row) {
    const int level = random.category(group_shares.data(), 3);
    group.push_back(level);
    flag.push_back(random.uniform() < flag_shares[level] ? 1 : 0);
    x.push_back(centres[level] + random.normal());
    y.push_back(random.normal() - x.back());
    amount.push_back(level == 0 ? 0 : std::round(random.gamma(40)));
  }
  return {{group, flag, standardised(x), standardised(y), standardised(amount)}, {3, 2, 0, 0, 0}};
}

Values generate(int count, const std::function<double(int index)>& value) {
  Values values(count);
  for (int index = 0; index < count; ++index) values[index] = value(index);
  return values;
}

Values normal_values(int count, Random& random, double deviation) {
  return generate(count, [&](int) { return static_cast<float>(deviation * random.normal()); });
}

Matrix as_matrix(const Values& values, int rows) {
  Matrix matrix(rows, static_cast<int>(values.size()) / rows);
  for (int row = 0; row < rows; ++row) {
    std::copy_n(&values[row * matrix.columns], matrix.columns, matrix.row(row));
  }
  return matrix;
}

Values values_of(MatrixView matrix) {
  return generate(matrix.rows * matrix.columns, [&](int cell) {
    return matrix.at(cell / matrix.columns, cell % matrix.columns);
  });
}

Parameters as_parameters(const Values& values) {
  Parameters parameters;
  add_parameters(parameters, values.size());
  add_to(parameters, values);
  return parameters;
}

Values values_of(const Parameters& parameters, std::size_t count) {
  return {parameters.data(), parameters.data() + count};
}

void add_to(Parameters& parameters, const Values& shift) {
  for (std::size_t index = 0; index < shift.size(); ++index) {
    parameters.at(index) += static_cast<float>(shift[index]);
  }
}

double mean(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double deviation(const Values& values) {
  return std::sqrt(dot(values, values) / values.size() - std::pow(mean(values), 2));
}

double correlation(const Values& first, const Values& second) {
  return dot(standardised(first), standardised(second)) / first.size();
}

double dot(const Values& first, const Values& second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

Values plus(Values first, const Values& second, double factor) {
  for (std::size_t index = 0; index < first.size(); ++index) first[index] += factor * second[index];
  return first;
}

double central_difference(const Loss& loss, const Values& point, const Values& direction,
                          double step) {
  return (loss(plus(point, direction, step)) - loss(plus(point, direction, -step))) / (2 * step);
}

Values unit_vector(std::size_t size, std::size_t index) {
  Values unit(size);
  unit[index] = 1;
  return unit;
}

double gradient_error(const Loss& loss, const Values& point, const Values& gradient) {
  double largest = 0;
  for (std::size_t index = 0; index < gradient.size(); ++index) {
    double error = std::numeric_limits<double>::infinity();
    for (const double step : {3e-3, 1e-3, 3e-4, 1e-4, 3e-5}) {
      const double slope = central_difference(loss, point, unit_vector(point.size(), index), step);
      const double size = std::abs(gradient[index]) + 0.05;
      error = std::min(error, std::abs(slope - gradient[index]) / size);
      if (error < 0.01) break;
    }
    largest = std::max(largest, error);
  }
  return largest;
}

Values away_from_start(std::size_t size) {
  Random random(2);
  return generate(static_cast<int>(size), [&](int) { return 0.4 * (random.uniform() - 0.5); });
}

}  // namespace infill::test
