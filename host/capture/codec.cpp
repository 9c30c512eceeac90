#include "host/capture/codec.hpp"

#include <fmt/core.h>

#include <cstring>
#include <limits>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "host/base/error.hpp"
#include "host/capture/schema.hpp"

namespace opstamp {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::pbf_writer;

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <typename T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;
template <typename T>
concept PackedList = List<T> && schema::Packed<typename T::value_type>;

template <typename T>
void put(pbf_writer& out, uint32_t number, const T& value) {
  if constexpr (Number<T>) {
    out.add_uint64(number, static_cast<uint64_t>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    out.add_string(number, value);
  } else if constexpr (Optional<T>) {
    if (value) put(out, number, *value);
  } else if constexpr (PackedList<T>) {
    out.add_bytes(number, value.empty() ? "" : reinterpret_cast<const char*>(value.data()),
                  value.size() * sizeof(typename T::value_type));
  } else if constexpr (List<T>) {
    if (value.size() > kMaxListEntries) {
      throw Error(
          fmt::format("a list of {} is over the capture's limit of {}", value.size(), kMaxListEntries));
    }
    for (const auto& entry : value) put(out, number, entry);
  } else {
    pbf_writer inner(out, number);
    schema::fields(value, [&](uint32_t field, const auto& member) { put(inner, field, member); });
  }
}

void require(bool condition, const char* otherwise) {
  if (!condition) throw Error(otherwise);
}

template <Number T>
T get_number(pbf_reader& in) {
  require(in.wire_type() == pbf_wire_type::varint, "a field has the wrong type");
  const uint64_t number = in.get_uint64();
  if constexpr (std::is_enum_v<T>) {
    require(number <= schema::max_of(T{}), "a number is out of range");
  } else {
    require(number <= std::numeric_limits<T>::max(), "a number is out of range");
  }
  return static_cast<T>(number);
}

protozero::data_view get_bytes(pbf_reader& in) {
  require(in.wire_type() == pbf_wire_type::length_delimited, "a field has the wrong type");
  return in.get_view();
}

template <typename T>
void get_fields(pbf_reader in, T& record);

template <typename T>
void get(pbf_reader& in, T& value) {
  if constexpr (Number<T>) {
    value = get_number<T>(in);
  } else if constexpr (std::same_as<T, std::string>) {
    value = get_bytes(in).to_string();
  } else if constexpr (std::same_as<T, std::string_view>) {
    const protozero::data_view words = get_bytes(in);
    require(words.size() % sizeof(uint32_t) == 0, "a list has a part of an entry");
    value = {words.data(), words.size()};
  } else if constexpr (Optional<T>) {
    get(in, value.emplace());
  } else if constexpr (PackedList<T>) {
    const protozero::data_view bytes = get_bytes(in);
    require(bytes.size() % sizeof(typename T::value_type) == 0, "a list has a part of an entry");
    value.resize(bytes.size() / sizeof(typename T::value_type));
    if (!value.empty()) std::memcpy(static_cast<void*>(value.data()), bytes.data(), bytes.size());
  } else if constexpr (List<T>) {
    require(value.size() < kMaxListEntries, "a list is over the limit");
    get(in, value.emplace_back());
  } else {
    get_fields(pbf_reader(get_bytes(in)), value);
  }
}

template <typename T>
void get_fields(pbf_reader in, T& record) {
  // An entry is added to its list, so a list's default must go.
  schema::fields(record, []<typename Member>(uint32_t /*number*/, Member& member) {
    if constexpr (List<Member>) member.clear();
  });
  while (in.next()) {
    const uint32_t tag = in.tag();
    bool is_known = false;
    schema::fields(record, [&](uint32_t number, auto& member) {
      if (number != tag) return;
      get(in, member);
      is_known = true;
    });
    if (!is_known) in.skip();
  }
}

template <typename Variant, size_t kIndex = 0>
std::optional<Variant> get_record(uint32_t index, std::string_view payload) {
  if constexpr (kIndex == std::variant_size_v<Variant>) {
    return std::nullopt;
  } else {
    if (index != kIndex) return get_record<Variant, kIndex + 1>(index, payload);
    std::variant_alternative_t<kIndex, Variant> record;
    get_fields(pbf_reader(payload.data(), payload.size()), record);
    return record;
  }
}

std::string payload_of(const auto& record) {
  std::string payload;
  pbf_writer out(payload);
  std::visit(
      [&](const auto& value) {
        schema::fields(value, [&](uint32_t number, const auto& member) { put(out, number, member); });
      },
      record);
  return payload;
}

auto with_our_errors(auto decode) {
  try {
    return decode();
  } catch (const protozero::exception& error) {
    throw Error(error.what());
  }
}

}  // namespace

std::string encode(const Record& record) { return payload_of(record); }
std::string encode_hart_record(const HartRecord& record) { return payload_of(record); }

std::optional<Record> decode_record(uint32_t kind, std::string_view payload) {
  return with_our_errors([&] { return get_record<Record>(kind - 1, payload); });
}

std::optional<HartRecord> decode_hart_record(uint32_t kind, std::string_view payload) {
  return with_our_errors(
      [&] { return get_record<HartRecord>(kind - kind_of_hart_record(FrameBatch()), payload); });
}

std::optional<PageBatchView> decode_pages(uint32_t kind, std::string_view payload) {
  if (kind != kind_of(PageBatch())) return std::nullopt;
  PageBatchView batch;
  batch.pages.reserve(payload.size() / OPSTAMP_MIN_PAGE_BYTES + 2);
  with_our_errors([&] { get_fields(pbf_reader(payload.data(), payload.size()), batch); });
  return batch;
}

}  // namespace opstamp
