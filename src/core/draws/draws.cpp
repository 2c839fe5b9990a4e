#include "core/draws/draws.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/row_blocks.h"
#include "core/draws/conditional.h"
#include "core/draws/joint_normal.h"

namespace infill {
namespace {

// New rows do not depend on each other, so each block of them is a chain of its own.
constexpr int rows_per_chain = 4096;

void redraw_all(const Specification& specification, const std::vector<ColumnModel>& models,
                ScaledChain& state, Random& random) {
  for (const int column : visit_order(state)) {
    redraw_cells(specification.conditionals[column], models[column], state, random);
  }
}

// From the normals, after which the conditionals put back what those cannot hold.
void start_chain(const Specification& specification, const std::vector<ColumnModel>& models,
                 ScaledChain& state, Random& random) {
  for (const JointNormal& normal : specification.normals) {
    fill_from_normal(normal, RowFill::draw, state, random);
  }
  redraw_all(specification, models, state, random);
  // A cell that is drawn through a response may keep its value, so it leaves the start more slowly.
  for (const int column : visit_order(state)) {
    const Conditional& own = specification.conditionals[column];
    if (own.response) redraw_cells(own, models[column], state, random);
  }
}

void redraw_ties(const Specification& specification, ScaledChain& state, Random& random) {
  for (JointNormal normal : specification.normals) {
    fit_normal(normal, state);
    fill_from_normal(normal, RowFill::draw_tied, state, random);
  }
}

void record_means(const Fills& fills, std::vector<double>& means) {
  for (const ColumnFills& column : fills) {
    const double total = std::accumulate(column.values.begin(), column.values.end(), 0.0);
    means.push_back(total / static_cast<double>(column.values.size()));
  }
}

Imputation run_chain(const Specification& specification, const NeighbourTable& neighbours,
                     ScaledChain& state, Random random) {
  std::vector<ColumnModel> parameters = specification.pilot;
  for (ColumnModel& own : parameters) own.neighbours = &neighbours;
  add_visits(specification.conditionals, specification.extra_passes, parameters, state);
  start_chain(specification, parameters, state, random);
  Imputation imputation;
  for (int sweep = 0; sweep < specification.sweeps; ++sweep) {
    state.resample(random);
    if (specification.has_ties) redraw_ties(specification, state, random);
    state.chain().sweep(state.context());
    record_means(state.chain().fills(), imputation.means);
    state.context().advance();
  }
  // New rows may lack what this table has in full.
  for (int column = 0; column < state.table().width(); ++column) {
    if (!state.chain().rows(column).fill.empty()) continue;
    fit_column(specification.conditionals[column], parameters[column], state, random);
  }
  imputation.fills = state.chain().fills();
  imputation.parameters = write_parameters(std::move(parameters), specification, state.table());
  return imputation;
}

}  // namespace

std::vector<Imputation> draw_imputations(const Specification& specification, const Table& table,
                                         const std::vector<Random>& streams, Context& context) {
  const ChainRows rows = rows_for_gaps(table);
  NeighbourTable neighbours;
  if (specification.has_neighbours()) {
    neighbours =
        RowSpace(table, rows, specification.profiles, specification.normals, context).search_all();
  }
  const ScaledChain unfilled(table, rows, specification.profiles, specification.transforms(),
                             Random(0), context);
  std::vector<Imputation> imputations(streams.size());
  context.expect(static_cast<double>(streams.size()) * specification.sweeps);
  context.parallel_for(static_cast<int>(streams.size()), [&](int index, int /*worker*/) {
    ScaledChain state(unfilled, streams[index].stream(0));
    imputations[index] = run_chain(specification, neighbours, state, streams[index].stream(1));
  });
  return imputations;
}

Fills draw_new_rows(const Specification& specification, Span<std::uint8_t> parameters,
                    const Table& table, const Random& random, Context& context) {
  const std::vector<ColumnModel> stored = read_parameters(parameters, specification, table);
  const Transforms transforms = specification.transforms();
  const int slowest =
      *std::max_element(specification.extra_passes.begin(), specification.extra_passes.end());
  context.expect(table.rows);
  return fill_row_blocks(table, rows_per_chain, context, [&](const Table& block, int index) {
    const ChainRows rows = rows_for_gaps(block);
    Random stream = random.stream(index);
    ScaledChain state(block, rows, specification.profiles, transforms, stream, context);
    start_chain(specification, stored, state, stream);
    for (int pass = 0; pass < specification.sweeps * (1 + slowest); ++pass) {
      redraw_all(specification, stored, state, stream);
    }
    context.advance(block.rows);
    return state.chain().fills();
  });
}

}  // namespace infill
