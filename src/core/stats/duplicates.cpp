#include "core/stats/duplicates.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "core/base/fields.h"
#include "core/base/indices.h"
#include "core/base/row_blocks.h"

namespace infill {
namespace {

constexpr double no_evidence = -std::numeric_limits<double>::infinity();

struct ColumnIndex {
  Span<double> sorted;  // the observed values
  Span<int> rows;       // and where each is
};

struct DuplicateIndex {
  DuplicateIndex(Span<std::uint8_t> bytes, std::size_t width) : columns(width) {
    Archive archive(bytes);
    cells = archive.root().read<double>("cells");
    const Record record = archive.root().record("columns");
    for (ColumnIndex& column : columns) {
      column = {record.read<double>("sorted"), record.read<int>("rows")};
      require_intact(column.rows.size == column.sorted.size);
    }
  }

  const double* row(int index) const {
    const std::size_t start = static_cast<std::size_t>(index) * columns.size();
    require_intact(index >= 0 && start + columns.size() <= cells.size);
    return cells.data + start;
  }

  Span<double> cells;  // row after row
  std::vector<ColumnIndex> columns;
};

struct Duplicate {
  const double* cells;
  double evidence;
};

class DuplicateSearch {
 public:
  DuplicateSearch(const DuplicateIndex& index, const Table& table)
      : index_(index), table_(table), cells_(table.width()), surprises_(table.width()) {}

  // Looks only among the rows that share one of the row's few rarest values, which bounds the work.
  const std::vector<Duplicate>& find(int row) {
    constexpr std::size_t most_lists = 4;
    look_up(row);
    sort_by(lists_, [](Span<int> list) { return list.size; });
    lists_.resize(std::min(lists_.size(), most_lists));
    duplicates_.clear();
    for (const Span<int> list : lists_) {
      for (const int candidate : list) consider(index_.row(candidate));
    }
    return duplicates_;
  }

 private:
  void look_up(int row) {
    constexpr std::size_t longest_list = 128;
    lists_.clear();
    for (int column = 0; column < table_.width(); ++column) {
      cells_[column] = table_.at(row, column);
      if (is_missing(cells_[column])) continue;
      const ColumnIndex& own = index_.columns[column];
      const auto range = std::equal_range(own.sorted.begin(), own.sorted.end(), cells_[column]);
      const auto count = static_cast<std::size_t>(range.second - range.first);
      const double others = std::max(static_cast<double>(count) - 1, 0.5);
      surprises_[column] = std::log(static_cast<double>(own.sorted.size) / others);
      if (count == 0 || count > longest_list) continue;
      lists_.push_back({own.rows.data + (range.first - own.sorted.data), count});
    }
  }

  void consider(const double* cells) {
    double evidence = 0;
    for (int column = 0; column < table_.width(); ++column) {
      // Both comparisons are false where either cell is missing.
      if (cells[column] < cells_[column] || cells[column] > cells_[column]) return;
      if (cells[column] == cells_[column]) evidence += surprises_[column];
    }
    const auto is_same = [&](const Duplicate& duplicate) { return duplicate.cells == cells; };
    if (std::none_of(duplicates_.begin(), duplicates_.end(), is_same))
      duplicates_.push_back({cells, evidence});
  }

  const DuplicateIndex& index_;
  const Table& table_;
  std::vector<double> cells_;
  std::vector<double> surprises_;
  std::vector<Span<int>> lists_;
  std::vector<Duplicate> duplicates_;
};

struct Vote {
  double value = 0;
  double evidence = no_evidence;
};

Vote vote(const std::vector<Duplicate>& duplicates, int column, int levels) {
  Vote closest;
  for (const Duplicate& duplicate : duplicates) {
    if (is_missing(duplicate.cells[column]) || duplicate.evidence <= closest.evidence) continue;
    closest = {duplicate.cells[column], duplicate.evidence};
  }
  require_intact(levels == 0 || (closest.value >= 0 && closest.value < levels));
  if (levels > 0 || closest.evidence == no_evidence) return closest;
  double total = 0;
  double weights = 0;
  for (const Duplicate& duplicate : duplicates) {
    if (is_missing(duplicate.cells[column])) continue;
    const double weight = std::exp(duplicate.evidence - closest.evidence);
    total += weight * duplicate.cells[column];
    weights += weight;
  }
  return {total / weights, closest.evidence + std::log(weights)};
}

}  // namespace

Bytes index_duplicates(const Table& reference) {
  std::vector<double> values;
  for (int row = 0; row < reference.rows; ++row) {
    for (const Column& column : reference.columns) values.push_back(column.values[row]);
  }
  Archive archive;
  archive.root().write("cells", values);
  const Record record = archive.root().record("columns");
  for (int column = 0; column < reference.width(); ++column) {
    const double* own = reference.columns[column].values;
    std::vector<int> rows = reference.observed_rows(column);
    sort_by(rows, [&](int row) { return own[row]; });
    record.write("sorted", pick(own, rows));
    record.write("rows", rows);
  }
  return archive.bytes();
}

DuplicateVotes ask_duplicates(Span<std::uint8_t> index, const Table& table, Context& context) {
  const DuplicateIndex reference(index, table.columns.size());
  constexpr int block_rows = 512;
  std::vector<Fills> values(count_blocks(table, block_rows), Fills(table.width()));
  std::vector<Fills> evidence = values;
  for_row_blocks(table, block_rows, context, [&](const Table& block, int part) {
    DuplicateSearch search(reference, block);
    for (const int row : incomplete_rows(block)) {
      const std::vector<Duplicate>& duplicates = search.find(row);
      for (int column = 0; column < block.width(); ++column) {
        if (!is_missing(block.at(row, column))) continue;
        const Vote result = vote(duplicates, column, block.columns[column].levels);
        values[part][column].values.push_back(result.value);
        evidence[part][column].values.push_back(result.evidence);
      }
    }
  });
  return {join_fills(std::move(values), table.width()),
          join_fills(std::move(evidence), table.width())};
}

}  // namespace infill
