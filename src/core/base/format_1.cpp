#include "core/base/format_1.h"

#include <cstring>
#include <initializer_list>

#include "core/base/fields.h"
#include "core/base/indices.h"

// Format 1 had no names: values, structs and counted arrays followed each other, each starting at a
// multiple of 8 bytes. This file uses no type of the current models, so those are free to change,
// and it leaves all checks of meaning to their readers.
namespace infill {
namespace {

using Name = Record::Name;
using Names = std::initializer_list<Name>;

// Takes the parts of an old block in turn, and copies them to fields.
class OldBlock {
 public:
  explicit OldBlock(Span<std::uint8_t> bytes) : rest_(bytes) {
    require_intact(bytes.size % alignment == 0);
  }

  bool at_end() const { return rest_.size == 0; }
  void skip(std::size_t bytes) { rest_.take(bytes); }
  void align() { skip(rest_.size % alignment); }

  // Members of a struct have no padding between them.
  template <typename Item>
  Item member() {
    Item item;
    std::memcpy(&item, rest_.take(sizeof(Item)).data, sizeof(Item));
    return item;
  }
  template <typename Item>
  void members(Record to, Names names) {
    for (const Name name : names) {
      Item item = member<Item>();
      to.value(name, item);
    }
  }

  template <typename Item, typename Stored = Item>
  Item value(Record to, Name name) {
    auto item = static_cast<Item>(member<Stored>());
    align();
    to.value(name, item);
    return item;
  }
  void flag(Record to, Name name) { value<bool, int>(to, name); }

  template <typename Count = std::uint64_t>
  std::size_t count() {
    const auto items = static_cast<std::uint64_t>(member<Count>());
    align();
    require_intact(items <= rest_.size);
    return items;
  }

  // An array whose entries each hold `width` items.
  template <typename Item>
  Span<Item> items(std::size_t width = 1) {
    const std::size_t size = count() * width;
    const std::uint8_t* first = rest_.take(size * sizeof(Item)).data;
    align();
    return {reinterpret_cast<const Item*>(first), size};
  }
  template <typename Item>
  void array(Record to, Name name) {
    to.write(name, items<Item>());
  }

  template <typename Count = std::uint64_t, typename Copy>
  void list(Record to, Name name, const Copy& copy) {
    const std::size_t items = count<Count>();
    const Record each = to.records(name, items);
    for (std::size_t index = 0; index < items; ++index) copy(each);
  }

 private:
  static constexpr std::size_t alignment = 8;

  Span<std::uint8_t> rest_;
};

void copy_regression(OldBlock& old, Record to) {
  const bool linear = old.value<int>(to, "family") == 0;
  old.list(to, "terms", [&](Record term) {
    old.members<int>(term, {"column", "levels"});
    old.members<double>(term, {"centre", "factor"});
  });
  old.array<double>(to, "coefficients");
  auto deviation = old.member<double>();
  auto origin = old.member<double>();
  const Span<float> scores = old.items<float>();
  old.array<double>(to, "donor_values");
  if (scores.size > 0) {
    to.value("donor_origin", origin);
    to.write("donor_scores", scores);
  }
  if (linear) {
    to.value("deviation", deviation);
    old.skip(2 * sizeof(std::uint64_t));  // the counts of two empty arrays
  } else {
    old.array<int>(to, "classes");
    old.array<double>(to, "thresholds");
  }
}

void copy_chained(OldBlock& old, Record to) {
  old.list(to, "columns", [&](Record column) {
    old.members<double>(column, {"typical", "lowest", "highest"});
    old.array<double>(column, "examples");
  });
  old.list(to, "equations", [&](Record equation) {
    for (const Name name : {"column", "donors"}) old.value<int>(equation, name);
    old.array<int>(equation, "aliases");
    copy_regression(old, equation.record("regression"));
  });
}

void copy_mixture(OldBlock& old, Record to) {
  constexpr std::size_t lanes = 16;
  old.list(to, "columns", [&](Record column) {
    old.members<double>(column.record("warp"), {"centre", "spread", "shift", "scale"});
    old.skip(3 * sizeof(double));  // a point mass, which only draws had
    old.members<double>(column, {"smallest", "largest"});
    old.members<int>(column, {"levels"});
    old.skip(sizeof(int));  // positions follow from the sizes
    old.members<int>(column, {"features"});
    old.skip(3 * sizeof(int));
  });
  old.array<float>(to, "frequencies");
  old.value<int>(to, "components");
  old.value<float>(to, "degrees");
  to.write("parameters", old.items<float>(lanes));
}

void copy_duplicates(OldBlock& old, Record to) {
  old.array<double>(to, "cells");
  while (!old.at_end()) {
    old.array<double>(to.record("columns"), "sorted");
    old.array<int>(to.record("columns"), "rows");
  }
}

void copy_matching(OldBlock& old, Record to) {
  old.members<int>(to, {"features", "blocks", "hidden"});
  old.align();
  for (const Name name : {"parameters", "anchors"}) old.array<float>(to, name);
}

void copy_autoencoder(OldBlock& old, Record to) {
  for (const Name name : {"levels", "widths"}) old.array<int>(to, name);
  old.array<float>(to, "knots");
  old.list(to, "members", [&](Record member) {
    for (const Name name : {"for_numbers", "for_categories"}) old.array<float>(member, name);
  });
}

void copy_synthesizer(OldBlock& old, Record to) {
  old.list(to, "columns", [&](Record column) {
    old.flag(column, "categorical");
    old.array<double>(column, "points");
    old.list(column, "modes", [&](Record mode) {
      old.members<double>(mode, {"mean", "deviation"});
      old.skip(sizeof(double));  // its height, which only training reads
    });
    for (const Name name : {"counts", "quantiles", "value_quantiles"})
      old.array<double>(column, name);
  });
  old.flag(to, "recurrent");
  old.value<int>(to, "noise_size");
  old.array<int>(to, "widths");
  old.flag(to, "draws_choices");
  old.array<float>(to, "parameters");
  old.value<float>(to, "blur");
  old.flag(to, "blurs_choices");
}

// Gives the levels of each visit's column, on which the layout of a step depends.
std::vector<int> copy_forest_head(OldBlock& old, Record to) {
  old.members<int>(to, {"sweeps", "unchained", "burn_in", "donors", "draws"});
  old.value<float>(to, "noise");
  old.value<std::uint64_t>(to, "seed");
  const Span<int> visits = old.items<int>();
  to.write("visits", visits);
  require_intact(visits.size > 0);
  require_below(visits, visits.size);
  const Record column = to.records("columns", visits.size);
  std::vector<int> levels(visits.size);
  for (int& own : levels) {
    own = old.value<int>(column, "levels");
    old.value<double>(column, "start");
    old.value<int>(column.record("binning"), "levels");
    old.array<double>(column.record("binning"), "edges");
    old.array<int>(column, "predictors");
  }
  return pick(levels.data(), {visits.begin(), visits.end()});
}

void copy_tree(OldBlock& old, Record to, bool numeric) {
  for (const Name name : {"cuts", "predictors"}) old.array<std::uint8_t>(to, name);
  if (numeric) {
    old.array<float>(to, "means");
    return;
  }
  old.array<std::uint16_t>(to, "sizes");
  std::vector<std::uint16_t> levels(old.count());
  std::vector<float> probabilities(levels.size());
  for (std::size_t index = 0; index < levels.size(); ++index) {
    levels[index] = static_cast<std::uint16_t>(old.member<int>());
    probabilities[index] = old.member<float>();
  }
  to.write("levels", levels);
  to.write("probabilities", probabilities);
}

void copy_forest_step(OldBlock& old, Record to, bool numeric) {
  old.members<double>(to, {"centre", "scale"});
  old.array<std::uint8_t>(to, "level_bins");
  old.list<int>(to, "trees", [&](Record tree) { copy_tree(old, tree, numeric); });
  old.list(to, "donors", [&](Record donor) {
    old.members<double>(donor, {"prediction", "value", "weight"});
  });
  if (old.at_end()) return;
  copy_regression(old, to.records("trend", 1));
  old.array<int>(to, "first_donor");
}

}  // namespace

std::vector<Bytes> migrate_format_1(std::string_view kind,
                                    const std::vector<Span<std::uint8_t>>& blocks) {
  std::vector<Bytes> migrated;
  std::vector<int> levels;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    OldBlock old(blocks[index]);
    Archive archive;
    const Record to = archive.root();
    if (kind == "autoencoder") copy_autoencoder(old, to);
    if (kind == "chained") copy_chained(old, to);
    if (kind == "duplicates") copy_duplicates(old, to);
    if (kind == "matching") copy_matching(old, to);
    if (kind == "mixture") copy_mixture(old, to);
    if (kind == "synthesizer") copy_synthesizer(old, to);
    if (kind == "forest" && index == 0) levels = copy_forest_head(old, to);
    if (kind == "forest" && index > 0) {
      copy_forest_step(old, to, levels[(index - 1) % levels.size()] == 0);
    }
    require_intact(old.at_end());
    migrated.push_back(archive.bytes());
  }
  return migrated;
}

}  // namespace infill
