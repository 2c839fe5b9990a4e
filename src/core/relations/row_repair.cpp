#include "core/relations/row_repair.h"

#include <algorithm>
#include <climits>

namespace infill {
namespace {

constexpr int most_moves = 24;    // in one repair
constexpr int most_trials = 200;  // for one row
constexpr std::size_t branches = 4;
// A wrong category is a whole error, so categories move less readily than their odds alone say.
constexpr double category_cost = 2;
constexpr double beyond_range_cost = 10;
// Above any loss of likelihood, so that the few branches go to moves that can mend the whole row.
constexpr double contradiction_cost = 100;

bool has_source(const Relation& relation) {
  return relation.kind != RelationKind::identity && relation.kind != RelationKind::order;
}

const Limit& limit_of(const Relation& relation, double source) {
  const double state = is_missing(relation.mass) ? source : source != relation.mass;
  return relation.limits[static_cast<std::size_t>(state)];
}

}  // namespace

RowRepair::RowRepair(const Table& table, const std::vector<Relation>& relations,
                     const std::vector<Domain>& domains, Random* random)
    : table_(table),
      relations_(relations),
      domains_(domains),
      equations_(table, relations, domains),
      random_(random) {}

bool RowRepair::mend(OpenRow& row, const std::vector<const float*>& probabilities) {
  start_ = row;
  if (std::count(row.open.begin(), row.open.end(), 1) == 0) return false;
  probabilities_ = &probabilities;
  best_score_ = {INT_MAX, 0};
  budget_ = most_trials;
  forced_ = false;
  search(start_, 0, most_moves);
  row.values = best_;
  for (int column = 0; column < table_.width(); ++column) {
    const bool is_drawn = table_.columns[column].categorical() && domains_[column].is_modelled;
    forced_ = forced_ || (is_drawn && best_[column] != start_.values[column]);
  }
  return forced_;
}

bool RowRepair::breaks_any(const std::vector<double>& values) const {
  return std::any_of(relations_.begin(), relations_.end(),
                     [&](const Relation& relation) { return is_broken(relation, values); });
}

// A cell that has moved is closed to the identities, but a later move may take it further.
void RowRepair::search(const OpenRow& row, double cost, int depth) {  // NOLINT(misc-no-recursion)
  OpenRow solved = row;
  equations_.start_from(*probabilities_, solved);
  forced_ = equations_.solve(solved, random_) || forced_;
  int count = 0;
  int hopeless = 0;  // with no cell that may change
  std::vector<Move> moves;
  for (const Relation& relation : relations_) {
    if (!is_broken(relation, solved.values)) continue;
    ++count;
    const auto is_open = [&](int column) { return start_.open[column] != 0; };
    if (std::none_of(relation.columns.begin(), relation.columns.end(), is_open)) ++hopeless;
    if (moves.empty()) moves = moves_for(relation, solved.values);
  }
  if (std::pair(count, cost) < best_score_) {
    best_score_ = {count, cost};
    best_ = solved.values;
  }
  forced_ = forced_ || !moves.empty();
  for (const Move& move : moves) {
    const bool is_too_dear =
        best_score_.first <= hopeless && cost + move.cost >= best_score_.second;
    if (depth == 0 || --budget_ < 0 || is_too_dear) return;
    // Undoing a move would go round in circles.
    if (row.open[move.column] == 0 && table_.columns[move.column].categorical()) continue;
    if (row.open[move.column] == 0 &&
        (move.value - row.values[move.column]) *
                (row.values[move.column] - start_.values[move.column]) <
            0) {
      continue;
    }
    OpenRow moved = row;
    moved.values[move.column] = move.value;
    moved.open[move.column] = 0;
    search(moved, cost + move.cost, depth - 1);
  }
}

bool RowRepair::admits(const Limit& limit, int target, double value) const {
  const double slack = domains_[target].slack();
  return value >= limit.lowest - slack && value <= limit.highest + slack &&
         !(std::abs(value - limit.barred) <= slack);
}

// Whether the move gives a source a state that one of the row's observed cells rules out.
bool RowRepair::contradicts_row(const Move& move) const {
  return std::any_of(relations_.begin(), relations_.end(), [&](const Relation& relation) {
    if (!has_source(relation) || relation.columns[0] != move.column) return false;
    const int target = relation.columns[1];
    return start_.open[target] == 0 &&
           !admits(limit_of(relation, move.value), target, start_.values[target]);
  });
}

bool RowRepair::is_broken(const Relation& relation, const std::vector<double>& values) const {
  const std::vector<int>& columns = relation.columns;
  if (relation.kind == RelationKind::identity) {
    return std::abs(RowEquations::remainder(relation, values)) > relation.tolerance;
  }
  if (relation.kind != RelationKind::order) {
    return !admits(limit_of(relation, values[columns[0]]), columns[1], values[columns[1]]);
  }
  // On a grid a tie stays one when the values are decoded. Elsewhere it needs a margin.
  const Domain& late = domains_[columns[1]];
  const bool has_gap = start_.open[columns[0]] != 0 || start_.open[columns[1]] != 0;
  const bool may_tie = relation.constant == 0 && (late.support.step > 0 || !has_gap);
  return values[columns[1]] - values[columns[0]] < (may_tie ? -late.slack() : late.slack() / 2);
}

// The first value that the column can hold from `from` on, going up (1) or down (-1).
double RowRepair::first_value(int column, double from, double direction) const {
  const Domain& domain = domains_[column];
  const double nearest = domain.support.nearest(from);
  const auto falls_short = [&](double value) {
    return (from - value) * direction > domain.slack();
  };
  if (!falls_short(nearest)) return nearest;
  double best = NAN;
  for (const double code : domain.support.codes) {
    if (!falls_short(code) && !(code * direction >= best * direction)) best = code;
  }
  if (domain.support.codes.empty()) return nearest + direction * domain.support.step;
  return is_missing(best) ? from : best;
}

void RowRepair::offer(int column, double value, std::vector<Move>& moves) const {
  const Column& own = table_.columns[column];
  if (start_.open[column] == 0 || !(value >= own.lower && value <= own.upper)) return;
  const Domain& domain = domains_[column];
  if (!own.categorical()) {
    const double distance = (value - start_.values[column]) / domain.deviation;
    const bool beyond = value < domain.low - domain.slack() || value > domain.high + domain.slack();
    const double cost = domain.is_modelled ? distance * distance / 2 : 0;
    return moves.push_back({cost + (beyond ? beyond_range_cost : 0), column, value});
  }
  const auto chance = [&](double level) {
    const auto place = static_cast<std::size_t>(level);
    const float* given = (*probabilities_)[column];
    return (given != nullptr ? given[place] : 0) + 1e-3 * domain.frequencies[place] + 1e-9;
  };
  double loss = std::log(chance(start_.values[column]) / chance(value));
  // Gumbel noise makes the cheapest level a draw in proportion to the chances.
  if (random_ != nullptr) loss += std::log(-std::log(random_->uniform()));
  moves.push_back({category_cost * std::log1p(std::exp(loss)), column, value});
}

std::vector<RowRepair::Move> RowRepair::moves_for(const Relation& relation,
                                                  const std::vector<double>& values) const {
  std::vector<Move> moves;
  if (relation.kind == RelationKind::identity) return moves;
  const int source = relation.columns[0];
  const int target = relation.columns[1];
  if (relation.kind == RelationKind::order) {
    const double least = std::max(relation.constant, domains_[target].slack());
    offer(target, first_value(target, values[source] + least, 1), moves);
    offer(source, first_value(source, values[target] - least, -1), moves);
  } else {
    const Limit& limit = limit_of(relation, values[source]);
    const bool bars = !is_missing(limit.barred);
    offer(target, bars ? relation.usual : std::clamp(values[target], limit.lowest, limit.highest),
          moves);
    if (!is_missing(relation.mass)) {
      offer(source, values[source] == relation.mass ? relation.usual : relation.mass, moves);
    }
    for (int level = 0; level < table_.columns[source].levels; ++level) {
      if (admits(relation.limits[level], target, values[target])) offer(source, level, moves);
    }
    for (Move& move : moves) {
      if (contradicts_row(move)) move.cost += contradiction_cost;
    }
  }
  std::stable_sort(moves.begin(), moves.end(),
                   [](const Move& one, const Move& two) { return one.cost < two.cost; });
  moves.resize(std::min(moves.size(), branches));
  return moves;
}

}  // namespace infill
