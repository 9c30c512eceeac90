#include "host/render/arrow/arrays.hpp"

#include "host/base/unicode.hpp"

namespace opstamp::arrow {
namespace {

// What an array or a schema points at. A reader may take a child away before it releases the rest.
template <typename T>
struct Holder {
  std::vector<Owned<T>> children;
  std::vector<T*> child_pointers;
  Owned<T> dictionary;
  std::vector<Buffer> buffers;
  std::vector<const void*> buffer_pointers;
  std::string name;
};

template <typename T>
Owned<T> held(T value, std::unique_ptr<Holder<T>> holder) {
  for (Owned<T>& child : holder->children) holder->child_pointers.push_back(child.get());
  value.child_count = static_cast<int64_t>(holder->children.size());
  value.children = holder->child_pointers.data();
  if (holder->dictionary.get()->release != nullptr) value.dictionary = holder->dictionary.get();
  value.owner = holder.release();
  value.release = [](T* gone) {
    delete static_cast<Holder<T>*>(gone->owner);
    gone->release = nullptr;
  };
  return Owned<T>(value);
}

Owned<Array> array_of(const Parts& parts, std::vector<Owned<Array>> children = {}) {
  auto holder = std::make_unique<Holder<Array>>();
  holder->children = std::move(children);
  holder->buffers = parts.buffers;
  for (const Buffer& buffer : parts.buffers) holder->buffer_pointers.push_back(buffer.get());
  if (parts.dictionary) holder->dictionary = array_of(*parts.dictionary);
  const Array array{.length = static_cast<int64_t>(parts.length),
                    .null_count = static_cast<int64_t>(parts.nulls),
                    .buffer_count = static_cast<int64_t>(parts.buffers.size()),
                    .buffers = holder->buffer_pointers.data()};
  return held(array, std::move(holder));
}

Owned<Schema> field(const char* format, std::string_view name, std::unique_ptr<Holder<Schema>> holder) {
  constexpr int64_t kNullable = 2;
  holder->name = name;
  const Schema schema{.format = format, .name = holder->name.c_str(), .flags = kNullable};
  return held(schema, std::move(holder));
}

}  // namespace

Owned<Array> batch_of(const std::vector<Parts>& columns) {
  std::vector<Owned<Array>> children;
  children.reserve(columns.size());
  for (const Parts& column : columns) children.push_back(array_of(column));
  return array_of({.length = columns.front().length, .buffers = {nullptr}}, std::move(children));
}

Owned<Schema> schema_of(const tables::Table& table) {
  // By a column's type: int64, int32, uint64, double, utf8, and the int32 of a dictionary's index.
  constexpr std::array<const char*, 6> kFormats{"l", "i", "L", "g", "u", "i"};
  auto whole = std::make_unique<Holder<Schema>>();
  for (const tables::Column& column : table.columns) {
    auto holder = std::make_unique<Holder<Schema>>();
    if (column.type == tables::Column::kLabel)
      holder->dictionary = field("u", "", std::make_unique<Holder<Schema>>());
    whole->children.push_back(field(kFormats.at(column.type), column.name, std::move(holder)));
  }
  return field("+s", "", std::move(whole));
}

Parts Validity::finish(size_t rows) {
  if (nulls_ == 0) return {rows, 0, {nullptr}};
  bits_.resize((rows + 7) / 8, UINT8_MAX);
  return {rows, std::exchange(nulls_, 0), {buffer_of(std::exchange(bits_, {}))}};
}

void Texts::add(std::string_view text) {
  is_utf8(text) ? bytes_.append(text) : bytes_.append(printable(text));
  ends_.push_back(static_cast<int32_t>(bytes_.size()));
}

void Texts::add_null() {
  validity_.clear(ends_.size() - 1);
  ends_.push_back(ends_.back());
}

Parts Texts::finish() {
  Parts parts = validity_.finish(ends_.size() - 1);
  parts.buffers.push_back(buffer_of(std::exchange(ends_, {0})));
  parts.buffers.push_back(buffer_of(std::exchange(bytes_, {})));
  return parts;
}

}  // namespace opstamp::arrow
