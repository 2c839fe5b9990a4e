#include "core/synth/tgan.h"

#include <algorithm>
#include <cmath>

#include "core/base/indices.h"
#include "core/nn/operations.h"

namespace infill {
namespace {

class Tgan : public Gan {
 public:
  Tgan(const EncodedTable& data, const GanOptions& options, Random& random, Context& context)
      : Gan(data, options),
        category_noise_(options.category_noise),
        generator_(data.encoding, options.generator, options.batch_size, random, context),
        discriminator_(data.encoding.features, options, random, context),
        order_(first_numbers(data.table.rows)),
        next_(order_.size()) {
    generator_.network.allocate_gradients();
  }

  // Real rows get the label 0.85, which keeps the discriminator from growing certain.
  double critic_pass(Random& random) override {
    draw_real_rows(random);
    const MatrixView outputs = generator_.sample({}, random);
    for (const Block& block : data_.encoding.blocks) block.activate(outputs, temperature_, fake_);
    const double real_loss = discriminator_.pass(real_, 0.85F, 0.5F, random, {});
    return real_loss + discriminator_.pass(fake_, 0, 0.5F, random, {});
  }

  // The generator's forward pass is the dearest part of a step, so both losses use the same one.
  double generator_pass(Random& random) override {
    double loss = discriminator_.pass(fake_, 1, 1, random, gradient_);
    for (const Block& block : data_.encoding.blocks) {
      if (block.kind == Block::Kind::choice) loss += add_divergence(block);
      if (block.kind == Block::Kind::offset) loss += add_offset_divergence(block.first);
      block.chain(fake_, temperature_, gradient_);
    }
    generator_.backward(gradient_);
    return loss;
  }

  Network& critic_network() override { return discriminator_.network; }
  Network& generator_network() override { return generator_.network; }

 private:
  void draw_real_rows(Random& random) {
    for (int& row : chosen_) {
      if (next_ == order_.size()) {
        random.shuffle(order_);
        next_ = 0;
      }
      row = order_[next_++];
    }
    data_.gather(chosen_, real_);
    for (const Block& block : data_.encoding.blocks) {
      if (category_noise_ > 0 && data_.encoding.columns[block.column].categorical) {
        blur(block.of(real_), random);
      }
    }
  }

  // Uniform noise on each level, scaled down past five levels so that it never swamps the true one.
  void blur(MatrixView levels, Random& random) const {
    const float limit = category_noise_ * std::min(1.0F, 5.0F / levels.rows);
    for (int member = 0; member < levels.columns; ++member) {
      float total = 0;
      for (int row = 0; row < levels.rows; ++row) {
        levels.at(row, member) += limit * static_cast<float>(random.uniform());
        total += levels.at(row, member);
      }
      for (int row = 0; row < levels.rows; ++row) levels.at(row, member) /= total;
    }
  }

  static double mean_of(MatrixView batch, int feature) {
    float total = 0;
    add_row_sums(batch.row_range(feature, 1), &total);
    return total / batch.columns;
  }

  // The Kullback-Leibler divergence of the block's shares in the fake batch from the real ones.
  // Without noise on the real levels, the whole table gives those better than a batch does.
  double add_divergence(const Block& block) {
    constexpr double floor = 1e-4;
    const std::vector<double>& counts = data_.encoding.columns[block.column].counts;
    double total = 0;
    for (int choice = 0; choice < block.size; ++choice) {
      const int feature = block.first + choice;
      const double share = mean_of(fake_, feature);
      const double goal =
          category_noise_ > 0 ? mean_of(real_, feature) : counts[choice] / data_.table.rows;
      const double log_ratio = std::log((share + floor) / (goal + floor));
      const auto slope = static_cast<float>((log_ratio + share / (share + floor)) / fake_.columns);
      for (int member = 0; member < fake_.columns; ++member) gradient_.at(feature, member) += slope;
      total += share * log_ratio;
    }
    return total;
  }

  // The same for an offset within a mode, taken as normal. The discriminator normalises each batch
  // on its own, so it cannot see offsets drift, and without this they stick at the ends of tanh.
  double add_offset_divergence(int feature) {
    const auto moments = [&](MatrixView batch) {
      const double mean = mean_of(batch, feature);
      float squares = 0;
      add_row_products(batch.row_range(feature, 1), batch.row_range(feature, 1), &squares, 1);
      return std::pair(mean, squares / batch.columns - mean * mean + 0.01);
    };
    const auto [mean, variance] = moments(fake_);
    const auto [goal, goal_variance] = moments(real_);
    for (int member = 0; member < fake_.columns; ++member) {
      const double value = fake_.at(feature, member);
      const double slope = (value - goal) / goal_variance - (value - mean) / variance;
      gradient_.at(feature, member) += static_cast<float>(slope / fake_.columns);
    }
    const double spread = (variance + (mean - goal) * (mean - goal)) / goal_variance;
    return (spread - 1 - std::log(variance / goal_variance)) / 2;
  }

  float category_noise_;
  TganGenerator generator_;
  TganDiscriminator discriminator_;
  std::vector<int> order_;
  std::size_t next_;
};

}  // namespace

std::unique_ptr<Gan> make_tgan(const EncodedTable& data, const GanOptions& options, Random& random,
                               Context& context) {
  return std::make_unique<Tgan>(data, options, random, context);
}

}  // namespace infill
