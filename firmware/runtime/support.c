// What GCC expects of even a freestanding program. Weak, so that a kernel may bring its own.
#include <stddef.h>
#include <stdint.h>

#define WEAK __attribute__((weak))

typedef uint32_t __attribute__((may_alias)) word_t;

WEAK void* memcpy(void* to, const void* from, size_t bytes) {
  size_t i = 0;
  if (((uintptr_t)to | (uintptr_t)from) % sizeof(word_t) == 0) {
    for (; bytes - i >= sizeof(word_t); i += sizeof(word_t)) {
      *(word_t*)((char*)to + i) = *(const word_t*)((const char*)from + i);
    }
  }
  for (; i < bytes; ++i) ((char*)to)[i] = ((const char*)from)[i];
  return to;
}

WEAK void* memmove(void* to, const void* from, size_t bytes) {
  if ((uintptr_t)to < (uintptr_t)from) {
    for (size_t i = 0; i < bytes; ++i) ((char*)to)[i] = ((const char*)from)[i];
  } else {
    while (bytes-- > 0) ((char*)to)[bytes] = ((const char*)from)[bytes];
  }
  return to;
}

WEAK void* memset(void* to, int value, size_t bytes) {
  size_t i = 0;
  if ((uintptr_t)to % sizeof(word_t) == 0) {
    const uint32_t word = (uint8_t)value * 0x01010101U;
    for (; bytes - i >= sizeof(word_t); i += sizeof(word_t)) *(word_t*)((char*)to + i) = word;
  }
  for (; i < bytes; ++i) ((char*)to)[i] = (char)value;
  return to;
}

WEAK int memcmp(const void* left, const void* right, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) {
    const int difference = ((const uint8_t*)left)[i] - ((const uint8_t*)right)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

// operator delete, which virtual destructors name. There is no heap, so it is never due.
WEAK void delete_sized(void) __asm__("_ZdlPvj");
WEAK void delete_sized(void) { __builtin_trap(); }

// A kernel's static objects are made anew at each launch, and never destroyed.
WEAK int atexit(void (*function)(void)) {
  (void)function;
  return 0;
}
