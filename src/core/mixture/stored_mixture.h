#pragma once

#include "core/base/bytes.h"
#include "core/mixture/encoding.h"
#include "core/mixture/mixture.h"

namespace infill {

// A mixture and its encoding, read in place from bytes that must outlive it.
struct StoredMixture {
  StoredMixture(Span<std::uint8_t> bytes, const Table& table);

  MixtureEncoding encoding;
  Mixture mixture;
};

Bytes store_mixture(MixtureEncoding encoding, Mixture mixture);

}  // namespace infill
