#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/relations/orthogonal.h"
#include "core/relations/search.h"

// Gaps leave few rows in which many columns are all observed, so three searches propose sets of
// members: among all well observed columns at once, by forward selection for each column, and among
// sums of adjacent columns.
namespace infill {
namespace {

using Members = std::vector<int>;

constexpr std::size_t spare_rows = 4;  // beyond one for each column
constexpr std::size_t most_at_once = 250;
constexpr std::size_t selection_rows = 200;
constexpr std::size_t most_selected = 12;
constexpr double least_selection_score = 3;  // a chi-square
constexpr std::size_t longest_sum = 200;

// A column of two levels counts as 0 and 1.
bool is_number(const Table& table, int column, const std::vector<int>& sample) {
  if (table.columns[column].levels > 2) return false;
  double first = NAN;
  return std::any_of(sample.begin(), sample.end(), [&](int row) {
    if (is_missing(first)) first = table.at(row, column);
    return first < table.at(row, column) || first > table.at(row, column);
  });
}

// `target`, and those of `added` that it depends on, in ascending order.
Members members_of(const OrthogonalColumns& columns, const OrthogonalColumns::Rest& rest,
                   const std::vector<int>& added, int target) {
  const std::vector<double> slopes = columns.slopes(rest);
  Members members{target};
  for (std::size_t place = 0; place < added.size(); ++place) {
    if (slopes[place] != 0) members.push_back(added[place]);
  }
  std::sort(members.begin(), members.end());
  return members;
}

// Adds the sets that depend on each other, and says whether none of `numbers` even nearly does.
bool search_at_once(const Table& table, std::vector<int> rows, const std::vector<int>& numbers,
                    std::set<Members>& proposed) {
  std::vector<std::pair<std::size_t, int>> by_gaps;
  by_gaps.reserve(numbers.size());
  for (const int column : numbers) {
    by_gaps.emplace_back(rows.size() - complete_rows(table, rows, {column}).size(), column);
  }
  std::sort(by_gaps.begin(), by_gaps.end());
  std::vector<int> chosen;
  for (const auto& [gaps, column] : by_gaps) {
    std::vector<int> fewer = complete_rows(table, rows, {column});
    if (chosen.size() == most_at_once || fewer.size() < 2 * chosen.size() + spare_rows) break;
    rows = std::move(fewer);
    chosen.push_back(column);
  }
  rows.resize(std::min(rows.size(), selection_rows + 2 * chosen.size()));
  std::sort(chosen.begin(), chosen.end());
  OrthogonalColumns columns;
  std::vector<int> added;
  bool is_any_close = false;
  for (const int column : chosen) {
    OrthogonalColumns::Rest rest = columns.rest_of(table.cells(column, rows));
    is_any_close = is_any_close || rest.is_small_beside(rest.whole_length);
    if (!rest.vanishes()) {
      columns.add(std::move(rest));
      added.push_back(column);
    } else if (rest.whole_length > 0) {
      proposed.insert(members_of(columns, rest, added, column));
    }
  }
  return added.size() == numbers.size() && !is_any_close;
}

// About the chi-square of a column's partial correlation with `residuals`, over its observed cells.
double selection_score(std::vector<double> values, const OrthogonalColumns& columns,
                       const OrthogonalColumns::Rest& residuals) {
  const auto rows = static_cast<int>(values.size());
  double observed = 0;
  double total = 0;
  for (const double value : values) {
    observed += is_missing(value) ? 0 : 1;
    total += is_missing(value) ? 0 : value;
  }
  const double mean = total / observed;
  for (double& value : values) value = is_missing(value) ? 0 : value - mean;
  const double squares = inner_product(values.data(), values.data(), rows);
  double explained = 0;
  for (const OrthogonalColumns::Rest& own : columns.basis) {
    explained +=
        std::pow(inner_product(values.data(), own.values.data(), rows), 2) * rows / observed;
  }
  // Gaps blur what is left of a column by about their share.
  const double left = std::max(squares - explained, squares * (1e-12 + (1 - observed / rows) / 2));
  const double product = inner_product(values.data(), residuals.values.data(), rows);
  return left > 0 ? rows * product * product / (left * residuals.length * residuals.length) : 0;
}

// Forward selection for one column, on the rows that are left after each step.
std::vector<Members> select_forward(const Table& table, const std::vector<int>& sample, int target,
                                    std::vector<int> candidates, const std::vector<double>& steps) {
  std::vector<Members> proposed;
  std::vector<int> selected;
  while (selected.size() <= most_selected) {
    selected.push_back(target);
    std::vector<int> rows = complete_rows(table, sample, selected);
    selected.pop_back();
    if (rows.size() < selected.size() + spare_rows) break;
    rows.resize(std::min(rows.size(), selection_rows));
    OrthogonalColumns columns;
    std::vector<int> added;
    for (const int column : selected) {
      OrthogonalColumns::Rest rest = columns.rest_of(table.cells(column, rows));
      if (rest.vanishes()) continue;
      columns.add(std::move(rest));
      added.push_back(column);
    }
    const OrthogonalColumns::Rest residuals = columns.rest_of(table.cells(target, rows));
    if (residuals.vanishes()) {
      if (residuals.whole_length == 0) break;
      proposed.push_back(members_of(columns, residuals, added, target));
      // A copy would hide the column's other relations.
      if (selected.size() > 1 || proposed.size() > most_selected) break;
      selected.clear();
      continue;
    }
    if (Members near = propose_rounded(columns, residuals, added, target, steps); near.size() > 1) {
      proposed.push_back(std::move(near));
    }
    std::vector<double> scores(candidates.size());
    std::transform(candidates.begin(), candidates.end(), scores.begin(), [&](int column) {
      return selection_score(table.cells(column, rows), columns, residuals);
    });
    const auto best = std::max_element(scores.begin(), scores.end());
    if (best == scores.end() || *best < least_selection_score) break;
    selected.push_back(candidates[best - scores.begin()]);
    candidates.erase(candidates.begin() + (best - scores.begin()));
  }
  return proposed;
}

// Whether `sums` less the column `total`, if there is one, is the same in two or more rows.
bool is_constant(const Table& table, const std::vector<int>& rows, const std::vector<double>& sums,
                 int total) {
  double first = NAN;
  int count = 0;
  for (const int row : rows) {
    const double rest = sums[row] - (total < 0 ? 0 : table.at(row, total));
    if (is_missing(rest)) continue;
    if (count++ == 0) first = total < 0 ? rest : 0;
    if (std::abs(rest - first) > 1e-9 * std::abs(sums[row])) return false;
  }
  return count > 1;
}

// The shortest run of numbers from `first` on that adds up to a constant or to one of `totals`.
std::optional<Relation> search_sums(const Table& table, const std::vector<int>& sample,
                                    const std::vector<int>& numbers, std::size_t first,
                                    const std::vector<int>& totals, std::vector<double>& sums) {
  std::vector<int> rows = sample;
  for (const int row : rows) sums[row] = 0;
  Members run;
  for (std::size_t last = first; last < std::min(numbers.size(), first + longest_sum); ++last) {
    run.push_back(numbers[last]);
    rows = complete_rows(table, std::move(rows), {numbers[last]});
    if (rows.size() < spare_rows) break;
    if (run.size() == 2 * most_selected) rows.resize(std::min(rows.size(), 4 * spare_rows));
    for (const int row : rows) sums[row] += table.at(row, numbers[last]);
    if (run.size() < 2) continue;
    std::vector<int> tried{-1};
    if (last + 1 < numbers.size()) tried.push_back(numbers[last + 1]);
    if (first > 0) tried.push_back(numbers[first - 1]);
    if (run.size() < 2 * most_selected) tried.insert(tried.end(), totals.begin(), totals.end());
    for (const int total : tried) {
      if (total >= run.front() && total <= run.back()) continue;
      if (!is_constant(table, rows, sums, total)) continue;
      Members members = run;
      std::vector<double> coefficients(run.size(), 1);
      if (total >= 0) {
        members.push_back(total);
        coefficients.push_back(-1);
      }
      if (auto found = confirm_identity(table, members, coefficients)) return found;
    }
  }
  return {};
}

// Keeps, the shortest first, those that do not follow from the others.
std::vector<Relation> independent(std::vector<Relation> found) {
  using Sparse = std::map<int, double>;
  std::stable_sort(found.begin(), found.end(), [](const Relation& one, const Relation& two) {
    return one.columns.size() < two.columns.size();
  });
  std::map<int, Sparse> by_last;  // in echelon form
  std::vector<Relation> kept;
  for (Relation& relation : found) {
    Sparse rest;
    for (std::size_t place = 0; place < relation.columns.size(); ++place) {
      rest[relation.columns[place]] = relation.coefficients[place];
    }
    while (!rest.empty() && by_last.count(rest.rbegin()->first) > 0) {
      const Sparse& earlier = by_last[rest.rbegin()->first];
      const double ratio = rest.rbegin()->second / earlier.rbegin()->second;
      for (const auto& [column, coefficient] : earlier) {
        const double left = rest[column] -= ratio * coefficient;
        if (std::abs(left) < 1e-7 * std::abs(ratio * coefficient)) rest.erase(column);
      }
    }
    if (rest.empty()) continue;
    by_last[rest.rbegin()->first] = rest;
    kept.push_back(std::move(relation));
  }
  return kept;
}

}  // namespace

std::vector<Relation> find_identities(const Table& table, const std::vector<int>& sample,
                                      const Companions& companions,
                                      const std::vector<double>& steps, Context& context) {
  std::vector<int> numbers;
  for (int column = 0; column < table.width(); ++column) {
    if (is_number(table, column, sample)) numbers.push_back(column);
  }
  std::set<Members> proposed;
  if (search_at_once(table, sample, numbers, proposed)) return {};

  const auto count = static_cast<int>(numbers.size());
  std::vector<std::vector<Members>> selected(count);
  std::vector<std::optional<Relation>> confirmed(count);
  std::vector<std::vector<double>> sums(context.threads(), std::vector<double>(table.rows));
  context.parallel_for(count, [&](int place, int worker) {
    const std::vector<int>& own = companions[numbers[place]];
    std::vector<int> others;
    std::copy_if(own.begin(), own.end(), std::back_inserter(others), [&](int column) {
      return std::binary_search(numbers.begin(), numbers.end(), column);
    });
    selected[place] = select_forward(table, sample, numbers[place], others, steps);
    confirmed[place] = search_sums(table, sample, numbers, place, others, sums[worker]);
  });
  for (const std::vector<Members>& own : selected) proposed.insert(own.begin(), own.end());
  std::vector<Relation> rounded;
  for (const Members& members : proposed) {
    context.check();
    confirmed.push_back(confirm_identity(table, members));
    if (confirmed.back()) continue;
    if (auto own = confirm_rounded_identity(table, members, steps)) rounded.push_back(*own);
  }
  std::vector<Relation> found;
  for (std::optional<Relation>& own : confirmed) {
    if (own) found.push_back(std::move(*own));
  }
  found = independent(std::move(found));
  found.insert(found.end(), rounded.begin(), rounded.end());
  return found;
}

}  // namespace infill
