// Columns in which any row may lack a value, and what is absent takes no memory.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace opstamp {

// A value is kept as 32-bit words. A chunk of rows has memory for a word only if it is not zero in one of
// them, so a 64-bit count that stays small takes 4 bytes, and a chunk of nulls takes none.
template <typename T>
class NullableColumn {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // Null for any row that was never set.
  std::optional<T> operator[](size_t row) const {
    const Chunk* chunk = row / kChunkRows < chunks_.size() ? chunks_[row / kChunkRows].get() : nullptr;
    if (chunk == nullptr || !chunk->has_value[row % kChunkRows]) return std::nullopt;
    Words words{};
    for (size_t i = 0; i < kWords; ++i) {
      if (chunk->words[i]) words[i] = (*chunk->words[i])[row % kChunkRows];
    }
    T value;
    std::memcpy(static_cast<void*>(&value), words.data(), kBytes);
    return value;
  }

  T or_zero(size_t row) const { return (*this)[row].value_or(T{}); }

  // A null leaves the row as it is.
  void set(size_t row, const std::optional<T>& value) {
    if (!value) return;
    if (row / kChunkRows >= chunks_.size()) chunks_.resize(row / kChunkRows + 1);
    std::unique_ptr<Chunk>& chunk = chunks_[row / kChunkRows];
    if (!chunk) chunk = std::make_unique<Chunk>();
    chunk->has_value[row % kChunkRows] = true;
    Words words{};
    std::memcpy(words.data(), static_cast<const void*>(&*value), kBytes);
    for (size_t i = 0; i < kWords; ++i) {
      if (!chunk->words[i] && words[i] != 0) chunk->words[i] = std::make_unique<WordOfEachRow>();
      if (chunk->words[i]) (*chunk->words[i])[row % kChunkRows] = words[i];
    }
  }

  void reset(size_t row) {
    if ((*this)[row]) chunks_[row / kChunkRows]->has_value[row % kChunkRows] = false;
  }

  // Row i takes the value of row `sources[i]`.
  void reorder(std::span<const size_t> sources) {
    NullableColumn ordered;
    for (size_t row = 0; !chunks_.empty() && row < sources.size(); ++row)
      ordered.set(row, (*this)[sources[row]]);
    *this = std::move(ordered);
  }

 private:
  static constexpr size_t kChunkRows = 1024;
  static constexpr size_t kBytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  static constexpr size_t kWords = (kBytes + 3) / 4;
  using Words = std::array<uint32_t, kWords>;
  using WordOfEachRow = std::array<uint32_t, kChunkRows>;

  struct Chunk {
    std::bitset<kChunkRows> has_value;
    std::array<std::unique_ptr<WordOfEachRow>, kWords> words;
  };

  std::vector<std::unique_ptr<Chunk>> chunks_;
};

// Holds each distinct text once. Rows with equal texts give the same reference, which survives a move.
class TextColumn {
 public:
  const std::string& operator[](size_t row) const {
    static const std::string kEmpty;
    return *rows_[row].value_or(&kEmpty);
  }

  void set(size_t row, std::string_view text) {
    if (text.empty()) return;
    const auto known = texts_.find(text);
    rows_.set(row, &*(known != texts_.end() ? known : texts_.emplace(text).first));
  }

  void reorder(std::span<const size_t> sources) { rows_.reorder(sources); }

 private:
  std::set<std::string, std::less<>> texts_;
  NullableColumn<const std::string*> rows_;
};

}  // namespace opstamp
