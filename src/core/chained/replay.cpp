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

// Writes best guesses for some `cells` of a column's fills, which lie in `rows`.
void guess(const StoredEquation& equation, const ColumnSummary& summary, const Chain& chain,
           const std::vector<int>& cells, const std::vector<int>& rows, ColumnFills& fills,
           Context& context) {
  const Regression& model = equation.regression;
  const int levels = chain.data().columns[equation.column].levels;
  const Design design(chain.table(), model.layout, rows.data(), static_cast<int>(rows.size()));
  std::vector<double> all_scores = multiply(design, model.coefficients, model.outputs());
  std::vector<double> probabilities(model.class_count());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const int cell = cells[index];
    double* scores = &all_scores[index * model.outputs()];
    average_over_levels(chain, model, rows[index], scores);
    if (levels == 0) {
      fills.values[cell] = std::clamp(*scores, summary.lowest, summary.highest);
      continue;
    }
    if (index % 64 == 0) context.check();
    model.probabilities(scores, probabilities.data());
    fills.values[cell] = model.classes[place_of_largest(probabilities.data(), model.class_count())];
    float* target = &fills.probabilities[cell * levels];
    std::fill_n(target, levels, 0.0F);
    for (int place = 0; place < model.class_count(); ++place) {
      target[model.classes[place]] = static_cast<float>(probabilities[place]);
    }
  }
}

void add_replay(const StoredEquation& equation, const ColumnSummary& summary, bool draws,
                Chain& chain, Context& context) {
  const std::vector<int> cells = cells_to_fill(chain, equation.column, equation.aliases);
  if (cells.empty()) return;
  const std::vector<int> rows = pick(chain.rows(equation.column).fill.data(), cells);
  chain.add_visit(equation.column, [&, cells, rows, draws](Chain& own, int column, Random& random) {
    ColumnFills fills = own.fills()[column];
    if (draws) {
      const std::vector<double> values = draw_from(equation.regression, own.table(), column, rows,
                                                   equation.donors, random, context);
      for (std::size_t index = 0; index < cells.size(); ++index) {
        fills.values[cells[index]] = values[index];
      }
    } else {
      guess(equation, summary, own, cells, rows, fills, context);
    }
    own.fill(column, std::move(fills));
  });
}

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
    add_replay(equation, model.columns[equation.column], draws, chain, context);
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
