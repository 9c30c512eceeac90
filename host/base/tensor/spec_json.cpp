#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "host/base/encoding.hpp"
#include "host/base/tensor/invalid_spec.hpp"
#include "host/base/tensor/request.hpp"
#include "host/base/tensor/spec_fields.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace {

using Json = nlohmann::json;

constexpr int kMaxJsonDepth = 8;
constexpr size_t kMaxSyntaxMessageBytes = 200;
constexpr double kExactDoubleLimit = 0x1p53;

// In reading order, which puts bad_tile before bad_dtype, and that before bad_grid.
constexpr std::array<std::string_view, 13> kSpecKeys{
    "tile", "dtype", "layout",      "scheme", "orientation",      "shard_align", "distribution",
    "grid", "shape", "shard_shape", "dims",   "memory_alignment", "elements"};

Json parse_json_text(const std::string& text) {
  std::set<std::string> keys;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kMaxJsonDepth) {
      throw InvalidSpec("bad_spec", "the JSON is nested too deeply; a spec holds lists of lists at most");
    }
    if (event == Json::parse_event_t::key && depth == 1 && !keys.insert(value.get<std::string>()).second) {
      refuse_field("key", quoted_excerpt(value.get<std::string>()) + " appears twice");
    }
    return true;
  };
  try {
    return Json::parse(text, check);
  } catch (const Json::exception& error) {
    std::string_view message = error.what();
    message = message.substr(message.find("] ") + 2, kMaxSyntaxMessageBytes);
    throw InvalidSpec("bad_spec", "not valid JSON: " + printable(message));
  }
}

[[noreturn]] void refuse_json(std::string_view place, std::string_view expected, const Json& value) {
  std::string found = value.is_array() ? "a list" : "an object";
  if (value.is_primitive())
    found = value.is_string() ? quoted_excerpt(value.get<std::string>()) : value.dump();
  refuse_field(place, fmt::format("expected {}, but found {}", expected, found));
}

// Scripts often write 32 as 32.0. An integer too long for 64 bits also arrives as a double.
int64_t json_integer(std::string_view place, const Json& value, std::string_view expected) {
  if (!value.is_number()) refuse_json(place, expected, value);
  const auto number = value.get<double>();
  if (number != std::floor(number)) refuse_json(place, expected, value);
  if (value.is_number_float() ? std::abs(number) >= kExactDoubleLimit
                              : value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX) {
    refuse_field(place, value.dump() + " is too large", "too_large");
  }
  return value.get<int64_t>();
}

int64_t json_dim(std::string_view place, const Json& value) {
  return json_integer(place, value, "a whole number");
}

uint64_t json_count(std::string_view place, const Json& value) {
  constexpr std::string_view kExpected = "a whole number of 0 or more";
  if (value.is_number() && value.get<double>() < 0) refuse_json(place, kExpected, value);
  return json_integer(place, value, kExpected);
}

template <typename Entry>
std::vector<Entry> json_list(std::string_view place, const Json& value,
                             Entry (*read)(std::string_view, const Json&)) {
  if (!value.is_array()) refuse_json(place, "a list", value);
  std::vector<Entry> entries;
  for (const Json& entry : value)
    entries.push_back(read(fmt::format("{}[{}]", place, entries.size()), entry));
  return entries;
}

Shape json_shape(std::string_view place, const Json& value) { return json_list(place, value, json_count); }

CoreRange json_rectangle(std::string_view place, const Json& value) {
  if (!value.is_array()) refuse_json(place, "a rectangle [x0, y0, x1, y1]", value);
  return to_core_range(place, json_shape(place, value));
}

void read_json_key(PlacementRequest& request, std::string_view key, const Json& value) {
  TensorSpec& spec = request.spec;
  if (key == "shape") {
    spec.shape = json_shape(key, value);
  } else if (key == "tile") {
    set_tile(spec, key, json_shape(key, value));
  } else if (key == "grid") {
    spec.grid = json_list(key, value, json_rectangle);
  } else if (key == "shard_shape") {
    spec.shard_shape = json_shape(key, value);
  } else if (key == "dims") {
    spec.dims = json_list(key, value, json_dim);
  } else if (key == "memory_alignment") {
    set_memory_alignment(spec, key, json_count(key, value));
  } else if (key == "elements") {
    request.elements = json_list(key, value, json_shape);
  } else {
    if (!value.is_string()) refuse_json(key, "a name in quotes", value);
    set_choice(spec, key, key, value.get<std::string>());
  }
}

}  // namespace

PlacementRequest parse_placement_json(std::string_view bytes) {
  const Json root = parse_json_text(to_utf8(bytes));
  if (!root.is_object()) refuse_json("top level", R"(an object such as {"shape": [96, 96]})", root);
  for (const auto& item : root.items()) find_choice("key", item.key(), kSpecKeys);
  if (!root.contains("shape")) refuse_field("key", "\"shape\" is missing");
  PlacementRequest request;
  for (const std::string_view key : kSpecKeys) {
    const auto found = root.find(key);
    if (found != root.end() && (key == "shape" || !found->is_null())) read_json_key(request, key, *found);
  }
  return request;
}

}  // namespace opstamp
