#include <algorithm>
#include <utility>

#include "core/base/indices.h"
#include "core/base/row_blocks.h"
#include "core/chained/chained.h"
#include "core/regress/model.h"

namespace infill {
namespace {

// Rows do not depend on each other, so each block of them is a chain of its own.
constexpr int rows_per_chain = 1024;

// The position of a row among a column's fills, or -1 if the cell is observed.
int cell_of(const Chain& chain, int row, int column) {
  if (!is_missing(chain.data().at(row, column))) return -1;
  const std::vector<int>& rows = chain.rows(column).fill;
  return static_cast<int>(std::lower_bound(rows.begin(), rows.end(), row) - rows.begin());
}

// The scores take a filled factor at its likeliest level. This averages over its levels instead.
void average_over_levels(const Chain& chain, const Regression& model, int row, double* scores) {
  constexpr float negligible = 1e-3F;
  const int outputs = model.outputs();
  for (int index = model.layout.dense - 1; index < model.layout.term_count(); ++index) {
    const Term& term = model.layout.terms[index];
    const int cell = cell_of(chain, row, term.column);
    if (cell < 0) continue;
    const ColumnFills& fills = chain.fills()[term.column];
    const double* effects = &model.coefficients[model.layout.offsets[index] * outputs];
    const double* taken = effects + static_cast<int>(fills.values[cell]) * outputs;
    for (int level = 0; level < term.levels; ++level) {
      const float probability = fills.probabilities[cell * term.levels + level];
      for (int output = 0; probability > negligible && output < outputs; ++output) {
        scores[output] += probability * (effects[level * outputs + output] - taken[output]);
      }
    }
  }
}

class ReplayImputer {
 public:
  ReplayImputer(const StoredEquation& equation, const ColumnSummary& summary, const Chain& chain,
                bool draws, Context& context)
      : equation_(equation),
        summary_(summary),
        draws_(draws),
        context_(context),
        cells_(cells_to_fill(chain, equation.column, equation.aliases)),
        rows_(pick(chain.rows(equation.column).fill.data(), cells_)) {}

  bool is_idle() const { return cells_.empty(); }

  void operator()(Chain& chain, int column, Random& random) {
    ColumnFills fills = chain.fills()[column];
    if (draws_) {
      const std::vector<double> values = draw_from(equation_.regression, chain.table(), column,
                                                   rows_, equation_.donors, random, context_);
      for (std::size_t index = 0; index < cells_.size(); ++index) {
        fills.values[cells_[index]] = values[index];
      }
    } else {
      guess(chain, fills);
    }
    chain.fill(column, std::move(fills));
  }

 private:
  void guess(const Chain& chain, ColumnFills& fills) const {
    const Regression& model = equation_.regression;
    const int levels = chain.data().columns[equation_.column].levels;
    const Design design(chain.table(), model.layout, rows_.data(), static_cast<int>(rows_.size()));
    std::vector<double> all_scores = multiply(design, model.coefficients, model.outputs());
    std::vector<double> probabilities(model.class_count());
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const int cell = cells_[index];
      double* scores = &all_scores[index * model.outputs()];
      average_over_levels(chain, model, rows_[index], scores);
      if (levels == 0) {
        fills.values[cell] = std::clamp(*scores, summary_.lowest, summary_.highest);
        continue;
      }
      if (index % 64 == 0) context_.check();
      model.probabilities(scores, probabilities.data());
      fills.values[cell] =
          model.classes[place_of_largest(probabilities.data(), model.class_count())];
      float* target = &fills.probabilities[cell * levels];
      std::fill_n(target, levels, 0.0F);
      for (int place = 0; place < model.class_count(); ++place) {
        target[model.classes[place]] = static_cast<float>(probabilities[place]);
      }
    }
  }

  const StoredEquation& equation_;
  const ColumnSummary& summary_;
  bool draws_;
  Context& context_;
  std::vector<int> cells_;
  std::vector<int> rows_;
};

ColumnFills starting_fills(const ColumnSummary& summary, int levels, std::size_t cells, bool draws,
                           Random& random) {
  const auto examples = static_cast<int>(summary.examples.size());
  ColumnFills fills{std::vector<double>(cells, summary.typical), {}};
  if (draws) {
    for (double& value : fills.values) value = summary.examples[random.below(examples)];
  } else if (levels > 0) {
    std::vector<float> probabilities(levels);
    for (const double level : summary.examples) {
      probabilities[static_cast<int>(level)] += 1.0F / static_cast<float>(examples);
    }
    for (std::size_t cell = 0; cell < cells; ++cell) {
      fills.probabilities.insert(fills.probabilities.end(), probabilities.begin(),
                                 probabilities.end());
    }
  }
  return fills;
}

Fills replay_block(const ChainedModel& model, const Table& block, int sweeps, bool draws,
                   Random random, Context& context) {
  const ChainRows chain_rows = rows_for_gaps(block);
  Chain chain(block, chain_rows, random.stream(0));
  for (int column = 0; column < block.width(); ++column) {
    chain.fill(column, starting_fills(model.columns[column], block.columns[column].levels,
                                      chain_rows[column].fill.size(), draws, random));
  }
  for (const StoredEquation& equation : model.equations) {
    ReplayImputer imputer(equation, model.columns[equation.column], chain, draws, context);
    if (!imputer.is_idle()) chain.add_visit(equation.column, std::move(imputer));
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) chain.sweep(context);
  return chain.fills();
}

}  // namespace

Fills replay_chained(Span<std::uint8_t> stored, const Table& table, int sweeps, bool draws,
                     bool probabilities, const Random& random, Context& context) {
  const ChainedModel model = read_chained(stored, table);
  context.expect(count_blocks(table, rows_per_chain));
  return fill_row_blocks(table, rows_per_chain, context, [&](const Table& block, int index) {
    Fills fills = replay_block(model, block, sweeps, draws, random.stream(index), context);
    if (!probabilities) {
      for (ColumnFills& column : fills) column.probabilities = std::vector<float>();
    }
    context.advance();
    return fills;
  });
}

}  // namespace infill
