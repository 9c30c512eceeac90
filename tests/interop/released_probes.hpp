// The macros of tests/golden/*/released/declarations.txt. Each is a statement that compiles only while a
// declaration can be used as it was released, and links only if it is defined.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>

namespace probe {

// Never called: the probes are only compiled and linked.
template <class T>
T&& any() {
  __builtin_trap();
}

template <class Signature>
void function(Signature* /*function*/) {}

template <class Class, class Signature>
void method(Signature Class::* /*method*/) {}

template <class Class, class Signature>
using Method = Signature Class::*;

template <class Class, class... Arguments>
void construct() {
  [[maybe_unused]] const Class made = Class(any<Arguments>()...);
}

constexpr bool ascends(std::initializer_list<size_t> offsets) {
  size_t last = 0;
  for (const size_t offset : offsets) {
    if (offset < last) return false;
    last = offset;
  }
  return true;
}

}  // namespace probe

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define NAME(name) \
  { using name; }
#define TYPE(name) static_assert(sizeof(name) > 0)
#define BASE(name, ...) static_assert(std::is_convertible_v<name*, __VA_ARGS__*>)
#define ALIAS(name, ...) static_assert(std::is_same_v<name, __VA_ARGS__>)
#define VALUE(name, ...) static_assert(std::is_same_v<decltype(name), __VA_ARGS__>)
#define ENUMERATOR(name, value) static_assert(static_cast<long long>(name) == (value))
// Fields keep their order, which initialisers depend on.
#define ORDER(...) static_assert(probe::ascends({__VA_ARGS__}))
#define FUNCTION(name, ...) probe::function<__VA_ARGS__>(&name)
#define METHOD(owner, name, ...) probe::method(static_cast<probe::Method<owner, __VA_ARGS__>>(&owner::name))
#define CONSTRUCTOR(...) probe::construct<__VA_ARGS__>()
// A call that leaves out every argument that had a default.
#define CALL(...) static_cast<void>(__VA_ARGS__)
#define MEMBER_TEMPLATE(owner, name) \
  {                                  \
    struct Derived : owner {         \
      using owner::name;             \
    };                               \
  }
// NOLINTEND(bugprone-macro-parentheses)
