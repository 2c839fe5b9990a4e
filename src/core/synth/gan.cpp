#include "core/synth/gan.h"

namespace infill {

GanTrainer::GanTrainer(const EncodedTable& data, const GanOptions& options, const Random& random,
                       Context& context)
    : context_(context) {
  GanOptions shard_options = options;
  shard_options.batch_size /= options.shards;
  const auto make = options.generator.recurrent ? make_tgan : make_ctgan;
  for (int shard = 0; shard < options.shards; ++shard) {
    Random same_start = random;
    shards_.push_back({random.stream(shard), make(data, shard_options, same_start, context)});
  }
  for (const auto& [pass, network_of] :
       {std::pair(&Gan::critic_pass, &Gan::critic_network),
        std::pair(&Gan::generator_pass, &Gan::generator_network)}) {
    std::vector<Replica> replicas;
    for (const Shard& shard : shards_) {
      Network& network = (*shard.gan.*network_of)();
      replicas.push_back({network.parameters.data(), network.gradients.data()});
    }
    players_.push_back(
        {pass, replicas, Adam((gan().*network_of)().parameters.size(), options.adam)});
  }
}

double GanTrainer::step() {
  double loss = 0;
  for (Player& player : players_) {
    context_.parallel_for(static_cast<int>(shards_.size()), [&](int index, int /*worker*/) {
      Shard& shard = shards_[index];
      shard.loss = (*shard.gan.*player.pass)(shard.random);
    });
    player.optimiser.step(player.replicas, context_);
    for (const Shard& shard : shards_) loss += shard.loss;
  }
  return loss;
}

}  // namespace infill
