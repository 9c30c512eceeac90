#include "host/record/link/linked_hart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/error.hpp"

namespace opstamp::link {
namespace {

size_t pointer_bytes(const ElfFile& elf) { return elf.is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t); }

}  // namespace

// Firmware that is built for one hart may run on any.
uint64_t table_address_of(const FirmwareFile& firmware, uint32_t hart) {
  const uint64_t row_bytes = OPSTAMP_DUMP_LEVELS * pointer_bytes(firmware.elf);
  const auto table = std::ranges::find(firmware.elf.symbols, OPSTAMP_BUFFER_TABLE, &ElfSymbol::name);
  if (table == firmware.elf.symbols.end() || table->bytes < row_bytes) {
    throw Error(firmware.name +
                ": it has no symbol " OPSTAMP_BUFFER_TABLE
                "; it must link this version's opstamp.c, with OPSTAMP_PROFILE on, and not be stripped");
  }
  return table->address + hart % (table->bytes / row_bytes) * row_bytes;
}

LinkedHart::LinkedHart(FrameRecorder& frames, uint32_t hart, size_t image, const HartMemory& memory,
                       OnFull on_full)
    : frames_(frames),
      hart_(hart),
      image_(image),
      memory_(memory),
      keeps_unread_(on_full == OnFull::kOverwrite ? 0 : 1 + static_cast<uint32_t>(on_full)),
      table_address_(table_address_of(frames.images().at(image), hart)) {
  frames_.bind(hart_, image_, {}, {});
}

void LinkedHart::write_word(uint64_t address, uint32_t word) const {
  if (memory_.write(memory_.context, address, &word, sizeof word) != 0)
    throw Error(fmt::format("hart {}: the testbench cannot write to its buffer, at {:#x}", hart_, address));
}

// Until firmware has cleared the table, it may point anywhere.
std::optional<opstamp_buffer> LinkedHart::description_at(uint64_t address) const {
  opstamp_buffer buffer{};
  const bool is_one = address != 0 && address % kSlotBytes == 0 &&
                      memory_.read(memory_.context, address, &buffer, sizeof buffer) == 0 &&
                      buffer.magic[0] == OPSTAMP_DUMP_MAGIC_0 && buffer.magic[1] == OPSTAMP_DUMP_MAGIC_1 &&
                      value_of(buffer.address) == address;
  if (is_one && buffer.version > kNewestBufferVersion) {
    throw Error(fmt::format("hart {}: its buffer has format version {}, and this link reads up to version {}",
                            hart_, buffer.version, kNewestBufferVersion));
  }
  return is_one && is_sound(buffer) ? std::optional(buffer) : std::nullopt;
}

void LinkedHart::bind(std::optional<uint64_t> last_pc) {
  if (const opstamp_buffer* buffer = description())
    frames_.bind(hart_, image_, compare_code(frames_.images()[image_].elf, value_of(buffer->code_address)),
                 *buffer, last_pc);
}

void LinkedHart::adopt(const opstamp_buffer& buffer) {
  const uint64_t address = value_of(buffer.address);
  if (buffer.keeps_unread != 0) {
    throw Error(
        fmt::format("hart {}: its buffer, at {:#x}, is being drained for another hart; harts that share a "
                    "memory need OPSTAMP_PORT_HARTS and OPSTAMP_PORT_HART()",
                    hart_, address));
  }
  if (buffer.level == 0) {
    had_started_ = true;
    frames_.restart(hart_);
  }
  levels_.at(buffer.level)
      .emplace(Level{
          address, {frames_, hart_, buffer}, std::vector<std::optional<uint32_t>>(buffer.streams.count)});
  if (buffer.level == 0) bind(std::nullopt);
  if (keeps_unread_ != 0) write_word(address + offsetof(opstamp_buffer, keeps_unread), keeps_unread_);
}

void LinkedHart::drain(Level& level, bool is_last) {
  level.scanner.scan(
      [&](uint64_t offset, void* into, size_t bytes) {
        if (memory_.read(memory_.context, level.address + offset, into, bytes) == 0) return true;
        throw Error(fmt::format("hart {}: the testbench cannot read its buffer, at {:#x}", hart_,
                                level.address + offset));
      },
      is_last);
  const opstamp_array& streams = level.scanner.description().streams;
  for (uint32_t stream = 0; keeps_unread_ != 0 && stream < streams.count; ++stream) {
    const auto [offset, word] = level.scanner.receipt(stream, static_cast<OnFull>(keeps_unread_ - 1));
    if (std::exchange(level.receipts[stream], word) != word) write_word(level.address + offset, word);
  }
}

void LinkedHart::poll(bool is_last) {
  const FirmwareFile& firmware = frames_.images()[image_];
  const size_t step = pointer_bytes(firmware.elf);
  std::array<char, OPSTAMP_DUMP_LEVELS * sizeof(uint64_t)> table{};
  if (memory_.read(memory_.context, table_address_, table.data(), OPSTAMP_DUMP_LEVELS * step) != 0) {
    throw Error(fmt::format("hart {}: the testbench cannot read {:#x}, where {} has " OPSTAMP_BUFFER_TABLE,
                            hart_, table_address_, firmware.name));
  }
  for (uint32_t number = 0; number < OPSTAMP_DUMP_LEVELS && (number == 0 || levels_[0]); ++number) {
    std::optional<opstamp_buffer> buffer =
        description_at(from_bytes<uint64_t>({&table.at(number * step), step}));
    if (buffer && buffer->level != number) buffer.reset();
    std::optional<Level>& level = levels_.at(number);
    const bool is_same = level && buffer && buffer->keeps_unread == keeps_unread_ &&
                         is_same_buffer(*buffer, level->scanner.description());
    // The hart has been reset, or has called opstamp_start() again.
    if (level && !is_same && number == 0) std::ranges::for_each(levels_, [](auto& each) { each.reset(); });
    if (!buffer || (level && !is_same)) continue;
    if (!level) adopt(*buffer);
    levels_.at(number)->scanner.describe(*buffer);
    drain(*levels_.at(number), is_last);
  }
  frames_.end_round(hart_);
  if (!is_last || levels_[0]) return;
  frames_.write(finding_at(
      FindingKind::kTruncated, track_of_hart(hart_),
      had_started_ ? "its buffer's header was written over, so its later markers are lost"
                   : "the link found no buffer; the hart never called opstamp_start(), or did not run " +
                         firmware.name));
}

void LinkedHart::let_go() {
  constexpr uint32_t kOverwrite = 0;
  for (const std::optional<Level>& level : levels_) {
    if (!level || keeps_unread_ == 0) continue;
    memory_.write(memory_.context, level->address + offsetof(opstamp_buffer, keeps_unread), &kOverwrite,
                  sizeof kOverwrite);
    const auto [offset, word] = level->scanner.receipt(0, OnFull::kOverwrite);
    memory_.write(memory_.context, level->address + offset, &word, sizeof word);
  }
}

}  // namespace opstamp::link
