#include "core/forest/model.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/bytes.h"
#include "core/base/row_blocks.h"
#include "core/tree/storage.h"

namespace infill {
namespace {

using Blocks = std::vector<Span<std::uint8_t>>;

std::vector<int> read_columns(ByteReader& reader, int width) {
  const Span<int> columns = reader.array<int>();
  for (const int column : columns) require_intact(column >= 0 && column < width);
  return {columns.begin(), columns.end()};
}

ForestHead read_head(const Blocks& model, const Table& table) {
  require_intact(!model.empty());
  ByteReader reader(model[0]);
  ForestHead head{reader.value<ForestRules>(), reader.value<std::uint64_t>(), {}, {}, {}, {}};
  head.visits = read_columns(reader, table.width());
  require_intact(head.visits.size() == table.columns.size() &&
                 model.size() == 1 + head.visits.size() * head.rules.sweeps);
  for (const Column& column : table.columns) {
    require_intact(reader.value<int>() == column.levels);
    const double start = head.starts.emplace_back(reader.value<double>());
    require_intact(!column.categorical() || (start >= 0 && start < column.levels));
    head.binnings.push_back(read_binning(reader, column));
    head.predictors.push_back(read_columns(reader, table.width()));
  }
  return head;
}

ForestStep read_step(ByteReader reader, const ForestHead& head, const Table& table, int column) {
  const int classes = table.columns[column].levels;
  ForestStep step;
  step.forest = read_forest(reader, classes, head.predictors[column], head.binnings);
  const Span<Donor> donors = reader.array<Donor>();
  require_intact(classes > 0 || donors.size > 0);
  step.donors.assign(donors.begin(), donors.end());
  if (!head.rules.draws_from_leaves(table.columns[column])) return step;
  step.trend = read_regression(reader, table, column);
  const std::vector<Node>& nodes = step.forest.trees[0].nodes;
  const Span<int> first = reader.array<int>(nodes.size() + 1);
  require_intact(first[0] == 0 && static_cast<std::size_t>(first[nodes.size()]) == donors.size);
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    require_intact(nodes[node].is_leaf() ? first[node] < first[node + 1]
                                         : first[node] == first[node + 1]);
  }
  step.first_donor.assign(first.begin(), first.end());
  return step;
}

// Applies one column's stored steps in turn.
class StoredSteps : public Imputer {
 public:
  StoredSteps(const Blocks& model, const ForestHead& head, std::size_t visit, ForestChain& state,
              Context& context)
      : model_(model), head_(head), visit_(visit), state_(state), context_(context) {}

  void impute(Chain& chain, int column, Random& /*random*/) override {
    const auto block = model_[1 + sweep_ * head_.visits.size() + visit_];
    ForestStep step = read_step(ByteReader(block), head_, chain.data(), column);
    state_.apply(step, column, sweep_++, context_);
  }

 private:
  const Blocks& model_;
  const ForestHead& head_;
  std::size_t visit_;
  ForestChain& state_;
  Context& context_;
  int sweep_ = 0;
};

Fills fill_block(const Blocks& model, const ForestHead& head, const Table& data, bool probabilities,
                 const Random& random, Context& context) {
  ForestChain state(data, BinnedTable(data, head.binnings, context), head.starts, head.rules,
                    random);
  for (std::size_t visit = 0; visit < head.visits.size(); ++visit) {
    const int column = head.visits[visit];
    if (state.chain().rows(column).fill.empty()) continue;
    state.chain().add_visit(column,
                            std::make_shared<StoredSteps>(model, head, visit, state, context));
  }
  for (int sweep = 0; sweep < head.rules.sweeps; ++sweep) {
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

Bytes write_head(const ForestHead& head, const Table& table) {
  ByteWriter writer;
  writer.value(head.rules);
  writer.value(head.seed);
  writer.array(head.visits);
  for (int column = 0; column < table.width(); ++column) {
    writer.value(table.columns[column].levels);
    writer.value(head.starts[column]);
    write_binning(writer, head.binnings[column]);
    writer.array(head.predictors[column]);
  }
  return std::move(writer.bytes);
}

Bytes write_step(const ForestStep& step) {
  ByteWriter writer;
  write_forest(writer, step.forest);
  writer.array(step.donors);
  if (step.trend) {
    write_regression(*step.trend, writer);
    writer.array(step.first_donor);
  }
  return std::move(writer.bytes);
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
