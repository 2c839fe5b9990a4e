#include "core/forest/correction.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/fields.h"
#include "core/tree/forest.h"
#include "core/tree/gap_bins.h"

namespace infill {
namespace {

// The trees for a number, or for the log odds of one level.
struct Correction {
  int level = 0;
  Binning binning;  // of the guess
  std::vector<Tree> trees;
};

// The guess is the predictor that matters most, so it is offered several times.
int guess_copies(const Table& table) { return 1 + table.width() / 3; }

// The predictors of some rows of a column: both views of each other column, and then the guess.
class Inputs {
 public:
  Inputs(const std::vector<GapBins>& columns, int column, const std::vector<int>& rows) {
    for (int other = 0; other < static_cast<int>(columns.size()); ++other) {
      if (other == column) continue;
      for (const std::vector<Bin>& view : columns[other].views) {
        std::vector<Bin>& own = bins_.emplace_back(rows.size());
        std::transform(rows.begin(), rows.end(), own.begin(), [&](int row) { return view[row]; });
        others_.push_back({own.data(), columns[other].count, nullptr});
      }
    }
  }

  // Valid until the next call.
  std::vector<Predictor> with_guess(const Binning& binning, const std::vector<double>& scores,
                                    int copies) {
    guess_ = binning.bins_of(scores);
    std::vector<Predictor> all = others_;
    all.insert(all.end(), copies, {guess_.data(), binning.bins(), nullptr});
    return all;
  }

  // The predictors whose first bin holds just the gaps.
  std::vector<int> gap_indicators() const {
    std::vector<int> found;
    for (int index = 0; index < static_cast<int>(others_.size()); index += 2) {
      found.push_back(index);
    }
    return found;
  }

 private:
  std::vector<std::vector<Bin>> bins_;
  std::vector<Bin> guess_;
  std::vector<Predictor> others_;
};

// The guesses of a number, or the log odds of a level.
std::vector<double> scores_of(const ColumnFills& guesses, int levels, int level) {
  constexpr double least_probability = 0.005;
  std::vector<double> scores = guesses.values;
  for (std::size_t cell = 0; levels > 0 && cell < scores.size(); ++cell) {
    const double probability = std::clamp<double>(guesses.probabilities[cell * levels + level],
                                                  least_probability, 1 - least_probability);
    scores[cell] = std::log(probability / (1 - probability));
  }
  return scores;
}

// Where trees start. For a number they learn the residual, which keeps its precision in a float.
std::vector<float> starts_of(const std::vector<double>& scores, int levels) {
  if (levels == 0) return std::vector<float>(scores.size());
  return {scores.begin(), scores.end()};
}

// Level 0 stands for a number. Of two levels, the second stands for both.
std::vector<int> levels_to_correct(const std::vector<double>& cells, int levels,
                                   const CorrectionOptions& options) {
  const auto count = static_cast<double>(cells.size());
  if (levels == 0) return std::vector<int>(count >= options.fewest_cells ? 1 : 0, 0);
  std::vector<double> counts(levels);
  for (const double cell : cells) ++counts[static_cast<int>(cell)];
  std::vector<int> chosen;
  for (int level = levels == 2 ? 1 : 0; level < levels; ++level) {
    const double fewer = std::min(counts[level], count - counts[level]);
    if (count >= options.fewest_cells && fewer >= options.least_share * count) {
      chosen.push_back(level);
    }
  }
  return chosen;
}

std::vector<Correction> fit_column(const Table& table, const std::vector<GapBins>& bins, int column,
                                   const ColumnFills& guesses, const CorrectionOptions& options,
                                   const Random& random, Context& context) {
  const std::vector<int> rows = table.observed_rows(column);
  const std::vector<double> cells = table.cells(column, rows);
  const int levels = table.columns[column].levels;
  Inputs inputs(bins, column, rows);
  std::vector<Correction> corrections;
  for (const int level : levels_to_correct(cells, levels, options)) {
    const std::vector<double> scores = scores_of(guesses, levels, level);
    BoostProblem problem{levels > 0, {}, starts_of(scores, levels), inputs.gap_indicators()};
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const double indicator = cells[cell] == level ? 1 : 0;
      problem.targets.push_back(
          static_cast<float>(levels > 0 ? indicator : cells[cell] - scores[cell]));
    }
    Correction own{
        level, choose_binning({scores.data()}, static_cast<int>(scores.size()), coarse_bins), {}};
    own.trees = boost(inputs.with_guess(own.binning, scores, guess_copies(table)),
                      std::move(problem), options.boost, random.stream(level), context);
    if (!own.trees.empty()) corrections.push_back(std::move(own));
  }
  return corrections;
}

void set_level(ColumnFills& fills, int levels, int level, const std::vector<float>& log_odds) {
  for (std::size_t cell = 0; cell < log_odds.size(); ++cell) {
    float* own = &fills.probabilities[cell * levels];
    own[level] = 1 / (1 + std::exp(-log_odds[cell]));
    if (levels == 2) own[1 - level] = 1 - own[level];
  }
}

// Makes each cell's probabilities sum to 1, and its value the likeliest level.
void settle_levels(ColumnFills& fills, int levels) {
  for (std::size_t cell = 0; cell < fills.values.size(); ++cell) {
    float* first = &fills.probabilities[cell * levels];
    const float total = std::accumulate(first, first + levels, 0.0F);
    require_intact(total > 0);
    for (int level = 0; level < levels; ++level) first[level] /= total;
    fills.values[cell] = static_cast<double>(std::max_element(first, first + levels) - first);
  }
}

void apply_column(const std::vector<Correction>& corrections, Inputs& inputs, int levels,
                  int copies, ColumnFills& fills, Context& context) {
  for (const Correction& own : corrections) {
    const std::vector<double> scores = scores_of(fills, levels, own.level);
    std::vector<float> sums = starts_of(scores, levels);
    add_trees(own.trees, inputs.with_guess(own.binning, scores, copies), sums, context);
    if (levels > 0) {
      set_level(fills, levels, own.level, sums);
      continue;
    }
    for (std::size_t cell = 0; cell < sums.size(); ++cell) fills.values[cell] += sums[cell];
  }
  if (levels > 0) settle_levels(fills, levels);
}

void describe_binnings(Record record, std::vector<GapBinning>& binnings, const Table& table) {
  binnings.resize(table.columns.size());
  const Record own = record.records("columns", binnings.size());
  for (int column = 0; column < table.width(); ++column) {
    describe_gap_binning(own, binnings[column], table.columns[column]);
  }
}

void describe_corrections(Record record, std::vector<Correction>& corrections, const Table& table,
                          int column) {
  record.list("corrections", corrections, [&](Record own, Correction& correction) {
    own.value("level", correction.level);
    require_intact(is_below(correction.level, std::max(table.columns[column].levels, 1)));
    describe_binning(own.record("binning"), correction.binning, {});
    describe_trees(own, correction.trees, 2 * (table.width() - 1) + guess_copies(table), 0);
  });
}

std::vector<GapBins> bin_columns(const std::vector<GapBinning>& binnings, const Table& table,
                                 Context& context) {
  std::vector<GapBins> bins(binnings.size());
  context.parallel_for(table.width(), [&](int column, int /*worker*/) {
    bins[column] = bin_with_gaps(binnings[column], table.columns[column], table.rows);
    context.check();
  });
  return bins;
}

}  // namespace

std::vector<Bytes> fit_corrections(const Table& table, const Fills& guesses,
                                   const CorrectionOptions& options, const Random& random,
                                   Context& context) {
  context.expect(table.width());
  std::vector<GapBinning> binnings;
  for (const Column& column : table.columns) {
    binnings.push_back(choose_gap_binning(column, table.rows));
    context.check();
  }
  const std::vector<GapBins> bins = bin_columns(binnings, table, context);
  std::vector<Bytes> model(1 + binnings.size());
  Archive head;
  describe_binnings(head.root(), binnings, table);
  model[0] = head.bytes();
  context.parallel_for(table.width(), [&](int column, int /*worker*/) {
    std::vector<Correction> corrections =
        fit_column(table, bins, column, guesses[column], options, random.stream(column), context);
    Archive archive;
    describe_corrections(archive.root(), corrections, table, column);
    model[1 + column] = archive.bytes();
    context.advance();
  });
  return model;
}

Fills apply_corrections(const std::vector<Span<std::uint8_t>>& model, const Table& table,
                        const std::vector<std::vector<int>>& rows, Fills guesses,
                        Context& context) {
  require_intact(model.size() == 1 + table.columns.size());
  std::vector<GapBinning> binnings;
  describe_binnings(Archive(model[0]).root(), binnings, table);
  const std::vector<GapBins> bins = bin_columns(binnings, table, context);
  context.parallel_for(table.width(), [&](int column, int /*worker*/) {
    if (rows[column].empty()) return;
    std::vector<Correction> corrections;
    describe_corrections(Archive(model[1 + column]).root(), corrections, table, column);
    if (corrections.empty()) return;
    Inputs inputs(bins, column, rows[column]);
    apply_column(corrections, inputs, table.columns[column].levels, guess_copies(table),
                 guesses[column], context);
  });
  return guesses;
}

}  // namespace infill
