#pragma once

#include <vector>

#include "core/relations/row_equations.h"

namespace infill {

// Searches for the cheapest changes to a row's fills that leave no relation broken. A change costs
// about the log likelihood that it loses.
class RowRepair {
 public:
  // The arguments must outlive this. `random` is null for best guesses.
  RowRepair(const Table& table, const std::vector<Relation>& relations,
            const std::vector<Domain>& domains, Random* random);

  // `probabilities` has those of each open category, or null. Says whether the row was forced, as
  // for keep_relations().
  bool mend(OpenRow& row, const std::vector<const float*>& probabilities);
  bool breaks_any(const std::vector<double>& values) const;

 private:
  struct Move {
    double cost;
    int column;
    double value;
  };

  void search(const OpenRow& row, double cost, int depth);
  bool contradicts_row(const Move& move) const;
  bool is_broken(const Relation& relation, const std::vector<double>& values) const;
  bool admits(const Limit& limit, int target, double value) const;
  std::vector<Move> moves_for(const Relation& relation, const std::vector<double>& values) const;
  void offer(int column, double value, std::vector<Move>& moves) const;
  double first_value(int column, double from, double direction) const;

  const Table& table_;
  const std::vector<Relation>& relations_;
  const std::vector<Domain>& domains_;
  RowEquations equations_;
  Random* random_;

  // Of the row in hand.
  OpenRow start_;
  const std::vector<const float*>* probabilities_ = nullptr;
  std::vector<double> best_;
  std::pair<int, double> best_score_;  // broken relations, then cost
  int budget_ = 0;
  bool forced_ = false;
};

}  // namespace infill
