#include "core/synth/encoding.h"

#include <algorithm>
#include <cmath>

#include "core/nn/operations.h"

namespace infill {
namespace {

// Where `value` lies among the quantiles, from 0 to 1. Here and in quantile_at(), quantile k of n
// stands at (k + 1/2) / n.
double share_below(const std::vector<double>& quantiles, double value) {
  if (!(value > quantiles.front())) return 0;
  if (value >= quantiles.back()) return 1;
  // A binary search with no branch to mispredict, since every generated number comes through here.
  const double* below = quantiles.data();
  for (std::size_t left = quantiles.size(); left > 1; left -= left / 2) {
    below += below[left / 2] <= value ? left / 2 : 0;
  }
  const double place = (below - quantiles.data()) + (value - *below) / (below[1] - *below);
  return (place + 0.5) / static_cast<double>(quantiles.size());
}

// Interpolates between neighbours, unless either is repeated: the column is discrete there.
double quantile_at(const std::vector<double>& quantiles, double share) {
  const int last = static_cast<int>(quantiles.size()) - 1;
  const double place = std::clamp<double>(share * (last + 1) - 0.5, 0, last);
  const int below = static_cast<int>(place);
  const double low = quantiles[below];
  const double high = quantiles[std::min(below + 1, last)];
  const bool repeated = (below > 0 && quantiles[below - 1] == low) ||
                        (below + 2 <= last && quantiles[below + 2] == high);
  if (repeated) return place - below < 0.5 ? low : high;
  return low + (place - below) * (high - low);
}

}  // namespace

int ColumnCode::point_of(double cell) const {
  const auto found = std::lower_bound(points.begin(), points.end(), cell);
  return found != points.end() && *found == cell ? static_cast<int>(found - points.begin()) : -1;
}

int ColumnCode::choice_in(MatrixView outputs, int member) const {
  return choice_feature < 0 ? 0 : largest_row(outputs.row_range(choice_feature, choices()), member);
}

double ColumnCode::decode(MatrixView outputs, int member) const {
  const std::size_t choice = choice_in(outputs, member);
  if (choice < points.size()) return points[choice];
  const double value = outputs.at(value_feature, member);
  if (!quantiles.empty()) return quantile_at(quantiles, share_below(value_quantiles, value));
  const Mode& mode = modes[choice - points.size()];
  return mode.mean + 4 * mode.deviation * std::tanh(value);
}

void Block::activate(MatrixView outputs, float temperature, MatrixView rows) const {
  if (kind == Kind::choice) return softmax(of(outputs), temperature, of(rows));
  of(rows).copy_from(of(outputs));
  if (kind == Kind::offset) infill::activate(Activation::tanh, of(rows));
}

void Block::chain(MatrixView rows, float temperature, MatrixView gradient) const {
  if (kind == Kind::choice) chain_softmax(of(rows), temperature, of(gradient));
  if (kind == Kind::offset) chain_activation(Activation::tanh, of(rows), of(gradient));
}

Encoding::Encoding(std::vector<ColumnCode> codes) : columns(std::move(codes)) {
  for (int column = 0; column < static_cast<int>(columns.size()); ++column) {
    ColumnCode& code = columns[column];
    const auto add_block = [&](Block::Kind kind, int size) {
      blocks.push_back({kind, column, features, size});
      return std::exchange(features, features + size);
    };
    if (!code.modes.empty()) {
      code.value_feature =
          add_block(code.quantiles.empty() ? Block::Kind::offset : Block::Kind::score, 1);
    }
    if (code.modes.empty() || code.choices() > 1) {
      code.choice_feature = add_block(Block::Kind::choice, code.choices());
    }
  }
}

void Encoding::decode(MatrixView outputs, double* cells, std::ptrdiff_t stride) const {
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (int member = 0; member < outputs.columns; ++member) {
      cells[column * stride + member] = columns[column].decode(outputs, member);
    }
  }
}

std::vector<double> spaced_quantiles(const std::vector<double>& sorted, std::size_t count) {
  if (sorted.size() <= count) return sorted;
  std::vector<double> quantiles(count);
  for (std::size_t index = 0; index < count; ++index) {
    quantiles[index] = sorted[index * (sorted.size() - 1) / (count - 1)];
  }
  return quantiles;
}

}  // namespace infill
