#include "core/chained/sampler.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace infill {

EquationSampler::EquationSampler(const Table& data, const ChainRows& chain_rows,
                                 const std::vector<Equation>& equations,
                                 const std::vector<Random>& streams, int sweeps, Context& context,
                                 const Host& host)
    : context_(context), sweeps_(sweeps), imputers_(streams.size()) {
  std::optional<BinnedTable> binned;
  if (sweeps > 0 &&
      std::any_of(equations.begin(), equations.end(), std::mem_fn(&Equation::grows_trees))) {
    binned.emplace(bin_by_fitting_rows(data, chain_rows, context));
  }
  chains_.reserve(streams.size());
  for (int index = 0; index < static_cast<int>(streams.size()); ++index) {
    context.check();
    Chain& chain = chains_.emplace_back(data, chain_rows, streams[index]);
    const auto cache = std::make_shared<ChainCache>(data, binned ? &*binned : nullptr);
    imputers_[index].reserve(equations.size());
    for (const Equation& equation : equations) {
      Imputer imputer = std::ref(imputers_[index].emplace_back(equation, cache, context));
      const bool on_host = equation.method == EquationMethod::host;
      if (on_host) {
        imputer = [=, task = equation.host_task](Chain& own, int, Random&) {
          host(task, index, own);
        };
      }
      chain.add_visit(equation.column, std::move(imputer), on_host);
    }
  }
  trace_.means.assign(streams.size() * sweeps * data.width(),
                      std::numeric_limits<double>::quiet_NaN());
  trace_.variances = trace_.means;
}

void EquationSampler::sweep() {
  infill::sweep(chains_, context_);
  for (int chain = 0; chain < static_cast<int>(chains_.size()); ++chain) record(chain);
  ++done_;
}

void EquationSampler::record(int chain) {
  const Fills& fills = chains_[chain].fills();
  for (std::size_t column = 0; column < fills.size(); ++column) {
    double count = 0;
    double total = 0;
    for (const double value : fills[column].values) {
      count += is_missing(value) ? 0 : 1;
      total += is_missing(value) ? 0 : value;
    }
    const double mean = total / count;
    double squares = 0;
    for (const double value : fills[column].values) {
      if (!is_missing(value)) squares += (value - mean) * (value - mean);
    }
    const std::size_t place = (chain * sweeps_ + done_) * fills.size() + column;
    trace_.means[place] = mean;
    if (count > 1) trace_.variances[place] = squares / (count - 1);
  }
}

}  // namespace infill
