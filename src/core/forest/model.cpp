#include "core/forest/model.h"

#include <algorithm>

#include "core/base/fields.h"
#include "core/base/row_blocks.h"
#include "core/tree/forest.h"

namespace infill {
namespace {

using Blocks = std::vector<Span<std::uint8_t>>;

void describe_head(Record record, ForestHead& head, const Table& table) {
  record.value("sweeps", head.rules.sweeps);
  record.value("unchained", head.rules.unchained);
  record.value("burn_in", head.rules.burn_in);
  record.value("donors", head.rules.donors);
  record.value("draws", head.rules.draws);
  record.value("noise", head.rules.noise);
  record.value("seed", head.seed);
  record.array("visits", head.visits);
  const std::size_t width = table.columns.size();
  head.starts.resize(width);
  head.binnings.resize(width);
  head.predictors.resize(width);
  const Record own = record.records("columns", width);
  for (std::size_t index = 0; index < width; ++index) {
    const Column& column = table.columns[index];
    int levels = column.levels;
    own.value("levels", levels);
    own.value("start", head.starts[index]);
    describe_binning(own.record("binning"), head.binnings[index], column);
    own.array("predictors", head.predictors[index]);
    require_intact(levels == column.levels &&
                   (levels == 0 || is_below(head.starts[index], levels)));
    require_below(head.predictors[index], width);
  }
}

ForestHead read_head(const Blocks& model, const Table& table) {
  require_intact(!model.empty() && table.width() > 0);
  ForestHead head{};
  describe_head(Archive(model[0]).root(), head, table);
  const ForestRules& rules = head.rules;
  require_below(head.visits, table.width());
  require_intact(head.visits.size() == table.columns.size() &&
                 model.size() == 1 + head.visits.size() * rules.sweeps);
  require_intact(is_below(rules.burn_in, rules.sweeps) && rules.unchained >= 0 &&
                 rules.unchained <= rules.sweeps);
  return head;
}

void describe_step(Record record, ForestStep& step, const ForestHead& head, const Table& table,
                   int column) {
  describe_forest(record, step.forest, head.binnings);
  if (table.columns[column].categorical()) return;
  const bool draws = head.rules.draws != 0;
  record.table("donors", step.donors, [&](Record own, Donor& donor) {
    own.value("prediction", donor.prediction);
    own.value("value", donor.value);
    if (draws) own.value("weight", donor.weight);
  });
  require_intact(!step.donors.empty());
  if (!draws) return;
  record.optional("trend", step.trend, [&](Record own, Regression& trend) {
    describe_regression(own, trend, table, table.columns[column]);
  });
  record.array("first_donor", step.first_donor);
}

ForestStep read_step(Span<std::uint8_t> block, const ForestHead& head, const Table& table,
                     int column) {
  ForestStep step;
  step.forest.classes = table.columns[column].levels;
  step.forest.columns = head.predictors[column];
  describe_step(Archive(block).root(), step, head, table, column);
  if (!step.trend) return step;
  const std::vector<Node>& nodes = step.forest.trees[0].nodes;
  const std::vector<int>& first = step.first_donor;
  require_intact(first.size() == nodes.size() + 1 && first.front() == 0 &&
                 static_cast<std::size_t>(first.back()) == step.donors.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    require_intact(nodes[node].is_leaf() ? first[node] < first[node + 1]
                                         : first[node] == first[node + 1]);
  }
  return step;
}

Fills fill_block(const Blocks& model, const ForestHead& head, const Table& data, bool probabilities,
                 const Random& random, Context& context) {
  ForestChain state(data, BinnedTable(data, head.binnings, context), head.starts, head.rules,
                    random);
  int sweep = 0;
  for (std::size_t visit = 0; visit < head.visits.size(); ++visit) {
    if (state.chain().rows(head.visits[visit]).fill.empty()) continue;
    state.chain().add_visit(head.visits[visit], [&, visit](Chain&, int column, Random&) {
      ForestStep step =
          read_step(model[1 + sweep * head.visits.size() + visit], head, data, column);
      state.apply(step, column, sweep, context);
    });
  }
  for (; sweep < head.rules.sweeps; ++sweep) {
    state.chain().sweep(context);
    context.advance(data.rows);
  }
  return state.finish(probabilities);
}

// As many rows as keep a block's cells and class probabilities within about 100 MB.
int block_rows(const Table& data) {
  std::int64_t row_bytes = 0;
  for (const Column& column : data.columns) row_bytes += 32 + 4 * column.levels;
  return static_cast<int>(std::clamp<std::int64_t>(100000000 / row_bytes, 256, 65536));
}

}  // namespace

Bytes write_head(ForestHead head, const Table& table) {
  return write_fields(describe_head, head, table);
}

Bytes write_step(ForestStep& step, const ForestHead& head, const Table& table, int column) {
  return write_fields(describe_step, step, head, table, column);
}

Fills fill_with_forests(const Blocks& model, const Table& data, bool probabilities,
                        const Random& random, Context& context) {
  const ForestHead head = read_head(model, data);
  context.expect(static_cast<double>(head.rules.sweeps) * data.rows);
  return fill_row_blocks(data, block_rows(data), context, [&](const Table& block, int index) {
    const Random stream = head.rules.draws != 0 ? random.stream(index) : Random(head.seed);
    return fill_block(model, head, block, probabilities, stream, context);
  });
}

}  // namespace infill
