// Finds the separators in a block of a row at once.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace opstamp {

inline constexpr size_t kMarkedBytes = 64;

// A bit for each byte, the first lowest.
struct ByteMarks {
  uint64_t separators = 0;
  uint64_t unusual = 0;  // quotes, and what may be padding: spaces, control characters and all but ASCII
};

// Both read kMarkedBytes.
inline ByteMarks mark_bytes_portably(const char* bytes, char separator) {
  ByteMarks marks;
  for (size_t i = 0; i < kMarkedBytes; ++i) {
    marks.separators |= static_cast<uint64_t>(bytes[i] == separator) << i;
    marks.unusual |= static_cast<uint64_t>(static_cast<signed char>(bytes[i]) <= '"') << i;
  }
  return marks;
}

// Every x86-64 has SSE2, so there is nothing to choose at run time.
inline ByteMarks mark_bytes(const char* bytes, char separator) {
#ifdef __SSE2__
  ByteMarks marks;
#pragma GCC unroll 4
  for (size_t at = 0; at < kMarkedBytes; at += sizeof(__m128i)) {
    const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + at));
    const auto bits = [at](__m128i matches) {
      return static_cast<uint64_t>(_mm_movemask_epi8(matches)) << at;
    };
    marks.separators |= bits(_mm_cmpeq_epi8(block, _mm_set1_epi8(separator)));
    marks.unusual |= bits(_mm_cmplt_epi8(block, _mm_set1_epi8('"' + 1)));
  }
  return marks;
#else
  return mark_bytes_portably(bytes, separator);
#endif
}

}  // namespace opstamp
