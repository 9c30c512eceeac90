#include "host/render/html/spans.hpp"

#include <array>
#include <protozero/varint.hpp>
#include <utility>

namespace opstamp::page {
namespace {

enum Part : uint64_t { kNewOp = 1, kFlagsAndCount = 2, kValue = 4 };
constexpr int kPartBits = 3;

}  // namespace

void SpanRow::merge(const Span& span) {
  held_.end_cycle = span.end_cycle;
  held_.count += span.count;
  held_.flags |= span.flags;
  if (held_.site != span.site) held_.site = 0;
  if (held_.op != span.op) held_.op = 0;
  if ((held_.flags & kLoss) != 0) {
    held_.value = held_.value.value_or(0) + span.value.value_or(0);
  } else {
    held_.value.reset();
  }
}

[[gnu::noinline]] void SpanRow::pack() {
  std::array<char, size_t{8} * protozero::max_varint_length> bytes;
  char* end = bytes.data();
  const auto put = [&](uint64_t number) { end += protozero::add_varint_to_buffer(end, number); };
  const bool is_new_op = std::exchange(packed_op_, held_.op) != held_.op;
  const bool is_plain = held_.flags == 0 && held_.count == 1;
  put(held_.site << kPartBits | (is_new_op ? kNewOp : Part{}) | (is_plain ? Part{} : kFlagsAndCount) |
      (held_.value ? kValue : Part{}));
  put(held_.begin_cycle - std::exchange(packed_end_cycle_, held_.end_cycle));
  put(held_.end_cycle - held_.begin_cycle);
  if (is_new_op) put(held_.op);
  if (!is_plain) {
    put(held_.flags);
    put(held_.count);
  }
  if (held_.value) {
    put(*held_.value & UINT32_MAX);
    put(*held_.value >> 32);
  }
  packed_.append(bytes.data(), end - bytes.data());
}

std::string SpanRow::finish() {
  if (size_ != 0) pack();
  return std::move(packed_);
}

void SpanRow::coarsen(uint64_t grain_cycles) {
  const std::string old = finish();
  Span span{.end_cycle = first_cycle_};
  *this = {};
  const char* next = old.data();
  const auto take = [&] { return protozero::decode_varint(&next, old.data() + old.size()); };
  while (next != old.data() + old.size()) {
    const uint64_t head = take();
    span = {.begin_cycle = span.end_cycle + take(), .site = head >> kPartBits, .op = span.op};
    span.end_cycle = span.begin_cycle + take();
    if ((head & kNewOp) != 0) span.op = take();
    if ((head & kFlagsAndCount) != 0) {
      span.flags = take();
      span.count = take();
    }
    if ((head & kValue) != 0) {
      const uint64_t low = take();
      span.value = low | take() << 32;
    }
    add(span, grain_cycles);
  }
}

}  // namespace opstamp::page
