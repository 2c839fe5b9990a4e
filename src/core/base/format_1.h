#pragma once

#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace infill {

// Rewrites the blocks of a stored model of format 1 as fields. `kind` is "autoencoder", "chained",
// "duplicates", "forest", "matching", "mixture" or "synthesizer".
std::vector<Bytes> migrate_format_1(std::string_view kind,
                                    const std::vector<Span<std::uint8_t>>& blocks);

}  // namespace infill
