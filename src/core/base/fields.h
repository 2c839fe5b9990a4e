#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <type_traits>

#include "core/base/bytes.h"

// Stored models, as named and typed fields in nested records. One function describes a type for
// both writing and reading:
//
//   void describe_line(Record record, Line& line) {
//     record.array("slopes", line.slopes);
//     if (record.has("offset")) record.value("offset", line.offset);  // else it keeps its default
//   }
//
// Reading ignores unknown fields, and throws if a field is absent, too short or of another type.
// The caller checks what the values mean. fields.cpp gives the layout of the bytes.
namespace infill {

// Stored models hold these numbers, so new types go last.
enum class FieldType : std::uint8_t {
  record,
  flag,
  uint8,
  uint16,
  int32,
  uint64,
  float32,
  float64
};

// Only these and enumerations can be stored, since the bytes of a struct depend on its members.
constexpr FieldType type_of(const bool*) { return FieldType::flag; }
constexpr FieldType type_of(const std::uint8_t*) { return FieldType::uint8; }
constexpr FieldType type_of(const std::uint16_t*) { return FieldType::uint16; }
constexpr FieldType type_of(const std::int32_t*) { return FieldType::int32; }
constexpr FieldType type_of(const std::uint64_t*) { return FieldType::uint64; }
constexpr FieldType type_of(const float*) { return FieldType::float32; }
constexpr FieldType type_of(const double*) { return FieldType::float64; }
template <typename Enum, typename = std::enable_if_t<std::is_enum_v<Enum>>>
constexpr FieldType type_of(const Enum*) {
  return type_of(static_cast<const std::underlying_type_t<Enum>*>(nullptr));
}

// The fields of one model, while it is written or read.
class Archive {
 public:
  Archive();
  // Arrays are read in place, so the bytes must start at a multiple of 8 and outlive their views.
  explicit Archive(Span<std::uint8_t> bytes);
  ~Archive();

  Record root();
  Bytes bytes() const;

 private:
  friend class Record;
  struct Field;

  std::vector<Field> fields_;
  bool reading_ = false;
};

// The records of a list share their fields, and each call moves on to the field's next value. So a
// name is stored once, however long the list is. Names must outlive the archive.
class Record {
 public:
  using Name = std::string_view;

  bool reading() const { return archive_->reading_; }
  // Always true while writing.
  bool has(Name name) const;

  template <typename Item>
  void value(Name name, Item& item) const {
    copy_value(name, type_of(&item), &item, sizeof(Item));
  }

  template <typename Item>
  void write(Name name, Span<Item> items) const {
    write_array(name, type_of(items.data), items.data, items.size, sizeof(Item));
  }
  template <typename Item, typename Allocator>
  void write(Name name, const std::vector<Item, Allocator>& items) const {
    write(name, Span<Item>{items.data(), items.size()});
  }
  template <typename Item>
  Span<Item> read(Name name) const {
    const Span<std::uint8_t> bytes = read_array(name, type_of(Span<Item>().data), sizeof(Item));
    return {reinterpret_cast<const Item*>(bytes.data), bytes.size / sizeof(Item)};
  }

  template <typename Item>
  void array(Name name, Span<Item>& items) const {
    if (!reading()) return write(name, items);
    items = read<Item>(name);
  }
  template <typename Item, typename Allocator>
  void array(Name name, std::vector<Item, Allocator>& items) const {
    if (!reading()) return write(name, items);
    const Span<Item> stored = read<Item>(name);
    items.assign(stored.begin(), stored.end());
  }

  Record record(Name name) const;
  // A list whose length the caller knows. Describe each item with the result.
  Record records(Name name, std::size_t count) const;

  // These three call describe(record, item).
  template <typename Item, typename Describe>
  void list(Name name, std::vector<Item>& items, const Describe& describe) const {
    const Record each = record(name);
    const std::size_t count = each.length(items.size());
    // Grown item by item, so that a damaged count runs out of values before it does of memory.
    for (std::size_t index = 0; index < count; ++index) {
      describe(each, reading() ? items.emplace_back() : items[index]);
    }
  }

  template <typename Item, typename Describe>
  void optional(Name name, std::optional<Item>& item, const Describe& describe) const {
    const Record own = record(name);
    if (own.length(item ? 1 : 0) > 0) describe(own, item ? *item : item.emplace());
  }

  // A quicker list. `describe` sees the first item alone, and each value() copies that member of
  // all items. So it may name nothing but members that are values, or records of them.
  template <typename Item, typename Describe>
  void table(Name name, std::vector<Item>& items, const Describe& describe) const {
    static_assert(std::is_trivially_copyable_v<Item>);
    const Record all = rows(name, items.size(), sizeof(Item));
    items.resize(all.rows_);
    if (!items.empty()) describe(all, items.front());
  }

 private:
  friend class Archive;
  explicit Record(Archive* archive) : archive_(archive) {}

  std::size_t find(Name name) const;
  Record child(Name name, FieldType type) const;
  Archive::Field& field() const;
  // Writes `count` and gives it back, or reads one in its place.
  std::size_t length(std::size_t count) const;
  Record rows(Name name, std::size_t count, std::size_t stride) const;
  void copy_value(Name name, FieldType type, void* item, std::size_t size) const;
  void write_array(Name name, FieldType type, const void* items, std::size_t count,
                   std::size_t size) const;
  Span<std::uint8_t> read_array(Name name, FieldType type, std::size_t size) const;

  Archive* archive_;
  std::size_t index_ = 0;
  // Within a table: its items, and the bytes from one to the next.
  std::size_t rows_ = 1;
  std::size_t stride_ = 0;
};

// The bytes of what describe(record, parts...) names.
template <typename Describe, typename... Parts>
Bytes write_fields(const Describe& describe, Parts&... parts) {
  Archive archive;
  describe(archive.root(), parts...);
  return archive.bytes();
}

// Whether `value` can serve as an index into `count` items. NaN cannot.
inline bool is_below(double value, std::size_t count) {
  return value >= 0 && value < static_cast<double>(count);
}

template <typename Items>
void require_below(const Items& items, std::size_t count) {
  for (const auto item : items) require_intact(is_below(item, count));
}

template <typename Items>
void require_finite(const Items& items) {
  for (const auto item : items) require_intact(std::isfinite(item));
}

template <typename Items>
void require_ascending(const Items& items) {
  require_finite(items);
  require_intact(std::is_sorted(items.begin(), items.end()));
}

}  // namespace infill
