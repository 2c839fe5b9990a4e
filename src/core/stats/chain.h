#pragma once

#include <functional>
#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/base/table.h"

// Chained equations: fill one column from the current values of the others, and go round again.
// The caller starts the chains, calls sweep() as often as it likes and reads the fills. To go back
// to an earlier sweep it keeps a copy of fills(). To fill new rows it makes a chain on them, with
// imputers that apply stored models.
namespace infill {

// Both lists ascend. They overlap where observed cells are imputed too.
struct ColumnRows {
  std::vector<int> fit;
  std::vector<int> fill;
};

// One entry a column.
using ChainRows = std::vector<ColumnRows>;

// Fits on every observed cell and fills every missing one.
ChainRows rows_for_gaps(const Table& data);

class Chain;

// Gives a column's new fills to chain.fill(). `random` belongs to this visit alone. An imputer
// serves one chain, so it may keep state between visits, such as a warm start or a fitted model.
using Imputer = std::function<void(Chain& chain, int column, Random& random)>;

class Chain {
 public:
  // `data` and `chain_rows` must outlive the chain.
  Chain(const Table& data, const ChainRows& chain_rows, Random random);
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  Chain(Chain&&) = default;

  const Table& data() const { return data_; }
  // The data with the latest fills in its missing cells. Observed cells never change.
  const Table& table() const { return table_; }
  const ColumnRows& rows(int column) const { return chain_rows_[column]; }
  // One value for each of rows(column).fill, NaN until it is filled.
  const Fills& fills() const { return fills_; }
  // Counts the calls to fill(), so that an imputer can tell which of its caches are stale.
  int revision(int column) const { return revisions_[column]; }

  void fill(int column, ColumnFills fills);
  // Starts a column from one value, or from random cells of its fitting rows.
  void start_from_value(int column, double value);
  void start_from_donors(int column);

  // Appends to the visit order. A column may be visited more than once in a sweep. An imputer
  // that calls back into the host needs the host's thread.
  void add_visit(int column, Imputer imputer, bool needs_host_thread = false);
  void sweep(Context& context);

  // Sweeps each of the chains, which must share a visit order. They run side by side, and meet on
  // the calling thread for the visits that need it.
  friend void sweep(std::vector<Chain>& chains, Context& context);

 private:
  struct Visit {
    int column;
    Imputer imputer;
    bool needs_host_thread;
  };

  void visit(int first, int last, Context& context);

  const Table& data_;
  const ChainRows& chain_rows_;
  Random random_;
  Table table_;
  std::vector<std::vector<double>> copies_;  // of the columns that have cells to fill
  Fills fills_;
  std::vector<int> revisions_;
  std::vector<Visit> visits_;
};

void sweep(std::vector<Chain>& chains, Context& context);

// The mean or the commonest level (the first, among ties) over some observed rows.
double typical_value(const Column& column, const std::vector<int>& rows);

}  // namespace infill
