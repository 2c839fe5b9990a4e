#pragma once

#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace infill {

// The only code that knows how each method laid out its model in format 1. Those layouts are
// frozen, so it needs none of the methods' headers.
//
// Rewrites the blocks of a stored model of format 1 as fields. `kind` is "autoencoder", "chained",
// "duplicates", "forest", "matching", "mixture" or "synthesizer".
std::vector<Bytes> migrate_format_1(std::string_view kind,
                                    const std::vector<Span<std::uint8_t>>& blocks);

}  // namespace infill
