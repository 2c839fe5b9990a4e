#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "core/base/fields.h"
#include "core/base/indices.h"
#include "core/base/row_blocks.h"
#include "core/neural/autoencoder.h"
#include "core/neural/autoencoder_network.h"
#include "core/nn/operations.h"

namespace infill {
namespace {

constexpr int fill_batch_size = 128;

void describe_autoencoder(Record record, StoredAutoencoder& stored) {
  record.array("levels", stored.shape.levels);
  record.array("widths", stored.shape.widths);
  record.array("knots", stored.shape.knots);
  record.list("members", stored.members, [](Record own, std::array<Span<float>, 2>& member) {
    own.array("for_numbers", member[0]);
    own.array("for_categories", member[1]);
  });
}

// The mean outputs of all members for the missing cells of each column, cell after cell.
class Guesser {
 public:
  Guesser(Span<std::uint8_t> model, const Table& table, Context& context)
      : table_(table), context_(context), nets_(context.threads()), rows_(incomplete_rows(table)) {
    describe_autoencoder(Archive(model).root(), stored_);
    const AutoencoderShape& shape = stored_.shape;
    require_intact(shape.levels.size() == table.columns.size() && !stored_.members.empty() &&
                   shape.knots.size() == shape.levels.size() * (AutoencoderShape::ramps + 1));
    for (int column = 0; column < table.width(); ++column) {
      require_intact(shape.levels[column] == table.columns[column].levels);
      gaps_.push_back(table.missing_rows(column));
      means.emplace_back(gaps_.back().size() * std::max(table.columns[column].levels, 1));
    }
  }

  void run(bool categorical) {
    bool needed = false;
    for (int column = 0; column < table_.width(); ++column) {
      needed |= table_.columns[column].categorical() == categorical && !gaps_[column].empty();
    }
    if (!needed) return;
    for (const auto& member : stored_.members) {
      std::vector<std::uint8_t> loaded(nets_.size());
      context_.parallel_blocks(rows_.size(), fill_batch_size,
                               [&](int first, int count, int worker) {
                                 if (std::exchange(loaded[worker], 1) == 0)
                                   load(member[categorical ? 1 : 0], worker);
                                 add_batch(*nets_[worker], &rows_[first], count, categorical);
                               });
    }
  }

  std::vector<std::vector<float>> means;

 private:
  void load(Span<float> member, int worker) {
    Random unused(0);
    std::unique_ptr<AutoencoderNetwork>& net = nets_[worker];
    const int size = std::min(fill_batch_size, static_cast<int>(rows_.size()));
    require_intact(
        can_hold_layers(member.size, table_.width(), stored_.shape.widths, table_.width()));
    if (!net) net = std::make_unique<AutoencoderNetwork>(stored_.shape, size, unused, context_);
    require_intact(member.size == net->network.parameters.size());
    std::copy(member.begin(), member.end(), net->network.parameters.begin());
  }

  void add_batch(AutoencoderNetwork& net, const int* rows, int count, bool categorical) {
    Random unused(0);
    net.clear(count);
    for (int column = 0; column < table_.width(); ++column) {
      for (int member = 0; member < count; ++member) {
        const double cell = table_.at(rows[member], column);
        if (!is_missing(cell)) net.set(member, column, cell, CellRole::input);
      }
    }
    net.forward(0, unused);
    for (int column = 0; column < table_.width(); ++column) {
      if (table_.columns[column].categorical() != categorical) continue;
      const MatrixView outputs = net.outputs_of(column);
      if (categorical) softmax(outputs, 1, outputs);
      const std::vector<int>& gaps = gaps_[column];
      const auto before = std::lower_bound(gaps.begin(), gaps.end(), rows[0]) - gaps.begin();
      float* mean = means[column].data() + before * outputs.rows;
      for (int member = 0; member < count; ++member) {
        if (!is_missing(table_.at(rows[member], column))) continue;
        for (int row = 0; row < outputs.rows; ++row) {
          *mean++ += outputs.at(row, member) / static_cast<float>(stored_.members.size());
        }
      }
    }
  }

  const Table& table_;
  Context& context_;
  StoredAutoencoder stored_;
  std::vector<std::unique_ptr<AutoencoderNetwork>> nets_;
  std::vector<std::vector<int>> gaps_;
  std::vector<int> rows_;  // those with a gap
};

}  // namespace

Bytes write_autoencoder(StoredAutoencoder stored) {
  return write_fields(describe_autoencoder, stored);
}

Fills autoencoder_fills(Span<std::uint8_t> model, const Table& table, bool with_probabilities,
                        Context& context) {
  Guesser guesser(model, table, context);
  for (const bool categorical : {false, true}) guesser.run(categorical);
  Fills fills(table.width());
  for (int column = 0; column < table.width(); ++column) {
    std::vector<float>& means = guesser.means[column];
    const int levels = table.columns[column].levels;
    if (levels == 0) {
      fills[column].values.assign(means.begin(), means.end());
      continue;
    }
    for (std::size_t first = 0; first < means.size(); first += levels) {
      fills[column].values.push_back(place_of_largest(&means[first], levels));
    }
    if (with_probabilities) fills[column].probabilities = std::move(means);
  }
  return fills;
}

}  // namespace infill
