#include "core/base/fields.h"

#include <cstring>

// A stored model is one field after another. A field is:
//   five counts: its record (0 for the model itself, or else the number of an earlier field, from
//                1), its FieldType, and the bytes of its name, of its lengths and of its values
//   its name
//   its lengths: a count for each of its arrays or lists
//   its values, if it has any: little-endian, after zeros up to a multiple of 8 bytes
// A count takes seven bits a byte, the lowest first. The eighth bit says that more follow.
namespace infill {
namespace {

constexpr std::size_t alignment = 8;
constexpr unsigned count_bits = 7;
constexpr std::size_t more_follow = 1U << count_bits;
// Far above any real count, and so low that a count times an item's size cannot overflow.
constexpr unsigned most_count_bits = 49;
// More than any model has. Fields are searched one by one.
constexpr std::size_t most_fields = 4096;
constexpr std::size_t absent = 0;

std::size_t padding(std::size_t offset) { return (alignment - offset % alignment) % alignment; }

void append(Bytes& bytes, const void* data, std::size_t size) {
  const auto* first = static_cast<const std::uint8_t*>(data);
  bytes.insert(bytes.end(), first, first + size);
}

void copy_items(const std::uint8_t* from, std::size_t from_stride, std::uint8_t* to,
                std::size_t to_stride, std::size_t count, std::size_t size) {
  // Copies of a constant size need no call.
  const auto copy = [=](std::size_t bytes) {
    for (std::size_t item = 0; item < count; ++item) {
      std::memcpy(to + item * to_stride, from + item * from_stride, bytes);
    }
  };
  if (size == sizeof(double)) return copy(sizeof(double));
  if (size == sizeof(float)) return copy(sizeof(float));
  copy(size);
}

void append_count(Bytes& bytes, std::size_t count) {
  for (; count >= more_follow; count >>= count_bits)
    bytes.push_back(more_follow + count % more_follow);
  bytes.push_back(count);
}

inline std::size_t take_count(Span<std::uint8_t>& bytes) {
  std::size_t byte = bytes.take(1)[0];
  std::size_t count = byte % more_follow;
  for (unsigned shift = count_bits; byte >= more_follow; shift += count_bits) {
    require_intact(shift < most_count_bits);
    byte = bytes.take(1)[0];
    count += (byte % more_follow) << shift;
  }
  return count;
}

}  // namespace

struct Archive::Field {
  std::size_t parent = 0;
  FieldType type = FieldType::record;
  std::string_view name;
  // What is left to read.
  Span<std::uint8_t> lengths;
  Span<std::uint8_t> values;
  // What has been written.
  Bytes new_lengths;
  Bytes new_values;
};

Archive::Archive() : fields_(1) {}
Archive::~Archive() = default;

Archive::Archive(Span<std::uint8_t> bytes) : reading_(true) {
  constexpr std::size_t usual_fields = 12;
  fields_.reserve(usual_fields);
  fields_.emplace_back();
  const std::uint8_t* const start = bytes.data;
  while (bytes.size > 0) {
    Field& field = fields_.emplace_back();
    field.parent = take_count(bytes);
    field.type = static_cast<FieldType>(take_count(bytes));
    const std::size_t name_size = take_count(bytes);
    const std::size_t lengths_size = take_count(bytes);
    const std::size_t values_size = take_count(bytes);
    require_intact(field.parent < fields_.size() - 1 && fields_.size() <= most_fields);
    field.name = {reinterpret_cast<const char*>(bytes.take(name_size).data), name_size};
    field.lengths = bytes.take(lengths_size);
    if (values_size == 0) continue;
    bytes.take(padding(bytes.data - start));
    field.values = bytes.take(values_size);
  }
}

Record Archive::root() { return Record(this); }

Bytes Archive::bytes() const {
  constexpr std::size_t usual_overhead = 32;  // of a field
  std::size_t size = 0;
  for (const Field& field : fields_) {
    size += usual_overhead + field.new_lengths.size() + field.new_values.size();
  }
  Bytes bytes;
  bytes.reserve(size);
  for (auto field = fields_.begin() + 1; field != fields_.end(); ++field) {
    for (const std::size_t count :
         {field->parent, static_cast<std::size_t>(field->type), field->name.size(),
          field->new_lengths.size(), field->new_values.size()}) {
      append_count(bytes, count);
    }
    append(bytes, field->name.data(), field->name.size());
    append(bytes, field->new_lengths.data(), field->new_lengths.size());
    if (field->new_values.empty()) continue;
    bytes.resize(bytes.size() + padding(bytes.size()));
    append(bytes, field->new_values.data(), field->new_values.size());
  }
  return bytes;
}

Archive::Field& Record::field() const { return archive_->fields_[index_]; }

std::size_t Record::find(Name name) const {
  const std::vector<Archive::Field>& fields = archive_->fields_;
  for (auto field = fields.begin() + index_ + 1; field != fields.end(); ++field) {
    if (field->parent == index_ && field->name == name) return field - fields.begin();
  }
  return absent;
}

bool Record::has(Name name) const { return !reading() || find(name) != absent; }

Record Record::child(Name name, FieldType type) const {
  Record result = *this;
  result.index_ = find(name);
  if (result.index_ == absent && !reading()) {
    result.index_ = archive_->fields_.size();
    archive_->fields_.push_back({index_, type, name, {}, {}, {}, {}});
  }
  require_intact(result.index_ != absent && result.field().type == type);
  return result;
}

std::size_t Record::length(std::size_t count) const {
  if (reading()) return take_count(field().lengths);
  append_count(field().new_lengths, count);
  return count;
}

Record Record::record(Name name) const { return child(name, FieldType::record); }

Record Record::records(Name name, std::size_t count) const {
  const Record each = record(name);
  require_intact(each.length(count) == count);
  return each;
}

Record Record::rows(Name name, std::size_t count, std::size_t stride) const {
  Record all = record(name);
  all.rows_ = all.length(count);
  all.stride_ = stride;
  if (!reading() || all.rows_ == 0) return all;
  // The caller makes room for the rows, so the table's first member must have a value for each.
  const std::vector<Archive::Field>& fields = archive_->fields_;
  std::size_t first = all.index_;
  for (std::size_t index = first + 1; index < fields.size(); ++index) {
    if (fields[index].parent == first) first = index;
  }
  require_intact(all.rows_ <= fields[first].values.size);
  return all;
}

void Record::copy_value(Name name, FieldType type, void* item, std::size_t size) const {
  Archive::Field& own = child(name, type).field();
  auto* first = static_cast<std::uint8_t*>(item);
  if (!reading()) {
    own.new_values.resize(own.new_values.size() + rows_ * size);
    std::uint8_t* const end = own.new_values.data() + own.new_values.size();
    return copy_items(first, stride_, end - rows_ * size, size, rows_, size);
  }
  const Span<std::uint8_t> stored = own.values.take(rows_ * size);
  if (type == FieldType::flag) require_below(stored, 2);
  copy_items(stored.data, size, first, stride_, rows_, size);
}

void Record::write_array(Name name, FieldType type, const void* items, std::size_t count,
                         std::size_t size) const {
  const Record own = child(name, type);
  append(own.field().new_values, items, own.length(count) * size);
}

Span<std::uint8_t> Record::read_array(Name name, FieldType type, std::size_t size) const {
  const Record own = child(name, type);
  return own.field().values.take(own.length(0) * size);
}

}  // namespace infill
