#include <algorithm>

#include "core/base/bytes.h"
#include "core/nn/operations.h"
#include "core/synth/ctgan.h"
#include "core/synth/synthesizer.h"
#include "core/synth/tgan.h"

namespace infill {
namespace {

constexpr int batch_size = 128;

}  // namespace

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

}  // namespace infill
