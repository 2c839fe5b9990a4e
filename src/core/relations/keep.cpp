#include "core/relations/keep.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/indices.h"
#include "core/relations/row_equations.h"
#include "core/relations/row_repair.h"

namespace infill {
namespace {

// Columns that relations join, directly or not. Its relations number them from 0.
struct Group {
  std::vector<int> columns;
  Table table;
  std::vector<Relation> relations;
  std::vector<Domain> domains;
};

std::vector<Group> split_groups(const Table& table, const std::vector<Relation>& relations,
                                const std::vector<Domain>& domains) {
  std::vector<int> parents = first_numbers(table.width());
  const auto root_of = [&](int column) {
    while (parents[column] != column) column = parents[column] = parents[parents[column]];
    return column;
  };
  for (const Relation& relation : relations) {
    for (const int column : relation.columns) {
      parents[root_of(column)] = root_of(relation.columns.front());
    }
  }
  std::map<int, Group> by_root;
  std::vector<int> places(table.width());
  for (int column = 0; column < table.width(); ++column) {
    Group& group = by_root[root_of(column)];
    places[column] = group.table.width();
    group.columns.push_back(column);
    group.table.rows = table.rows;
    group.table.columns.push_back(table.columns[column]);
    group.domains.push_back(domains[column]);
  }
  for (Relation relation : relations) {
    Group& group = by_root[root_of(relation.columns.front())];
    for (int& column : relation.columns) column = places[column];
    group.relations.push_back(std::move(relation));
  }
  std::vector<Group> groups;
  groups.reserve(by_root.size());
  for (auto& [root, group] : by_root) groups.push_back(std::move(group));
  return groups;
}

// Calls change(row number, row, probabilities) for each row of the group, with its
// fills in the gaps, and takes them back afterwards.
template <typename Change>
void change_rows(const Group& group, Fills& fills, Context& context, const Change& change) {
  const int width = group.table.width();
  std::vector<std::size_t> cells(width);
  OpenRow row{std::vector<double>(width), std::vector<char>(width)};
  std::vector<const float*> probabilities(width);
  for (int number = 0; number < group.table.rows; ++number) {
    if (number % 256 == 0) context.check();
    for (int column = 0; column < width; ++column) {
      const ColumnFills& own = fills[group.columns[column]];
      const bool open = is_missing(group.table.at(number, column));
      row.open[column] = static_cast<char>(open);
      row.values[column] = open ? own.values[cells[column]] : group.table.at(number, column);
      probabilities[column] =
          open && !own.probabilities.empty()
              ? &own.probabilities[cells[column] * group.table.columns[column].levels]
              : nullptr;
    }
    change(number, row, probabilities);
    for (int column = 0; column < width; ++column) {
      if (!is_missing(group.table.at(number, column))) continue;
      fills[group.columns[column]].values[cells[column]++] = row.values[column];
    }
  }
}

}  // namespace

Fills deduce_cells(const Table& table, const std::vector<Relation>& relations,
                   const std::vector<Domain>& domains, Context& context) {
  Fills fills(table.width());
  for (int column = 0; column < table.width(); ++column) {
    fills[column].values.assign(table.missing_rows(column).size(), NAN);
  }
  const std::vector<Group> groups = split_groups(table, relations, domains);
  context.parallel_for(static_cast<int>(groups.size()), [&](int index, int /*worker*/) {
    const Group& group = groups[index];
    const RowEquations equations(group.table, group.relations, group.domains);
    change_rows(group, fills, context,
                [&](int /*number*/, OpenRow& row, const auto& /*probabilities*/) {
                  equations.deduce(row);
                });
  });
  return fills;
}

RowFlags keep_relations(const Table& table, const std::vector<Relation>& relations,
                        const std::vector<Domain>& domains, bool draws, const Random& random,
                        Fills& fills, Context& context) {
  const std::vector<Group> groups = split_groups(table, relations, domains);
  std::vector<RowFlags> listed(groups.size());  // as row numbers
  context.parallel_for(static_cast<int>(groups.size()), [&](int index, int /*worker*/) {
    const Group& group = groups[index];
    Random stream = random.stream(index);
    RowRepair repair(group.table, group.relations, group.domains, draws ? &stream : nullptr);
    change_rows(group, fills, context, [&](int number, OpenRow& row, const auto& probabilities) {
      if (repair.mend(row, probabilities)) listed[index].forced.push_back(number);
      if (repair.breaks_any(row.values)) listed[index].broken.push_back(number);
    });
  });
  RowFlags flags{std::vector<int>(table.rows), std::vector<int>(table.rows)};
  for (const RowFlags& own : listed) {
    for (const int row : own.forced) flags.forced[row] = 1;
    for (const int row : own.broken) flags.broken[row] = 1;
  }
  return flags;
}

}  // namespace infill
