#include "core/chained/sampler.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace infill {
namespace {

class HostImputer : public Imputer {
 public:
  HostImputer(EquationSampler::Host host, int task, int chain_index)
      : host_(std::move(host)), task_(task), chain_index_(chain_index) {}

  void impute(Chain& chain, int /*column*/, Random& /*random*/) override {
    host_(task_, chain_index_, chain);
  }
  bool needs_host_thread() const override { return true; }

 private:
  EquationSampler::Host host_;
  int task_;
  int chain_index_;
};

bool grows_trees(const Equation& equation) {
  return equation.method == EquationMethod::cart || equation.method == EquationMethod::rf;
}

}  // namespace

EquationSampler::EquationSampler(const Table& data, const ChainRows& chain_rows,
                                 const std::vector<Equation>& equations,
                                 const std::vector<Random>& streams, int sweeps, Context& context,
                                 const Host& host)
    : context_(context), sweeps_(sweeps), imputers_(streams.size()) {
  std::optional<BinnedTable> binned;
  if (sweeps > 0 && std::any_of(equations.begin(), equations.end(), grows_trees)) {
    binned.emplace(bin_by_fitting_rows(data, chain_rows, context));
  }
  chains_.reserve(streams.size());
  for (int index = 0; index < static_cast<int>(streams.size()); ++index) {
    context.check();
    Chain& chain = chains_.emplace_back(data, chain_rows, streams[index]);
    const auto cache = std::make_shared<ChainCache>(data, binned ? &*binned : nullptr);
    for (const Equation& equation : equations) {
      if (equation.method == EquationMethod::host) {
        imputers_[index].push_back(nullptr);
        chain.add_visit(equation.column,
                        std::make_shared<HostImputer>(host, equation.host_task, index));
      } else {
        const auto imputer = std::make_shared<EquationImputer>(equation, cache, context);
        imputers_[index].push_back(imputer.get());
        chain.add_visit(equation.column, imputer);
      }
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
