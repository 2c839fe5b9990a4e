#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "core/base/indices.h"
#include "core/base/random.h"
#include "core/relations/search.h"
#include "core/simd/multiply.h"
#include "core/stats/point_masses.h"
#include "core/stats/term.h"

namespace infill {
namespace {

constexpr int sample_rows = 2000;
// Up to this width all columns are searched together. Past it, each is searched with its neighbours
// by position and by correlation.
constexpr int narrow_table = 100;
constexpr int adjacent_columns = 6;  // on each side
constexpr int correlated_columns = 12;
constexpr int correlation_rows = 256;

// A sorted table would show few of its values in its first rows.
std::vector<int> mixed_rows(int count) {
  std::vector<int> rows = first_numbers(count);
  Random(1).sample_to_front(rows, std::min(count, sample_rows));
  rows.resize(std::min(count, sample_rows));
  return rows;
}

// A row for each column of the table, centred and of length 1, with 0 in the gaps.
Matrix unit_columns(const Table& table, std::vector<int> rows) {
  rows.resize(std::min<std::size_t>(rows.size(), correlation_rows));
  Matrix units(table.width(), static_cast<int>(rows.size()));
  Table numbers = table;
  for (int column = 0; column < table.width(); ++column) {
    numbers.columns[column].levels = 0;
    const Term term = standardised_term(numbers, column, rows);
    float* own = units.row(column);
    for (int place = 0; place < units.columns; ++place) {
      const double value = (table.at(rows[place], column) - term.centre) * term.factor;
      own[place] = is_missing(value) ? 0 : static_cast<float>(value);
    }
    const float length = std::sqrt(std::inner_product(own, own + units.columns, own, 1e-9F));
    std::for_each(own, own + units.columns, [&](float& value) { value /= length; });
  }
  return units;
}

std::vector<int> best_companions(int column, const float* correlations, int width) {
  std::vector<std::pair<float, int>> best(correlated_columns, {0, column});
  for (int other = 0; other < width; ++other) {
    const float strength = std::abs(correlations[other]);
    if (strength <= best.front().first || other == column) continue;
    best.front() = {strength, other};
    std::iter_swap(best.begin(), std::min_element(best.begin(), best.end()));
  }
  std::set<int> chosen;
  for (const auto& [strength, other] : best) chosen.insert(other);
  const int last = std::min(column + adjacent_columns, width - 1);
  for (int other = std::max(column - adjacent_columns, 0); other <= last; ++other) {
    chosen.insert(other);
  }
  chosen.erase(column);
  return {chosen.begin(), chosen.end()};
}

Companions choose_companions(const Table& table, const std::vector<int>& sample, Context& context) {
  const int width = table.width();
  Companions companions(width);
  if (width <= narrow_table) {
    for (int column = 0; column < width; ++column)
      companions[column] = other_columns(width, column);
    return companions;
  }
  constexpr int block = 64;
  const Matrix units = unit_columns(table, sample);
  context.parallel_for((width + block - 1) / block, [&](int task, int /*worker*/) {
    const int count = std::min(block, width - task * block);
    std::vector<float> products(static_cast<std::size_t>(count) * width);
    add_row_products(units.row_range(task * block, count), units, products.data(), width);
    for (int place = 0; place < count; ++place) {
      const int column = task * block + place;
      companions[column] = best_companions(column, &products[place * width], width);
    }
  });
  return companions;
}

Margin find_margin(const Table& table, int column, const std::vector<int>& sample) {
  constexpr PointMassRule rule{0.05, 10};
  Margin margin;
  std::vector<double> values = table.cells(column, complete_rows(table, sample, {column}));
  if (table.columns[column].categorical() || values.empty()) return margin;
  std::sort(values.begin(), values.end());
  margin.lowest = values.front();
  margin.highest = values.back();
  std::ptrdiff_t most = 0;
  for (const double mass : find_point_masses(values, rule)) {
    const std::ptrdiff_t count = std::count(values.begin(), values.end(), mass);
    if (count <= most || (mass != 0 && mass != margin.lowest && mass != margin.highest)) continue;
    most = count;
    margin.mass = mass;
  }
  values.erase(std::remove(values.begin(), values.end(), margin.mass), values.end());
  if (values.empty()) return {};
  margin.usual = values[values.size() / 2];
  return margin;
}

// For each column, the later ones to try it with. An identity already says all about its members.
Companions pairs_to_try(const Companions& companions, const std::vector<Relation>& identities) {
  Companions later(companions.size());
  for (int column = 0; column < static_cast<int>(companions.size()); ++column) {
    for (const int other : companions[column]) {
      later[std::min(column, other)].push_back(std::max(column, other));
    }
  }
  for (std::vector<int>& own : later) {
    std::sort(own.begin(), own.end());
    own.erase(std::unique(own.begin(), own.end()), own.end());
  }
  for (const Relation& identity : identities) {
    for (const int column : identity.columns) {
      std::vector<int>& own = later[column];
      for (const int other : identity.columns) {
        own.erase(std::remove(own.begin(), own.end(), other), own.end());
      }
    }
  }
  return later;
}

// "No job, so no hours" already says "hours, so a job".
void drop_contrapositive(const Relation& kept, Relation& other) {
  const auto fixes_mass = [&](const Limit& limit) { return limit.lowest == other.mass; };
  if (is_missing(kept.mass) && is_missing(other.mass)) {
    if (kept.limits.size() == 2 && other.limits.size() == 2) other.limits.clear();
  } else if (is_missing(kept.mass) || fixes_mass(kept.limits[1])) {
    if (std::any_of(kept.limits.begin(), kept.limits.end(), fixes_mass)) other.limits[1] = {};
  }
}

void search_pair(const PairSearch& search, const FinderOptions& options, int first, int second,
                 std::vector<Relation>& found) {
  if (search.table.columns[second].levels > search.table.columns[first].levels) {
    std::swap(first, second);
  }
  const std::optional<Relation> forward = find_look_up(search, first, second);
  std::optional<Relation> backward = find_look_up(search, second, first);
  for (const auto& own : {forward, backward}) {
    if (own && own->kind == RelationKind::nesting) return found.push_back(*own);
  }
  if (forward) found.push_back(*forward);
  if (forward && backward) drop_contrapositive(*forward, *backward);
  if (backward && limits_any(*backward)) found.push_back(*backward);
  std::optional<Relation> other;
  if (search.table.columns[second].categorical()) return;
  if (search.table.columns[first].categorical()) {
    if (!forward || !backward) other = find_cuts(search, first, second);
  } else if (options.kinds[first] == options.kinds[second]) {
    other = find_order(search, first, second, options.are_times[first] != 0);
  }
  if (other) found.push_back(*other);
}

// If a <= b and b <= c are kept, a <= c need not be.
void drop_implied_orders(std::vector<Relation>& found, int width) {
  std::vector<std::set<int>> above(width);
  for (const Relation& own : found) {
    if (own.kind == RelationKind::order) above[own.columns[0]].insert(own.columns[1]);
  }
  const auto is_implied = [&](const Relation& own) {
    if (own.kind != RelationKind::order) return false;
    const std::set<int>& between = above[own.columns[0]];
    return std::any_of(between.begin(), between.end(),
                       [&](int middle) { return above[middle].count(own.columns[1]) > 0; });
  };
  found.erase(std::remove_if(found.begin(), found.end(), is_implied), found.end());
}

// A cell that a rounded identity determines is only nearly known, and could break another relation.
// So such an identity shares no column with one that is exact or earlier.
void drop_entangled(std::vector<Relation>& found) {
  std::set<int> taken;
  for (const Relation& own : found) {
    if (own.tolerance == 0) taken.insert(own.columns.begin(), own.columns.end());
  }
  std::vector<Relation> kept;
  for (Relation& own : found) {
    const auto is_taken = [&](int column) { return taken.count(column) > 0; };
    if (own.tolerance > 0 && std::any_of(own.columns.begin(), own.columns.end(), is_taken))
      continue;
    taken.insert(own.columns.begin(), own.columns.end());
    kept.push_back(std::move(own));
  }
  found = std::move(kept);
}

}  // namespace

std::vector<int> complete_rows(const Table& table, std::vector<int> rows,
                               const std::vector<int>& columns) {
  for (const int column : columns) {
    const auto lacks = [&](int row) { return is_missing(table.at(row, column)); };
    rows.erase(std::remove_if(rows.begin(), rows.end(), lacks), rows.end());
  }
  return rows;
}

std::vector<Relation> find_relations(const Table& table, const FinderOptions& options,
                                     Context& context) {
  const int width = table.width();
  const std::vector<int> sample = mixed_rows(table.rows);
  const Companions companions = choose_companions(table, sample, context);
  std::vector<Relation> found = find_identities(table, sample, companions, options.steps, context);

  std::vector<Margin> margins(width);
  context.parallel_for(width, [&](int column, int /*worker*/) {
    margins[column] = find_margin(table, column, sample);
  });
  const std::vector<int> all_rows = first_numbers(table.rows);
  const PairSearch search{table, sample, all_rows, margins, surprise_needed(2 * std::log(width))};
  const Companions later = pairs_to_try(companions, found);
  std::vector<std::vector<Relation>> by_column(width);
  context.parallel_for(width, [&](int column, int /*worker*/) {
    for (const int other : later[column]) {
      context.check();
      search_pair(search, options, column, other, by_column[column]);
    }
  });
  for (const auto& own : by_column) found.insert(found.end(), own.begin(), own.end());
  drop_implied_orders(found, width);
  drop_entangled(found);
  return found;
}

}  // namespace infill
