// Any value as the text of a call's argument. docs/graph.md says how to add a type of your own.
#pragma once

#include <concepts>
#include <iterator>
#include <locale>
#include <memory>
#include <sstream>
#include <tuple>
#include <variant>

#include "host/base/graph/spelling.hpp"

namespace opstamp::graph {

// For a type in a namespace that you cannot add to: specialise this with `static std::string text(const T&)`.
template <typename T>
struct ArgumentText {};

template <typename T>
std::string render(const T& value, bool is_field = false);

// What `graph_fields(value, fields)` is given, to name each field of its type.
class Fields {
 public:
  template <typename T>
  void operator()(std::string_view name, const T& value) {
    text_ += (text_.empty() ? "" : ",") + std::string(name) + "=" + render(value, true);
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

namespace detail {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Parts>
inline constexpr bool kIs<Template<Parts...>, Template> = true;

// clang-format off
template <typename T> concept Specialised = requires(const T& value) { ArgumentText<T>::text(value); };
template <typename T> concept Spelt = requires(const T& value) { graph_text(value); };
template <typename T> concept Described = requires(const T& value, Fields& fields) { graph_fields(value, fields); };
template <typename T> concept TensorLike = requires(const T& value) { graph_tensor(value); };
template <typename T> concept Streamed = requires(const T& value, std::ostream& out) { out << value; };
template <typename T> concept Text = std::convertible_to<const T&, std::string_view>;
template <typename T> concept Nullable = kIs<T, std::optional> ||
    ((kIs<T, std::shared_ptr> || kIs<T, std::unique_ptr> || std::is_pointer_v<T>) &&
     requires(const T& value) { sizeof(*value); });
// A path is a list of paths, without end.
template <typename T> concept List = requires(const T& value) { std::begin(value) != std::end(value); } &&
    !std::same_as<T, std::remove_cvref_t<decltype(*std::begin(std::declval<const T&>()))>>;
// clang-format on

// Without its namespaces.
std::string short_name(const std::type_info& type);

template <typename T>
std::string streamed(const T& value) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << value;
  return out.str();
}

template <typename T>
std::string render_whole(const T& value) {
  if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, char>) {
    return streamed(+value);
  } else if constexpr (Streamed<T>) {
    return streamed(value);
  } else if constexpr (std::is_enum_v<T>) {
    return short_name(typeid(T)) + "(" + streamed(+static_cast<std::underlying_type_t<T>>(value)) + ")";
  } else {
    return "<" + demangled(typeid(value)) + ">";
  }
}

template <typename T>
std::string render_standard(const T& value, bool is_field) {
  const char* const absent = is_field ? "std::nullopt" : "nullopt";
  std::string parts;
  const char* separator = "";
  [[maybe_unused]] const auto add = [&](const auto& part) {
    parts += separator + render(part, is_field);
    separator = ", ";
  };
  if constexpr (std::same_as<T, std::nullopt_t> || std::same_as<T, std::monostate> ||
                std::is_null_pointer_v<T>) {
    return absent;
  } else if constexpr (Text<T>) {
    if constexpr (std::is_pointer_v<T>) {
      if (value == nullptr) return absent;
    }
    return std::string(std::string_view(value));
  } else if constexpr (std::same_as<T, Shape>) {
    return spell_shape(value);
  } else if constexpr (Nullable<T>) {
    return value ? render(*value, is_field) : absent;
  } else if constexpr (kIs<T, std::variant>) {
    return std::visit([&](const auto& active) { return render(active, is_field); }, value);
  } else if constexpr (kIs<T, std::pair> || kIs<T, std::tuple>) {
    std::apply([&](const auto&... part) { (add(part), ...); }, value);
    return "(" + parts + ")";
  } else if constexpr (List<T>) {
    for (const auto& entry : value) add(entry);
    return "[" + parts + "]";
  } else {
    return render_whole(value);
  }
}

}  // namespace detail

template <typename T>
std::string render(const T& value, bool is_field) {
  try {
    if constexpr (detail::Specialised<T>) {
      return ArgumentText<T>::text(value);
    } else if constexpr (detail::Described<T>) {
      Fields fields;
      graph_fields(value, fields);
      return detail::short_name(typeid(T)) + "(" + fields.text() + ")";
    } else if constexpr (detail::Spelt<T>) {
      return graph_text(value);
    } else if constexpr (detail::TensorLike<T>) {
      return graph_text(graph_tensor(value));
    } else {
      return detail::render_standard(value, is_field);
    }
  } catch (const std::exception&) {
    // An op must not fail for the sake of its description.
    return "<" + demangled(typeid(T)) + ">";
  }
}

// Adds the value if it is a tensor, and the tensors in it if it is a list, optional, variant or tuple.
template <typename T>
void collect_tensors(const T& value, std::vector<GraphTensor>& tensors) {
  if constexpr (std::same_as<T, GraphTensor>) {
    tensors.push_back(value);
  } else if constexpr (detail::TensorLike<T>) {
    tensors.push_back(graph_tensor(value));
  } else if constexpr (detail::Text<T>) {
    return;
  } else if constexpr (detail::Nullable<T>) {
    if (value) collect_tensors(*value, tensors);
  } else if constexpr (detail::kIs<T, std::variant>) {
    std::visit([&](const auto& active) { collect_tensors(active, tensors); }, value);
  } else if constexpr (detail::kIs<T, std::pair> || detail::kIs<T, std::tuple>) {
    std::apply([&](const auto&... part) { (collect_tensors(part, tensors), ...); }, value);
  } else if constexpr (detail::List<T>) {
    for (const auto& entry : value) collect_tensors(entry, tensors);
  }
}

// A named argument, which is rendered only if something is recording. The value must outlive it.
class Argument {
 public:
  template <typename T>
  Argument(std::string_view name, const T& value)
      : name_(name), value_(&value), add_([](const void* erased, std::vector<GraphTensor>& tensors) {
          const T& typed = *static_cast<const T*>(erased);
          collect_tensors(typed, tensors);
          return render(typed);
        }) {}

  void add_to(GraphEvent& begin) const;

 private:
  std::string_view name_;
  const void* value_;
  std::string (*add_)(const void*, std::vector<GraphTensor>&);
};

// Longer text is cut, and ends in "...".
inline constexpr size_t kMaxArgumentBytes = 16 << 10;
std::string shortened(std::string text, size_t max_bytes = kMaxArgumentBytes);

}  // namespace opstamp::graph
