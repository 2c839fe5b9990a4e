#include "core/synth/ctgan.h"

#include "core/nn/operations.h"

namespace infill {
namespace {

// For each condition, the rows that meet it.
std::vector<std::vector<int>> rows_by_condition(const EncodedTable& data,
                                                const ConditionSampler& sampler) {
  std::vector<std::vector<int>> rows(sampler.size());
  // A column's conditions are consecutive, so one pass at its first fills them all.
  for (int first = 0; first < sampler.size(); ++first) {
    const auto [column, choice] = sampler.conditions[first];
    for (int row = 0; choice == 0 && row < data.table.rows; ++row) {
      const int level = data.encoding.columns[column].point_of(data.table.at(row, column));
      rows[first + level].push_back(row);
    }
  }
  return rows;
}

class Ctgan : public Gan {
 public:
  Ctgan(const EncodedTable& data, const GanOptions& options, Random& random, Context& context)
      : Gan(data, options),
        sampler_(data.encoding, options.log_frequency),
        rows_(rows_by_condition(data, sampler_)),
        generator_(data.encoding, options.generator, options.batch_size, random, context),
        critic_(data.encoding.features, sampler_.size(), options, random, context),
        conditions_(options.batch_size) {
    generator_.network.allocate_gradients();
  }

  double critic_pass(Random& random) override {
    generate(random);
    for (std::size_t member = 0; member < chosen_.size(); ++member) {
      chosen_[member] = draw_row(conditions_[member], random);
    }
    data_.gather(chosen_, real_);
    return critic_.learn(real_, fake_, generator_.one_hot_conditions(), random);
  }

  double generator_pass(Random& random) override {
    generate(random);
    double loss = critic_.judge(fake_, generator_.one_hot_conditions(), random, gradient_);
    for (const Block& block : data_.encoding.blocks) block.chain(fake_, temperature_, gradient_);
    loss += add_condition_loss();
    generator_.backward(gradient_);
    return loss;
  }

  Network& critic_network() override { return critic_.network; }
  Network& generator_network() override { return generator_.network; }

 private:
  int draw_row(int condition, Random& random) const {
    if (condition < 0) return random.below(data_.table.rows);
    return rows_[condition][random.below(static_cast<int>(rows_[condition].size()))];
  }

  void generate(Random& random) {
    for (int& condition : conditions_) condition = sampler_.draw(random);
    generator_.forward(conditions_, true, random);
    for (const Block& block : data_.encoding.blocks) {
      block.activate(generator_.outputs, temperature_, fake_);
    }
  }

  // The mean cross-entropy between each member's condition and its logits for that column.
  double add_condition_loss() {
    const float weight = 1.0F / fake_.columns;
    double total = 0;
    for (int member = 0; sampler_.size() > 0 && member < fake_.columns; ++member) {
      const auto [column, choice] = sampler_.conditions[conditions_[member]];
      const ColumnCode& code = data_.encoding.columns[column];
      total +=
          cross_entropy(generator_.logits.row_range(code.choice_feature, code.choices()), member,
                        choice, weight, gradient_.row_range(code.choice_feature, code.choices()));
    }
    return total * weight;
  }

  ConditionSampler sampler_;
  std::vector<std::vector<int>> rows_;
  CtganGenerator generator_;
  CtganCritic critic_;
  std::vector<int> conditions_;
};

}  // namespace

std::unique_ptr<Gan> make_ctgan(const EncodedTable& data, const GanOptions& options, Random& random,
                                Context& context) {
  return std::make_unique<Ctgan>(data, options, random, context);
}

}  // namespace infill
