// Puts sites and probes into the sections of <opstamp/sections.h>, from inline assembly. GCC ignores
// a section attribute on a static in a template, and refuses one in an inline function.
#ifndef OPSTAMP_SITES_H
#define OPSTAMP_SITES_H

#define OPSTAMP_QUOTE(...) #__VA_ARGS__
#define OPSTAMP_STRING(...) OPSTAMP_QUOTE(__VA_ARGS__)

// Local to one source file. Where a header's marker is compiled into several, the host merges them.
#ifndef OPSTAMP_SITE_LABEL
#define OPSTAMP_SITE_LABEL(number, part) ".Lopstamp_" part "_" #number
#endif
#define OPSTAMP_SITE(number) OPSTAMP_SITE_LABEL(number, "site")

// What a marker adds to its site's address.
#ifndef OPSTAMP_SITE_CHECK
#define OPSTAMP_SITE_CHECK(name) 0
#endif

// clang-format off

// The assembler reads a name's escapes. This stops the build if it read them otherwise than the compiler did.
// Clang's assembler refuses those that it does not know, and cannot measure a string.
#ifdef __clang__
#define OPSTAMP_CHECK_NAME(number, name)                                                  \
  __asm__ __volatile__(                                                                   \
      ".if %0\n.error \"a marker name can have no zero\"\n.endif"                         \
      :: "i"(__builtin_strlen("" name) + 1 != sizeof("" name)))
#define OPSTAMP_MEASURE_NAME(number) ""
#else
#define OPSTAMP_CHECK_NAME(number, name)                                                  \
  __asm__ __inline__ __volatile__(                                                        \
      ".if " OPSTAMP_SITE_LABEL(number, "bytes") " != %0\n"                               \
      ".error \"a marker name can have no universal, zero, alert or ESC escape\"\n"       \
      ".endif" :: "i"(__builtin_strcspn("" name, "\a\033") + 1))
#define OPSTAMP_MEASURE_NAME(number) ".set " OPSTAMP_SITE_LABEL(number, "bytes") ", . - 1b\n"
#endif

// Inlining, unrolling and templates copy this, and the first copy defines the site. `text` gives its name.
#define OPSTAMP_SITE_ASM(section, bytes, number, text)                                    \
      ".ifndef " OPSTAMP_SITE(number) "\n"                                                \
      ".pushsection " OPSTAMP_TEXT_SECTION ",\"R\",@progbits\n"                           \
      "1: " text                                                                          \
      ".asciz " OPSTAMP_STRING(__FILE__) "\n"                                             \
      ".popsection\n"                                                                     \
      ".pushsection " section ",\"R\",@progbits\n"                                        \
      ".balign " OPSTAMP_STRING(bytes) "\n"                                               \
      OPSTAMP_SITE(number) ": .4byte 1b, " OPSTAMP_STRING(__LINE__) "\n"                  \
      ".balign " OPSTAMP_STRING(bytes) "\n"                                               \
      ".popsection\n"                                                                     \
      ".endif"

// It is basic asm, in which `%` means nothing.
#define OPSTAMP_DEFINE_SITE(section, bytes, number, name)                                 \
  __asm__ __inline__(OPSTAMP_SITE_ASM(section, bytes, number,                             \
      ".ascii " OPSTAMP_STRING(name) "\n.byte 0\n" OPSTAMP_MEASURE_NAME(number)));        \
  OPSTAMP_CHECK_NAME(number, name)

// A function's name is no string literal, so its first 96 letters go to the assembler as numbers, which are
// zeros past its end. OPSTAMP_FUNCTION_MARK comes first.
#if defined(__cplusplus) || defined(__OPTIMIZE__) || defined(__clang__)
#define OPSTAMP_LETTER_AT(i) ((unsigned char)__func__[i])
#else
#define OPSTAMP_LETTER_AT(i) ((unsigned char)__builtin_strncmp(__builtin_FUNCTION() + (i), "", 1))
#endif
#define OPSTAMP_LETTER(i) ((uint32_t)OPSTAMP_LETTER_AT((i) < sizeof __func__ ? (i) : sizeof __func__ - 1))
#define OPSTAMP_LETTERS_4(i) "i"((int32_t)(OPSTAMP_LETTER(i) | OPSTAMP_LETTER((i) + 1) << 8 |         \
                                           OPSTAMP_LETTER((i) + 2) << 16 | OPSTAMP_LETTER((i) + 3) << 24))
#define OPSTAMP_LETTERS_16(i) \
  OPSTAMP_LETTERS_4(i), OPSTAMP_LETTERS_4((i) + 4), OPSTAMP_LETTERS_4((i) + 8), OPSTAMP_LETTERS_4((i) + 12)
#define OPSTAMP_DEFINE_FUNCTION_SITE(number) OPSTAMP_DEFINE_FUNCTION_SITE_OF(OPSTAMP_SITE_BYTES, number)
#define OPSTAMP_DEFINE_FUNCTION_SITE_OF(bytes, number)                                    \
  __asm__ __inline__ __volatile__(OPSTAMP_SITE_ASM(OPSTAMP_SITES_SECTION, bytes, number,  \
      ".byte " OPSTAMP_STRING(OPSTAMP_FUNCTION_MARK) "\n"                                 \
      ".4byte %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11\n"                         \
      ".4byte %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23\n.byte 0\n")     \
      :: OPSTAMP_LETTERS_16(0U), OPSTAMP_LETTERS_16(16U), OPSTAMP_LETTERS_16(32U),        \
         OPSTAMP_LETTERS_16(48U), OPSTAMP_LETTERS_16(64U), OPSTAMP_LETTERS_16(80U))

// The address of a label, or of "0", plus `extra`.
#define OPSTAMP_LABEL_PLUS(label, extra) __extension__({                                 \
  uint32_t opstamp_word;                                                                 \
  __asm__ __inline__ __volatile__(                                                       \
      "lui %0, %%hi(" label " + %1)\n"                                                   \
      "addi %0, %0, %%lo(" label " + %1)"                                                \
      : "=r"(opstamp_word) : "i"(extra));                                                \
  opstamp_word;                                                                          \
})

// Labels the next instruction. The entry is tied to the code's own section, so the linker drops both
// or neither. For extended asm only.
#ifndef OPSTAMP_PROBE
#define OPSTAMP_PROBE(kind, site)                                                                    \
  ".Lopstamp_probe_%=_" OPSTAMP_STRING(kind) ":\n"                                                   \
  ".pushsection " OPSTAMP_PROBES_SECTION ",\"o?\",@progbits,.Lopstamp_probe_%=_" OPSTAMP_STRING(kind) "\n" \
  ".4byte .Lopstamp_probe_%=_" OPSTAMP_STRING(kind) ", " OPSTAMP_STRING(kind) ", " site "\n"         \
  ".popsection\n"
#endif
// clang-format on

#endif
