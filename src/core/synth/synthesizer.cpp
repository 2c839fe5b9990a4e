#include "core/synth/synthesizer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/fields.h"
#include "core/base/indices.h"
#include "core/nn/operations.h"
#include "core/synth/ctgan.h"
#include "core/synth/tgan.h"

namespace infill {
namespace {

constexpr int batch_size = 128;

struct Candidate {
  double miss = HUGE_VAL;
  std::vector<double> cells;
};

// A wrong category counts as much as a number that is one deviation off.
double miss_of(const Encoding& encoding, const std::vector<Requirement>& requirements,
               MatrixView outputs, int member) {
  double miss = 0;
  for (const auto& [column, lower, upper] : requirements) {
    const double cell = encoding.columns[column].decode(outputs, member);
    const double gap = std::abs(cell - std::clamp(cell, lower, upper));
    miss += encoding.columns[column].categorical ? std::min(gap, 1.0) : gap;
  }
  return miss;
}

// Each column's cells go `stride` places after those of the one before.
int draw_by_rejection(const Synthesizer& synthesizer, const std::vector<Requirement>& requirements,
                      int count, const Random& random, Context& context, double* cells,
                      std::size_t stride) {
  const Encoding& encoding = synthesizer.encoding;
  std::vector<int> wanted(encoding.columns.size(), -1);
  for (const auto& [column, lower, upper] : requirements) {
    require_intact(column >= 0 && column < static_cast<int>(wanted.size()) && lower <= upper);
    if (lower == upper) wanted[column] = encoding.columns[column].point_of(lower);
  }
  const int round_size = std::max(count, 4096);
  RowSampler sampler(synthesizer, context);
  std::vector<Candidate> best(count);
  for (int round = 0; round < 100 && best.back().miss > 0; ++round) {
    const double worst = best.back().miss;
    best.resize(static_cast<std::size_t>(count) + round_size);
    sampler.run(round_size, wanted, random.stream(round), [&](int first, MatrixView outputs) {
      for (int member = 0; member < outputs.columns; ++member) {
        const double miss = miss_of(encoding, requirements, outputs, member);
        if (!(miss < worst)) continue;
        Candidate& candidate = best[static_cast<std::size_t>(count) + first + member];
        candidate.miss = miss;
        for (const ColumnCode& code : encoding.columns) {
          candidate.cells.push_back(code.decode(outputs, member));
        }
      }
    });
    sort_by(best, [](const Candidate& own) { return own.miss; });
    best.resize(count);
  }
  require_intact(!best.back().cells.empty());
  Random(random).shuffle(best);
  for (std::size_t column = 0; column < wanted.size(); ++column) {
    for (int row = 0; row < count; ++row) cells[column * stride + row] = best[row].cells[column];
  }
  return static_cast<int>(
      std::count_if(best.begin(), best.end(), [](const Candidate& row) { return row.miss == 0; }));
}

void describe_code(Record record, ColumnCode& code) {
  record.value("categorical", code.categorical);
  record.array("points", code.points);
  record.table("modes", code.modes, [](Record own, Mode& mode) {
    own.value("mean", mode.mean);
    own.value("deviation", mode.deviation);
  });
  record.array("counts", code.counts);
  record.array("quantiles", code.quantiles);
  record.array("value_quantiles", code.value_quantiles);
  if (!record.reading()) return;
  require_intact(code.choices() > 0 &&
                 code.counts.size() == code.points.size() + code.modes.size());
  require_intact(code.quantiles.empty() == code.value_quantiles.empty() &&
                 (!code.categorical || code.modes.empty()));
  require_ascending(code.value_quantiles);
}

void describe_synthesizer(Record record, Synthesizer& synthesizer) {
  record.list("columns", synthesizer.encoding.columns, describe_code);
  record.value("recurrent", synthesizer.shape.recurrent);
  record.value("noise_size", synthesizer.shape.noise_size);
  record.array("widths", synthesizer.shape.widths);
  record.value("draws_choices", synthesizer.shape.draws_choices);
  if (record.has("blur")) record.value("blur", synthesizer.blur);
  if (record.has("blurs_choices")) record.value("blurs_choices", synthesizer.blurs_choices);
  record.array("parameters", synthesizer.parameters);
}

}  // namespace

Bytes Synthesizer::to_bytes() const {
  Synthesizer copy = *this;
  return write_fields(describe_synthesizer, copy);
}

Synthesizer Synthesizer::from_bytes(Span<std::uint8_t> bytes) {
  Synthesizer result;
  describe_synthesizer(Archive(bytes).root(), result);
  result.encoding = Encoding(std::move(result.encoding.columns));
  const GeneratorShape& shape = result.shape;
  std::vector<int> widths = shape.widths;
  require_intact(result.encoding.features > 0 && !widths.empty());
  // An LSTM's state also feeds itself.
  if (shape.recurrent) widths.insert(widths.begin(), shape.widths.front());
  require_intact(can_hold_layers(result.parameters.size(), shape.noise_size, widths,
                                 result.encoding.features));
  return result;
}

Generator& RowSampler::generator(int worker) {
  std::unique_ptr<Generator>& own = generators_[worker];
  if (own) return *own;
  const Encoding& encoding = synthesizer_.encoding;
  const GeneratorShape& shape = synthesizer_.shape;
  Random unused(0);
  if (shape.recurrent) {
    own = std::make_unique<TganGenerator>(encoding, shape, batch_size, unused, context_);
  } else {
    own = std::make_unique<CtganGenerator>(encoding, shape, batch_size, unused, context_);
  }
  require_intact(own->network.parameters.size() == synthesizer_.parameters.size());
  own->network.parameters = synthesizer_.parameters;
  return *own;
}

void RowSampler::run(int count, const std::vector<int>& wanted, const Random& random,
                     const Visitor& visit) {
  context_.parallel_blocks(count, batch_size, [&](int first, int size, int worker) {
    Random stream = random.stream(first / batch_size);
    const MatrixView outputs = generator(worker).sample(wanted, stream);
    if (synthesizer_.blur > 0) add_blur(outputs, stream);
    visit(first, outputs.column_range(0, size));
  });
}

// Logits spread over a far wider range than values do.
void RowSampler::add_blur(MatrixView outputs, Random& random) const {
  const Matrix noise(outputs.rows, outputs.columns);
  fill_normal(random, noise);
  for (const Block& block : synthesizer_.encoding.blocks) {
    if (block.kind == Block::Kind::choice && !synthesizer_.blurs_choices) continue;
    const float scale = block.kind == Block::Kind::choice ? 5 : 1;
    add_scaled(scale * synthesizer_.blur, block.of(noise), block.of(outputs));
  }
}

int draw_rows(const Synthesizer& synthesizer, const std::vector<Requirement>& requirements,
              int count, const Random& random, Context& context, double* cells) {
  if (count == 0) return 0;
  if (requirements.empty()) {
    RowSampler(synthesizer, context).run(count, {}, random, [&](int first, MatrixView outputs) {
      synthesizer.encoding.decode(outputs, cells + first, count);
    });
    return count;
  }
  // In blocks, so that the candidates take little memory and are quick to sort.
  constexpr int block = 16384;
  int met = 0;
  for (int first = 0, size = 0; first < count; first += size) {
    size = std::min(block, count - first);
    met += draw_by_rejection(synthesizer, requirements, size, random.stream(first), context,
                             cells + first, count);
  }
  return met;
}

}  // namespace infill
