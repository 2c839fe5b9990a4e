#include "core/draws/visits.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace infill {
namespace {

constexpr int kept_donors = 750;

class ConditionalImputer : public Imputer {
 public:
  ConditionalImputer(const std::vector<Conditional>& conditionals,
                     std::vector<ColumnModel>& parameters, ScaledChain& state, bool refits)
      : conditionals_(conditionals), parameters_(parameters), state_(state), refits_(refits) {}

  void impute(Chain& /*chain*/, int column, Random& random) override {
    if (refits_) {
      visit_column(conditionals_[column], parameters_[column], state_, random);
    } else {
      redraw_cells(conditionals_[column], parameters_[column], state_, random);
    }
  }

 private:
  const std::vector<Conditional>& conditionals_;
  std::vector<ColumnModel>& parameters_;
  ScaledChain& state_;
  bool refits_;
};

}  // namespace

void redraw_cells(const Conditional& conditional, const ColumnModel& parameters, ScaledChain& state,
                  Random& random) {
  const int column = conditional.formula.column;
  const std::vector<int>& rows = state.chain().rows(column).fill;
  state.fill(column, draw_values(conditional, parameters, state, rows, random));
}

void fit_column(const Conditional& conditional, ColumnModel& parameters, const ScaledChain& state,
                Random& random) {
  draw_parameters(conditional, state, parameters, random);
  parameters.donors = thin_pool(std::move(parameters.donors), kept_donors);
}

void visit_column(const Conditional& conditional, ColumnModel& parameters, ScaledChain& state,
                  Random& random) {
  draw_parameters(conditional, state, parameters, random);
  redraw_cells(conditional, parameters, state, random);
  parameters.donors = thin_pool(std::move(parameters.donors), kept_donors);
}

std::vector<int> visit_order(const ScaledChain& state) {
  const auto gaps = [&](int column) { return state.chain().rows(column).fill.size(); };
  std::vector<int> order;
  for (int column = 0; column < state.table().width(); ++column) {
    if (gaps(column) > 0) order.push_back(column);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](int first, int second) { return gaps(first) < gaps(second); });
  return order;
}

void add_visits(const std::vector<Conditional>& conditionals, const std::vector<int>& extra_passes,
                std::vector<ColumnModel>& parameters, ScaledChain& state) {
  const std::vector<int> order = visit_order(state);
  const auto cells = std::make_shared<ConditionalImputer>(conditionals, parameters, state, false);
  const auto whole = std::make_shared<ConditionalImputer>(conditionals, parameters, state, true);
  for (int pass = *std::max_element(extra_passes.begin(), extra_passes.end()); pass > 0; --pass) {
    for (const int column : order) {
      if (extra_passes[column] >= pass) state.chain().add_visit(column, cells);
    }
  }
  for (const int column : order) state.chain().add_visit(column, whole);
}

}  // namespace infill
