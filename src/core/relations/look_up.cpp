#include <algorithm>
#include <map>

#include "core/relations/search.h"
#include "core/stats/collinear.h"

namespace infill {
namespace {

// However surprising, fewer rows than this cannot tell "always" from "nearly always".
constexpr int fewest_rows = 25;
// A strong association also empties a rare cell of a cross table, so one state needs this many
// times the surprise that would rule out independence.
constexpr double association_factor = 2;

// What the target is in the rows of one state of the source.
struct StateRows {
  int rows = 0;
  double value = NAN;  // the first
  bool varies = false;
  bool meets_mass = false;
};

// Empty as soon as no state can limit the target.
std::vector<StateRows> scan_states(const PairSearch& search, int source, int target,
                                   const std::vector<int>& rows) {
  const Column& column = search.table.columns[source];
  const double mass = search.margins[source].mass;
  // With two states, a barred mass is found from the other side.
  const double barred = column.levels > 2 ? search.margins[target].mass : NAN;
  std::vector<StateRows> states(std::max(column.levels, 2));
  std::size_t open = states.size();
  for (const int row : rows) {
    const double value = search.table.at(row, target);
    if (is_missing(column.values[row] + value)) continue;
    const double level = column.categorical() ? column.values[row] : column.values[row] != mass;
    StateRows& state = states[static_cast<int>(level)];
    if (state.varies && state.meets_mass) continue;
    if (state.rows++ == 0) state.value = value;
    state.varies = state.varies || value != state.value;
    state.meets_mass = state.meets_mass || value == barred || is_missing(barred);
    if (state.varies && state.meets_mass && --open == 0) return {};
  }
  return states;
}

// The rows in which both are observed, in all and for some values of the target.
struct ValueCounts {
  ValueCounts(const Table& table, int source, int target, const std::vector<double>& values) {
    for (const double value : values) {
      if (!is_missing(value)) of[value] = 0;
    }
    for (int row = 0; row < table.rows; ++row) {
      if (is_missing(table.at(row, source) + table.at(row, target))) continue;
      ++total;
      const auto entry = of.find(table.at(row, target));
      if (entry != of.end()) ++entry->second;
    }
  }

  // That `rows` rows, drawn without replacement, all come from `favoured` of them.
  double surprise(int rows, double favoured) const {
    double sum = 0;
    for (int drawn = 0; drawn < rows; ++drawn)
      sum += std::log((total - drawn) / (favoured - drawn));
    return sum;
  }

  double total = 0;
  std::map<double, double> of;
};

bool is_nesting(const std::vector<StateRows>& states, const ValueCounts& counts, double needed) {
  double surprise = 0;
  int repeats = 0;
  for (const StateRows& state : states) {
    if (state.varies) return false;
    if (state.rows == 0) continue;
    repeats += state.rows - 1;
    surprise += (state.rows - 1) * std::log(counts.total / counts.of.at(state.value));
  }
  return repeats >= fewest_rows && surprise >= association_factor * needed;
}

Limit structural_limit(const StateRows& state, const ValueCounts& counts, double mass,
                       double needed) {
  if (state.rows < fewest_rows || (state.varies && state.meets_mass)) return {};
  const double favoured =
      state.varies ? counts.total - counts.of.at(mass) : counts.of.at(state.value);
  if (counts.surprise(state.rows, favoured) < association_factor * needed) return {};
  return state.varies ? Limit{-HUGE_VAL, HUGE_VAL, mass} : Limit{state.value, state.value};
}

bool is_exception(const Limit& limit, double value) {
  return value < limit.lowest || value > limit.highest || value == limit.barred;
}

// The share of exceptions to `limit` in the other level that comes nearest to having none.
double nearest_level_share(const Table& table, int source, int target, const Limit& limit) {
  constexpr double fewest_compared = 10;
  std::vector<double> rows(table.columns[source].levels);
  std::vector<double> exceptions(rows.size());
  for (int row = 0; row < table.rows; ++row) {
    if (is_missing(table.at(row, source) + table.at(row, target))) continue;
    const auto level = static_cast<std::size_t>(table.at(row, source));
    ++rows[level];
    exceptions[level] += is_exception(limit, table.at(row, target)) ? 1 : 0;
  }
  double share = 1;
  for (std::size_t level = 0; level < rows.size(); ++level) {
    if (rows[level] < fewest_compared || exceptions[level] == 0) continue;
    share = std::min(share, exceptions[level] / rows[level]);
  }
  return share;
}

// The same among the quarter of the rows off a number's point mass that are nearest to it.
double nearest_rows_share(const PairSearch& search, int source, int target, const Limit& limit) {
  const auto distance = [&](int row) {
    return std::abs(search.table.at(row, source) - search.margins[source].mass);
  };
  std::vector<int> rows = complete_rows(search.table, search.sample, {source, target});
  const auto is_at_mass = [&](int row) { return distance(row) == 0; };
  rows.erase(std::remove_if(rows.begin(), rows.end(), is_at_mass), rows.end());
  std::stable_sort(rows.begin(), rows.end(),
                   [&](int one, int two) { return distance(one) < distance(two); });
  rows.resize((rows.size() + 3) / 4);
  double exceptions = 0;
  for (const int row : rows)
    exceptions += is_exception(limit, search.table.at(row, target)) ? 1 : 0;
  return exceptions / std::max(static_cast<double>(rows.size()), 1.0);
}

// Under a strong association, exceptions thin out from state to state until a sample shows none.
// A structural zero comes at once.
bool is_abrupt(const PairSearch& search, const Relation& relation, const Limit& limit, int state,
               int rows) {
  constexpr double least_share = 0.4;
  const int source = relation.columns[0];
  const int levels = search.table.columns[source].levels;
  if (levels == 2 || (levels == 0 && state == 1)) return true;
  const double share = levels > 0
                           ? nearest_level_share(search.table, source, relation.columns[1], limit)
                           : nearest_rows_share(search, source, relation.columns[1], limit);
  return share >= least_share && -rows * std::log1p(-share) >= association_factor * search.needed;
}

bool may_limit(const std::vector<StateRows>& states) {
  const auto is_fixed = [](const StateRows& state) { return !state.varies; };
  const auto may_be_structural = [](const StateRows& state) {
    return state.rows >= fewest_rows && !(state.varies && state.meets_mass);
  };
  return !states.empty() && (std::all_of(states.begin(), states.end(), is_fixed) ||
                             std::any_of(states.begin(), states.end(), may_be_structural));
}

}  // namespace

std::optional<Relation> find_look_up(const PairSearch& search, int source, int target) {
  const bool has_levels = search.table.columns[source].categorical();
  const Margin& margin = search.margins[source];
  if (!has_levels && is_missing(margin.mass)) return {};
  if (scan_states(search, source, target, search.sample).empty()) return {};
  const std::vector<StateRows> states = scan_states(search, source, target, search.all_rows);
  if (!may_limit(states)) return {};
  const double target_mass = search.margins[target].mass;
  std::vector<double> values{target_mass};
  for (const StateRows& state : states) values.push_back(state.value);
  const ValueCounts counts(search.table, source, target, values);

  const bool nested = has_levels && is_nesting(states, counts, search.needed);
  Relation relation{nested ? RelationKind::nesting : RelationKind::structure, {source, target}};
  relation.mass = margin.mass;
  relation.usual = has_levels ? search.margins[target].usual : margin.usual;
  const double needed = search.needed + std::log(states.size());
  for (const StateRows& state : states) {
    if (nested) {
      relation.limits.push_back(state.rows > 0 ? Limit{state.value, state.value} : Limit{});
      continue;
    }
    const Limit limit = structural_limit(state, counts, target_mass, needed);
    const auto number = static_cast<int>(relation.limits.size());
    const bool is_kept = limit.is_set() && is_abrupt(search, relation, limit, number, state.rows);
    relation.limits.push_back(is_kept ? limit : Limit{});
  }
  if (!limits_any(relation)) return {};
  return relation;
}

std::optional<Relation> find_cuts(const PairSearch& search, int source, int target) {
  // Clusters that lie apart are no cuts: the stretches must cover most of the range.
  constexpr double least_covered = 0.9;
  constexpr int fewest_cut_rows = 2 * fewest_rows;
  const Table& table = search.table;
  if (!decides(table, search.sample, target, source)) return {};
  if (!decides(table, search.all_rows, target, source)) return {};
  const std::vector<int> rows = complete_rows(table, search.all_rows, {source, target});
  std::vector<Limit> limits(table.columns[source].levels, {HUGE_VAL, -HUGE_VAL});
  Limit range{HUGE_VAL, -HUGE_VAL};
  double step = 1;
  for (const int row : rows) {
    const double value = table.at(row, target);
    for (Limit* own : {&range, &limits[static_cast<int>(table.at(row, source))]}) {
      *own = {std::min(own->lowest, value), std::max(own->highest, value)};
    }
    if (value != std::floor(value)) step = 0;
  }
  double covered = 0;
  for (Limit& limit : limits) {
    if (limit.lowest > limit.highest) {
      limit = {};
      continue;
    }
    covered += limit.highest - limit.lowest + step;
    if (limit.lowest == range.lowest) limit.lowest = -HUGE_VAL;
    if (limit.highest == range.highest) limit.highest = HUGE_VAL;
  }
  const bool covers = covered >= least_covered * (range.highest - range.lowest + step);
  if (rows.size() < fewest_cut_rows || !covers) return {};
  return Relation{RelationKind::cuts, {source, target}, {}, 0, limits};
}

}  // namespace infill
