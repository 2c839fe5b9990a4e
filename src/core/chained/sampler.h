#pragma once

#include <functional>
#include <vector>

#include "core/chained/equation_imputer.h"

namespace infill {

// The mean and variance of each column's fills: by column, then sweep, then chain.
struct FillTrace {
  std::vector<double> means;
  std::vector<double> variances;
};

// Chains that run a system of equations side by side, one for each stream.
class EquationSampler {
 public:
  // Runs the visits whose method is `host`, always on the calling thread.
  using Host = std::function<void(int task, int chain_index, Chain& chain)>;

  // The data, the chain_rows, the equations and the context must outlive the sampler.
  EquationSampler(const Table& data, const ChainRows& chain_rows,
                  const std::vector<Equation>& equations, const std::vector<Random>& streams,
                  int sweeps, Context& context, const Host& host = {});

  std::vector<Chain>& chains() { return chains_; }
  EquationImputer& imputer(int chain, int equation) { return imputers_[chain][equation]; }
  const FillTrace& trace() const { return trace_; }

  // One of the `sweeps` that were announced.
  void sweep();

 private:
  void record(int chain);

  Context& context_;
  int sweeps_;
  int done_ = 0;
  std::vector<Chain> chains_;
  std::vector<std::vector<EquationImputer>> imputers_;
  FillTrace trace_;
};

}  // namespace infill
