#pragma once

#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "core/draws/conditional.h"
#include "core/draws/joint_normal.h"

namespace infill {

// All that is chosen once for a table, and shared by its imputations.
struct Specification {
  Profiles profiles;
  std::vector<Conditional> conditionals;
  std::vector<JointNormal> normals;
  std::vector<ColumnModel> pilot;  // the last parameters of the chain that tried it out

  // Whether each sweep first draws the rows with tied gaps from the normals.
  bool has_ties = false;
  // How often a chain draws each column's parameters.
  std::int32_t sweeps = 0;
  // By column: how often more it draws the cells in each sweep, because they move slowly.
  std::vector<std::int32_t> extra_passes;

  Transforms transforms() const;
  bool has_neighbours() const;
};

// Chooses on `pilot`, which holds some rows of `whole`, with an observed cell in every column.
// `supports` has an entry for each column.
Specification specify_draws(const Table& whole, const Table& pilot,
                            const std::vector<Support>& supports, const Random& random,
                            Context& context);

// The readers check that what they read can be applied to a table with these columns.
Bytes write_specification(Specification specification, const Table& table);
Specification read_specification(Span<std::uint8_t> stored, const Table& table);

Bytes write_parameters(std::vector<ColumnModel> parameters, const Specification& specification,
                       const Table& table);
std::vector<ColumnModel> read_parameters(Span<std::uint8_t> stored,
                                         const Specification& specification, const Table& table);

}  // namespace infill
