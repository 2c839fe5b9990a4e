#include <map>

#include "core/base/indices.h"
#include "core/draws/choose.h"

namespace infill {
namespace {

// The share of a column's residual variance that curves in a predictor must explain. A weaker curve
// shows well enough in the predictor's own regression, which relies less on the shape of the noise.
constexpr double least_gain = 0.06;
// A hinge is mostly monotone, so less is lost without it than without a square or a product.
constexpr double hinge_share = 0.5;
// A proposal is fitted to the column's fills too. With more of those it would mostly repeat itself.
constexpr std::size_t most_gaps_a_cell = 2;

struct Dependence {
  int response;
  int predictor;
  double gain;
};

void add_dependences(int response, const std::vector<CurvedTerm>& curves,
                     std::vector<Dependence>& found) {
  std::map<int, double> gains;
  for (const auto& [feature, gain] : curves) {
    gains[feature.first.column] += feature.is_product() ? gain : hinge_share * gain;
    if (feature.is_product() && feature.second.column != feature.first.column) {
      gains[feature.second.column] += gain;
    }
  }
  for (const auto& [predictor, gain] : gains) {
    if (gain > least_gain) found.push_back({response, predictor, gain});
  }
}

}  // namespace

// A curve often shows in both directions, and the stronger one is likelier to be the simple one. So
// the strongest come first, and no column is both a response and drawn through one.
std::vector<int> choose_responses(const std::vector<std::vector<CurvedTerm>>& curves,
                                  const ScaledChain& state) {
  const Table& table = state.table();
  std::vector<Dependence> dependences;
  for (int column = 0; column < table.width(); ++column) {
    if (!table.columns[column].categorical()) add_dependences(column, curves[column], dependences);
  }
  sort_by(dependences, [](const Dependence& own) { return -own.gain; });
  std::vector<int> responses(table.width(), -1);
  std::vector<bool> is_response(table.width());
  for (const auto& [response, predictor, gain] : dependences) {
    const ColumnRows& rows = state.chain().rows(predictor);
    if (is_response[predictor] || responses[predictor] >= 0 || responses[response] >= 0 ||
        rows.fill.size() > most_gaps_a_cell * rows.fit.size()) {
      continue;
    }
    responses[predictor] = response;
    is_response[response] = true;
  }
  return responses;
}

}  // namespace infill
