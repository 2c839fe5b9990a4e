#include "core/neural/autoencoder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "core/neural/autoencoder_network.h"
#include "core/nn/optimiser.h"

namespace infill {
namespace {

// A member's parameters at its best check for one kind of column. Numbers start to overfit long
// before categories are learned, so a member keeps two: for numbers, then for categories.
struct Best {
  Parameters parameters;
  int step = 0;
  double error = HUGE_VAL;
};
using Member = std::array<Best, 2>;

// Trains one member on the table less some held-out cells, by which it checks the moving average of
// its parameters.
class MemberTrainer {
 public:
  MemberTrainer(const Table& table, const AutoencoderShape& shape,
                const AutoencoderOptions& options, Random random, Context& context)
      : table_(table),
        options_(options),
        context_(context),
        random_(random),
        net_(shape, options.batch_size, random_, context) {
    net_.network.allocate_gradients();
    hold_out();
  }

  Member train(int member, std::vector<AutoencoderCheck>& checks) {
    constexpr int check_interval = 50;
    Network& network = net_.network;
    Adam adam(network.parameters.size(), {options_.learning_rate});
    Parameters average = network.parameters;
    Member best;
    int step = 0;
    int best_step = 0;
    // The longer it took to reach the best so far, the longer a better one may take.
    while (step < options_.steps && step - best_step < 4 * check_interval + best_step / 4) {
      learn_batch();
      adam.step(network.parameters, network.gradients, context_);
      move_average(network.parameters, 1 / (1 + static_cast<float>(step++) / 5), average);
      context_.advance();
      if (step % check_interval != 0 && step < options_.steps) continue;
      const std::array<double, 2> errors = held_out_errors(average);
      checks.push_back({member, step, errors[0] + errors[1]});
      if (!std::isfinite(checks.back().error)) {
        throw std::runtime_error("The autoencoder diverged. Lower `learning_rate`.");
      }
      for (const int kind : {0, 1}) {
        if (errors[kind] < best[kind].error) best[kind] = {average, step, errors[kind]};
      }
      best_step = std::max(best[0].step, best[1].step);
    }
    context_.advance(options_.steps - step);
    return best;
  }

 private:
  // A tenth of the cells, in at most `most_rows` rows. Every member holds out different ones, so
  // the ensemble still learns from all.
  void hold_out() {
    const int most_rows = std::max(40000 / table_.width(), 200);
    row_step_ = (table_.rows - 1) / most_rows + 1;
    held_.resize(static_cast<std::size_t>((table_.rows - 1) / row_step_ + 1) * table_.width());
    for (std::uint8_t& held : held_) held = random_.uniform() < 0.1 ? 1 : 0;
    for (int row = 0; row < table_.rows; row += row_step_) {
      if (!table_.is_synthetic(row)) checked_rows_.push_back(row);
    }
  }

  // role_of(held) gives the role of each observed cell.
  template <typename Role>
  void set_row(int member, int row, const Role& role_of) {
    const bool checked = row % row_step_ == 0 && !table_.is_synthetic(row);
    const std::uint8_t* held = &held_[static_cast<std::size_t>(row / row_step_) * table_.width()];
    for (int column = 0; column < table_.width(); ++column) {
      const double cell = table_.at(row, column);
      if (!is_missing(cell)) net_.set(member, column, cell, role_of(checked && held[column] != 0));
    }
  }

  // Each row loses its own share of cells, so that the network meets every amount of missingness.
  void learn_batch() {
    net_.clear(options_.batch_size);
    const double spread = std::min(options_.corruption, 1 - options_.corruption);
    for (int member = 0; member < options_.batch_size; ++member) {
      const double share = options_.corruption + spread * (2 * random_.uniform() - 1);
      set_row(member, random_.below(table_.rows), [&](bool held) {
        const CellRole role = random_.uniform() < share ? CellRole::target : CellRole::input;
        return held ? CellRole::unused : role;
      });
    }
    net_.forward(options_.dropout, random_);
    net_.compare();
    net_.backward();
  }

  // The mean squared error of a row's held-out numbers, and that of its category probabilities.
  std::array<double, 2> held_out_errors(Parameters& parameters) {
    net_.network.parameters.swap(parameters);
    const auto count = static_cast<int>(checked_rows_.size());
    std::array<double, 2> errors{};
    for (int first = 0; first < count; first += options_.batch_size) {
      const int members = std::min(options_.batch_size, count - first);
      net_.clear(members);
      for (int member = 0; member < members; ++member) {
        set_row(member, checked_rows_[first + member],
                [](bool held) { return held ? CellRole::target : CellRole::input; });
      }
      net_.forward(0, random_);
      net_.compare();
      for (const int kind : {0, 1}) errors[kind] += net_.squared_error(kind == 1) / count;
    }
    net_.network.parameters.swap(parameters);
    return errors;
  }

  const Table& table_;
  const AutoencoderOptions& options_;
  Context& context_;
  Random random_;
  AutoencoderNetwork net_;
  int row_step_ = 1;
  std::vector<std::uint8_t> held_;
  std::vector<int> checked_rows_;
};

}  // namespace

AutoencoderFit fit_autoencoder(const Table& table, const AutoencoderOptions& options,
                               const Random& random, Context& context) {
  context.expect(static_cast<double>(options.members) * options.steps);
  const AutoencoderShape shape = autoencoder_shape(table, options.widths);
  std::vector<Member> members(options.members);
  std::vector<std::vector<AutoencoderCheck>> checks(options.members);
  context.parallel_for(options.members, [&](int member, int /*worker*/) {
    MemberTrainer trainer(table, shape, options, random.stream(member), context);
    members[member] = trainer.train(member, checks[member]);
  });
  AutoencoderFit fit;
  StoredAutoencoder stored{shape, {}};
  for (int member = 0; member < options.members; ++member) {
    const auto view = [](const Best& best) {
      return Span<float>{best.parameters.data(), best.parameters.size()};
    };
    stored.members.push_back({view(members[member][0]), view(members[member][1])});
    fit.checks.insert(fit.checks.end(), checks[member].begin(), checks[member].end());
  }
  fit.model = write_autoencoder(stored);
  return fit;
}

}  // namespace infill
