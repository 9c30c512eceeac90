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

// Inlining, unrolling and templates copy this, and the first copy defines the site. It is basic asm,
// in which `%` means nothing. The assembler reads the name's escapes, and the second asm stops the
// build if it read them otherwise than the compiler did.
// clang-format off
#define OPSTAMP_DEFINE_SITE(section, bytes, number, name)                                 \
  __asm__ __inline__(                                                                     \
      ".ifndef " OPSTAMP_SITE(number) "\n"                                                \
      ".pushsection " OPSTAMP_TEXT_SECTION ",\"R\",@progbits\n"                           \
      "1: .ascii " OPSTAMP_STRING(name) "\n"                                              \
      ".byte 0\n"                                                                         \
      ".set " OPSTAMP_SITE_LABEL(number, "bytes") ", . - 1b\n"                                \
      ".asciz " OPSTAMP_STRING(__FILE__) "\n"                                             \
      ".popsection\n"                                                                     \
      ".pushsection " section ",\"R\",@progbits\n"                                        \
      ".balign " OPSTAMP_STRING(bytes) "\n"                                               \
      OPSTAMP_SITE(number) ": .4byte 1b, " OPSTAMP_STRING(__LINE__) "\n"                  \
      ".balign " OPSTAMP_STRING(bytes) "\n"                                               \
      ".popsection\n"                                                                     \
      ".endif");                                                                          \
  __asm__ __inline__ __volatile__(                                                        \
      ".if " OPSTAMP_SITE_LABEL(number, "bytes") " != %0\n"                                \
      ".error \"a marker name can have no universal, zero, alert or ESC escape\"\n"       \
      ".endif" :: "i"(__builtin_strcspn("" name, "\a\033") + 1))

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
