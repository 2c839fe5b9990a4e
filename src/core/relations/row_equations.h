#pragma once

#include <vector>

#include "core/relations/keep.h"

namespace infill {

// One row of a table, of which the `open` cells may change.
struct OpenRow {
  std::vector<double> values;
  std::vector<char> open;
};

// The identities of some columns, solved a row at a time.
class RowEquations {
 public:
  // The arguments must outlive this. Relations of other kinds are ignored.
  RowEquations(const Table& table, const std::vector<Relation>& relations,
               const std::vector<Domain>& domains);

  // The constant less the sum, or 0 if they differ by the rounding of arithmetic alone.
  static double remainder(const Relation& identity, const std::vector<double>& values);

  // Sets and closes each cell that is the only open one of an identity.
  void deduce(OpenRow& row) const;

  // Puts each open member of two levels at the probability of its second, where that is given.
  void start_from(const std::vector<const float*>& probabilities, OpenRow& row) const;

  // Moves the open cells to the nearest values, in units of their spreads, that keep the identities
  // and their domains. Rounds at random unless `random` is null. Says whether a limit was in the
  // way.
  bool solve(OpenRow& row, Random* random) const;

 private:
  double exact_value(int column, double value) const;
  double rounded(int column, double value, Random* random) const;
  double freedom(int column, double value) const;

  const Table& table_;
  const std::vector<Domain>& domains_;
  std::vector<const Relation*> identities_;
  std::vector<double> leeways_;  // by which a value that others determine may move
};

}  // namespace infill
