#include "core/mixture/stored_mixture.h"

#include <cstddef>

#include "core/base/fields.h"

namespace infill {
namespace {

std::size_t parameter_count(const MixtureShape& shape) {
  return static_cast<std::size_t>(shape.blocks()) * shape.parameter_entries() * block_lanes;
}

void describe_mixture(Record record, MixtureEncoding& encoding, Mixture& mixture,
                      const Table& table) {
  describe_encoding(record, encoding, table);
  MixtureShape& shape = mixture.shape;
  shape.features = encoding.features;
  shape.multinomial_levels = encoding.multinomial_levels;
  record.value("components", shape.components);
  record.value("degrees", shape.degrees);
  require_intact(shape.components >= 1 && shape.components <= most_components &&
                 (shape.components & (shape.components - 1)) == 0);
  Span<float> parameters{reinterpret_cast<const float*>(mixture.parameters),
                         parameter_count(shape)};
  record.array("parameters", parameters);
  require_intact(parameters.size == parameter_count(shape));
  mixture.parameters = reinterpret_cast<const Entry*>(parameters.data);
}

}  // namespace

StoredMixture::StoredMixture(Span<std::uint8_t> bytes, const Table& table) {
  describe_mixture(Archive(bytes).root(), encoding, mixture, table);
}

Bytes store_mixture(MixtureEncoding encoding, Mixture mixture) {
  Archive archive;
  describe_mixture(archive.root(), encoding, mixture, {});
  return archive.bytes();
}

}  // namespace infill
