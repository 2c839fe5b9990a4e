#include <algorithm>
#include <cmath>

#include "core/base/indices.h"
#include "core/draws/choose.h"
#include "core/stats/screen.h"

namespace infill {
namespace {

// A column takes all others up to the second number, if it has the rows. Of more it takes the
// first.
constexpr double most_screened = 100;
constexpr double most_predictors = 250;
constexpr double rows_per_further_predictor = 5;
// Shrunken levels cost fewer rows than free coefficients do.
constexpr int most_cost_of_factor = 3;
// A factor with more levels must show that it matters to a category, which it makes slow to fit.
constexpr int many_levels = 50;
constexpr double least_evidence_of_many = 2;
// The levels of all factors but the largest, whose cost grows with their square.
constexpr int most_levels = 600;

// The observed cells on each column's first scale, where no wild value decides a correlation.
Screen screen_scaled(const ScaledChain& state) {
  Table table = state.chain().data();
  std::vector<std::vector<double>> copies(table.width());
  for (int column = 0; column < table.width(); ++column) {
    copies[column].assign(table.columns[column].values, table.columns[column].values + table.rows);
    for (const int row : state.chain().rows(column).fit) {
      copies[column][row] = state.values(column, 0)[row];
    }
    table.columns[column].values = copies[column].data();
  }
  return {table, first_numbers(table.rows)};
}

// The best few of very many columns would fit a short column well by chance alone. Past this bar,
// chance fills a small part of the room.
double evidence_bar(double candidates, double room, double rows) {
  if (candidates <= room || rows > 10 * candidates) return -HUGE_VAL;
  const double chi_square = 2 * std::log(5 * candidates / std::max(room, 1.0));
  return (chi_square - 1) / std::sqrt(2.0);
}

bool varies(const Profile& profile) {
  return profile.binning.bins() > 1 || profile.levels.size() > 1;
}

std::vector<int> strongest(int column, const Screen& screen, const ScaledChain& state) {
  const Table& table = state.table();
  if (!varies(state.profile(column))) return {};
  const auto rows = static_cast<double>(state.chain().rows(column).fit.size());
  const double others = table.width() - 1;
  const bool takes_all = others <= std::min(most_predictors, rows / rows_per_further_predictor);
  double room = std::min((rows - 2) / 2, takes_all ? most_predictors : most_screened);
  const double bar = evidence_bar(others, room, rows);
  int levels = 0;
  int largest = 0;
  std::vector<int> kept;
  for (const int other : screen.rank(column, other_columns(table.width(), column))) {
    if (room < 1 || screen.evidence(column, other) < bar) break;
    const int own = table.columns[other].levels;
    if (!varies(state.profile(other)) || levels + own - std::max(largest, own) > most_levels ||
        (own > many_levels && table.columns[column].categorical() &&
         screen.evidence(column, other) < least_evidence_of_many)) {
      continue;
    }
    room -= std::clamp(own - 1, 1, most_cost_of_factor);
    levels += own;
    largest = std::max(largest, own);
    kept.push_back(other);
  }
  return kept;
}

// A column can matter a great deal and yet be unrelated on its own, as a baseline is to a change.
// It is then closely related to a strong predictor, so those bring their own strongest along.
std::vector<int> with_suppressors(int column, const std::vector<std::vector<int>>& ranked,
                                  const Screen& screen, const ScaledChain& state) {
  constexpr std::size_t strong = 5;
  constexpr std::size_t brought = 2;
  constexpr double least_evidence = 20;
  std::vector<int> kept = ranked[column];
  const std::size_t rows = state.chain().rows(column).fit.size();
  for (std::size_t rank = 0; rank < std::min(strong, ranked[column].size()); ++rank) {
    const int predictor = ranked[column][rank];
    for (std::size_t own = 0; own < std::min(brought, ranked[predictor].size()); ++own) {
      const int other = ranked[predictor][own];
      if (other != column && 2 * kept.size() < rows && state.table().columns[other].levels <= 2 &&
          screen.evidence(predictor, other) > least_evidence && !contains(kept, other)) {
        kept.push_back(other);
      }
    }
  }
  return kept;
}

}  // namespace

std::vector<std::vector<int>> rank_predictors(const ScaledChain& state) {
  const Screen screen = screen_scaled(state);
  std::vector<std::vector<int>> predictors(state.table().width());
  state.context().parallel_for(state.table().width(), [&](int column, int /*worker*/) {
    predictors[column] = strongest(column, screen, state);
  });
  std::vector<std::vector<int>> extended;
  extended.reserve(predictors.size());
  for (int column = 0; column < state.table().width(); ++column) {
    extended.push_back(with_suppressors(column, predictors, screen, state));
  }
  return extended;
}

std::vector<int> telling_rows(int column, const std::vector<int>& predictors, double least_share,
                              const ScaledChain& state) {
  constexpr std::size_t fewest_rows = 30;
  constexpr std::size_t rows_per_predictor = 4;
  std::vector<int> rows = state.chain().rows(column).fit;
  const auto share = static_cast<std::size_t>(least_share * static_cast<double>(rows.size()));
  const std::size_t enough = std::max(share, fewest_rows + rows_per_predictor * predictors.size());
  for (const int predictor : predictors) {
    std::vector<int> kept = those_of(
        rows, [&](int row) { return !is_missing(state.chain().data().at(row, predictor)); });
    if (kept.size() < enough) break;
    rows = std::move(kept);
  }
  return rows;
}

}  // namespace infill
