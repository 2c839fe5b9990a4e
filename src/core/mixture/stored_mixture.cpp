#include "core/mixture/stored_mixture.h"

#include <cstddef>

namespace infill {
namespace {

std::size_t entry_count(const MixtureShape& shape) {
  return static_cast<std::size_t>(shape.blocks()) * shape.parameter_entries();
}

}  // namespace

StoredMixture::StoredMixture(Span<std::uint8_t> bytes, const Table& table) {
  ByteReader reader(bytes);
  encoding = read_encoding(reader, table);
  const int components = reader.value<std::int32_t>();
  require_intact(components >= 1 && components <= most_components &&
                 (components & (components - 1)) == 0);
  mixture.shape = {encoding.features, encoding.multinomial_levels, components,
                   reader.value<float>()};
  mixture.parameters = reader.array<Entry>(entry_count(mixture.shape)).data;
}

Bytes store_mixture(const MixtureEncoding& encoding, const Mixture& mixture) {
  ByteWriter writer;
  write_encoding(encoding, writer);
  writer.value<std::int32_t>(mixture.shape.components);
  writer.value(mixture.shape.degrees);
  writer.array(mixture.parameters, entry_count(mixture.shape));
  return writer.bytes;
}

}  // namespace infill
