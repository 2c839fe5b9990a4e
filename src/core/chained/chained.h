#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/chained/sampler.h"
#include "core/regress/model.h"

// Chained regressions as a model that can be stored, and applied to any rows.
namespace infill {

struct ChainedOptions {
  int sweeps = 10;
  bool draws = false;
  SystemOptions system;
};

struct ChainedFit {
  std::vector<Bytes> models;
  std::vector<Fills> draws;  // the last state of each chain
  FillTrace trace;
};

// Runs a chain for each stream and stores a regression for every equation. Best guesses are learnt
// from random fills too, since conditional means would overstate how well columns predict.
// `equations` has one for each column.
ChainedFit fit_chained(const Table& table, std::vector<Equation> equations,
                       const ChainedOptions& options, const std::vector<Random>& streams,
                       Context& context);

// Sweeps the stored regressions over the table's gaps. Draws are a Gibbs sampler. Best guesses pass
// on means and the probabilities of levels, so they depend on no other row and on no stream.
Fills replay_chained(Span<std::uint8_t> stored, const Table& table, int sweeps, bool draws,
                     bool probabilities, const Random& random, Context& context);

// What a chain on new rows starts from, and keeps within.
struct ColumnSummary {
  double typical = 0;
  double lowest = 0;
  double highest = 0;
  std::vector<double> examples;  // observed values at even steps of their order
};

struct StoredEquation {
  int column = 0;
  int donors = 1;
  std::vector<int> aliases;  // see Equation
  Regression regression;
};

struct ChainedModel {
  std::vector<ColumnSummary> columns;
  std::vector<StoredEquation> equations;
};

ColumnSummary summarise_column(const Column& column, const std::vector<int>& rows);

Bytes write_chained(ChainedModel model, const Table& table);
// Checks that the model can be applied to a table with these columns.
ChainedModel read_chained(Span<std::uint8_t> stored, const Table& table);

}  // namespace infill
