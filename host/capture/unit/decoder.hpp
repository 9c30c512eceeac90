// One stream of the stamp unit: its words, to records with their full times, and an account of what is
// missing.
#pragma once

#include <opstamp/unit_format.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace opstamp::unit {

struct Record {
  enum Type : uint8_t { kBegin, kEnd, kEvent, kData, kNote, kStall };

  Type type = kEnd;
  uint32_t site = 0;  // its address in the ELF file, or a note's number
  uint64_t cycle = 0;
  uint64_t value = 0;
  uint64_t index = 0;  // how many markers came before it
};

struct Gap {
  uint64_t first_index = 0;  // of the markers in it
  uint64_t end_index = 0;
  uint64_t end_cycle = 0;
  uint16_t notes_after = 0;         // how many table notes the stream has had, without the upper bits
  std::vector<uint64_t> survivors;  // the indexes of the begins before it whose zones are still open
  uint32_t ended = 0;               // how many more were open before it
  std::vector<std::optional<Record>>
      begins;                 // of the zones open inside the survivors, where the table has them
  std::vector<Record> notes;  // those that the table has, in order
  std::vector<Record> later_notes;
  bool is_damage = false;
};

class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_record(const Record& record) = 0;
  virtual void on_gap(const Gap& gap) = 0;
  // The words make no sense here. A gap follows, once some do again.
  virtual void on_damage() = 0;
};

// A sum zone's total, from its three notes.
struct Total {
  uint32_t site = 0;
  uint32_t count = 0;
  uint64_t cycles = 0;
  uint32_t min_cycles = 0;
  uint32_t max_cycles = 0;
};

class TotalReader {
 public:
  std::optional<Total> add(const Record& note);
  void forget() { next_note_ = OPSTAMP_NOTE_SUM; }

 private:
  Total total_;
  uint32_t next_note_ = OPSTAMP_NOTE_SUM;
};

class Decoder {
 public:
  explicit Decoder(Listener& listener) : listener_(listener) {}

  // For the gaps in the next words. It must have been read no earlier than they were.
  opstamp_unit_table& table() { return table_; }
  void add(std::span<const uint32_t> words);
  // The next words do not follow the last.
  void skip();
  void note_damage();
  // Accounts for loss that no record follows, by the table.
  void finish();

  // It has yet to find its place again.
  bool is_lost() const { return is_lost_; }

 private:
  struct Sync;

  bool add_tag(uint32_t tag);
  bool add_sync(const Sync& sync);
  bool nest(const Record& record, uint32_t depth);
  std::optional<Record> begin_in_table(const Sync& sync, uint32_t depth) const;
  void find_notes(Gap& gap) const;
  void bridge(const Sync& sync, uint64_t end_cycle);

  Listener& listener_;
  opstamp_unit_table table_{};
  std::array<uint32_t, 5> parts_{};
  size_t part_count_ = 0;
  std::optional<uint64_t> epoch_cycle_;
  std::optional<uint64_t> last_cycle_;  // of a record
  uint64_t index_ = 0;
  uint16_t notes_ = 0;
  std::vector<uint64_t> open_;  // the indexes of their begins
  bool is_lost_ = false;
  bool is_damaged_ = false;
};

}  // namespace opstamp::unit
