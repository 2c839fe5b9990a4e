#include <utility>

#include "core/base/indices.h"
#include "core/chained/chained.h"

namespace infill {
namespace {

// More donors than this would not bring a new row closer ones that it could tell apart.
constexpr int most_stored_donors = 5000;

StoredEquation store(const Equation& equation, Regression regression) {
  SortedDonors& donors = regression.donors;
  donors.scores = evenly_spaced(donors.scores, most_stored_donors);
  donors.values = evenly_spaced(donors.values, most_stored_donors);
  return {equation.column, equation.donors, equation.aliases, std::move(regression)};
}

}  // namespace

ChainedFit fit_chained(const Table& table, std::vector<Equation> equations,
                       const ChainedOptions& options, const std::vector<Random>& streams,
                       Context& context) {
  const ChainRows chain_rows = rows_for_gaps(table);
  const EquationSystem system = prepare_equations(table, chain_rows, first_numbers(table.rows),
                                                  std::move(equations), options.system, context);
  const auto chains = static_cast<int>(streams.size());
  const auto count = static_cast<int>(system.equations.size());
  context.expect(static_cast<double>(chains) * count * (options.sweeps + 1));

  EquationSampler sampler(table, chain_rows, system.equations, streams, options.sweeps, context);
  std::vector<ColumnSummary> summaries;
  for (int column = 0; column < table.width(); ++column) {
    context.check();
    summaries.push_back(summarise_column(table.columns[column], chain_rows[column].fit));
    for (Chain& chain : sampler.chains()) chain.start_from_donors(column);
  }
  for (int sweep = 0; sweep < options.sweeps; ++sweep) sampler.sweep();

  ChainedFit result{std::vector<Bytes>(chains), std::vector<Fills>(chains), sampler.trace()};
  context.parallel_for(chains, [&](int index, int /*worker*/) {
    const Chain& chain = sampler.chains()[index];
    ChainedModel model{summaries, {}};
    Random random = streams[index].stream(0);
    for (int place = 0; place < count; ++place) {
      const Regression& fitted = sampler.imputer(index, place).fit(chain, options.draws, random);
      model.equations.push_back(store(system.equations[place], fitted));
      context.advance();
    }
    result.models[index] = write_chained(std::move(model), table);
    if (options.draws) result.draws[index] = chain.fills();
  });
  return result;
}

}  // namespace infill
