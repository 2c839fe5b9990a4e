#include "core/draws/draws.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/draws/stored_plan.h"
#include "core/draws/visits.h"
#include "core/draws/tune.h"
#include "core/impute/row_blocks.h"

namespace infill {
namespace {

// New rows do not depend on each other, so each block of them is a chain of its own.
constexpr int rows_per_chain = 4096;

void draw_from_normals(const std::vector<JointNormal>& normals, ScaledChain& state,
                       Random& random) {
  for (const JointNormal& normal : normals) draw_from_normal(normal, state, random);
}

void redraw_all(const DrawPlan& plan, const std::vector<ColumnModel>& parameters, ScaledChain& state,
                Random& random) {
  for (const int column : visit_order(state)) {
    redraw_cells(plan.conditionals[column], parameters[column], state, random);
  }
}

// The pilot's conditionals put back what the normals cannot hold, before anything is fitted.
void start_chain(const DrawPlan& plan, const std::vector<ColumnModel>& pilot, ScaledChain& state, Random& random) {
  draw_from_normals(plan.normals, state, random);
  std::vector<JointNormal> normals = plan.start_rounds > 0 ? plan.normals : std::vector<JointNormal>();
  for (int round = 0; round < plan.start_rounds; ++round) {
    state.resample(random);
    for (JointNormal& normal : normals) fit_normal(normal, state);
    draw_from_normals(normals, state, random);
  }
  redraw_all(plan, pilot, state, random);
  // A cell that is drawn through a response may keep its value, so it takes longer to leave the start.
  for (int pass = 0; pass < tune("RPASS", 1); ++pass) {
    for (const int column : visit_order(state)) {
      const Conditional& own = plan.conditionals[column];
      if (own.response) redraw_cells(own, pilot[column], state, random);
    }
  }
}

void record_means(const Fills& fills, std::vector<double>& means) {
  for (const ColumnFills& column : fills) {
    const double total = std::accumulate(column.values.begin(), column.values.end(), 0.0);
    means.push_back(total / static_cast<double>(column.values.size()));
  }
}

Imputation run_chain(const DrawPlan& plan, const NeighbourTable& neighbours, ScaledChain& state, Random random) {
  std::vector<ColumnModel> parameters = plan.pilot;
  for (ColumnModel& own : parameters) own.neighbours = &neighbours;
  add_visits(plan.conditionals, plan.extra_passes, parameters, state);
  start_chain(plan, parameters, state, random);
  Imputation imputation;
  for (int sweep = 0; sweep < plan.sweeps; ++sweep) {
    state.resample(random);
    if (tune("BORROW", 0) > 0 && !neighbours.empty()) {
      std::vector<JointNormal> normals = plan.normals;
      for (JointNormal& normal : normals) fit_normal(normal, state);
      std::vector<int> donors(state.table().rows);
      for (int row = 0; row < state.table().rows; ++row) {
        const Neighbour* near = &neighbours[std::size_t{neighbour_count} * row];
        donors[row] = row;
        if (near[neighbour_count - 1].row < 0) continue;
        float chances[neighbour_count];
        const float floor = tune("BFLOOR", 0.02) * near[neighbour_count - 1].distance + 1e-12F;
        float decay = 1;
        for (int k = 0; k < neighbour_count; ++k, decay *= tune("BDECAY", 0.8)) {
          chances[k] = decay * state.weight(near[k].row) * std::pow(near[k].distance + floor, -tune("BPOW", 0));
          if (tune("BHOLD", 0) > 0) {
            float held = 0, gaps = 0;
            for (int c = 0; c < state.table().width(); ++c) if (is_missing(state.chain().data().at(row, c))) { ++gaps; held += !is_missing(state.chain().data().at(near[k].row, c)); }
            chances[k] *= std::pow(held / gaps + 0.05, tune("BHOLD", 0));
          }
        }
        donors[row] = near[random.category(chances, neighbour_count)].row;
      }
      for (const JointNormal& normal : normals) borrow_from_donors(normal, donors, state, random);
      for (const int column : visit_order(state)) {
        const bool own = state.table().columns[column].categorical() || (tune("BORROW", 0) > 1 && !plan.conditionals[column].noise.has_neighbours());
        if (own) visit_column(plan.conditionals[column], parameters[column], state, random);
      }
    } else state.chain().sweep(state.context());
    record_means(state.chain().fills(), imputation.means);
    state.context().advance();
  }
  // New rows may lack what this table has in full.
  for (int column = 0; column < state.table().width(); ++column) {
    if (!state.chain().rows(column).fill.empty()) continue;
    fit_column(plan.conditionals[column], parameters[column], state, random);
  }
  imputation.fills = state.chain().fills();
  imputation.parameters = write_parameters(plan, parameters);
  return imputation;
}

}  // namespace

std::vector<Imputation> draw_imputations(const DrawPlan& plan, const Table& table,
                                         const RowTerms& terms, const std::vector<Random>& streams,
                                         Context& context) {
  const Plan rows = plan_for_gaps(table);
  NeighbourTable neighbours;
  if (plan.has_neighbours() || tune("BORROW", 0) > 0) {
    neighbours = RowSpace(table, rows, plan.profiles, plan.normals, context).search_all();
  }
  const ScaledChain unfilled(table, rows, plan.profiles, terms, plan.views(), Random(0), context);
  std::vector<Imputation> imputations(streams.size());
  context.expect(static_cast<double>(streams.size()) * plan.sweeps);
  context.parallel_for(static_cast<int>(streams.size()), [&](int index, int /*worker*/) {
    ScaledChain state(unfilled, streams[index].stream(0));
    imputations[index] = run_chain(plan, neighbours, state, streams[index].stream(1));
  });
  return imputations;
}

Fills draw_new_rows(const DrawPlan& plan, Span<std::uint8_t> parameters, const Table& table,
                    const Random& random, Context& context) {
  const std::vector<ColumnModel> stored = read_parameters(parameters, plan, table);
  const Views views = plan.views();
  const RowTerms terms;
  const int slowest = *std::max_element(plan.extra_passes.begin(), plan.extra_passes.end());
  context.expect(table.rows);
  return fill_row_blocks(table, rows_per_chain, context, [&](const Table& block, int index) {
    const Plan rows = plan_for_gaps(block);
    Random stream = random.stream(index);
    ScaledChain state(block, rows, plan.profiles, terms, views, stream, context);
    draw_from_normals(plan.normals, state, stream);
    for (int pass = 0; pass <= plan.sweeps * (1 + slowest); ++pass) {
      redraw_all(plan, stored, state, stream);
    }
    context.advance(block.rows);
    return state.chain().fills();
  });
}

}  // namespace infill
