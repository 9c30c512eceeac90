// The kernel cache, the messages of a failed build, and the source lines of a built kernel.
#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

class KernelCache : public Project {
 protected:
  KernelCache() { sdk_.cache = folder_ / "a cache"; }

  // The four bytes that `assembly` gives, and how many kernels were not in the cache.
  std::string embedded(std::string_view assembly) const {
    KernelBuilder builder(sdk_);
    const auto built = builder.build({{kernel(fmt::format(R"k(
asm(R"(.pushsection .rodata
.balign 4
blob:
{}
.popsection)");
extern "C" const volatile uint32_t blob;
void kernel_main() {{ opstamp::sleep(blob); }})k",
                                                          assembly))}});
    const std::byte* blob = &built->bytes.at(built->elf.symbol("blob").value() - OPSTAMP_KERNEL_BASE);
    return fmt::format("{} {}", std::string_view(reinterpret_cast<const char*>(blob), 4),
                       builder.compiled_kernels());
  }

  void cut_cache_short() const {
    for (const auto& entry : std::filesystem::directory_iterator(sdk_.cache))
      std::filesystem::resize_file(entry, entry.file_size() / 2);
  }
};

TEST_F(KernelCache, RebuildsWhenAnIncludedHeaderChangesAndOnlyThen) {
  const KernelSource source{{kernel("#include \"name.hpp\"\nvoid kernel_main() { OPSTAMP_ZONE(NAME); }")}};
  const auto build_afresh = [&] {
    KernelBuilder builder(sdk_);
    const std::string name = builder.build(source)->sites.at(0).name;
    return fmt::format("{} {}", name, builder.compiled_kernels());
  };
  write("name.hpp", "#define NAME \"old\"");
  EXPECT_EQ(build_afresh(), "old 1");
  EXPECT_EQ(build_afresh(), "old 0");
  const auto time = std::filesystem::last_write_time(folder_ / "name.hpp");
  std::filesystem::last_write_time(write("name.hpp", "#define NAME \"new\""), time);
  EXPECT_EQ(build_afresh(), "new 1");
  for (const auto& entry : std::filesystem::directory_iterator(sdk_.cache))
    std::filesystem::resize_file(entry, 5000);
  EXPECT_EQ(build_afresh(), "new 1");
}

TEST_F(KernelCache, SeesEveryFileThatTheAssemblerReads) {
  write("outer.s", ".include \"inner.s\"\n");
  write("inner.s", ".incbin \"a $blob.bin\"\n");
  for (const std::string& assembly : Arguments{
           fmt::format(".incbin \"{}\"", (folder_ / "a $blob.bin").string()), ".INCBIN \"a $blob.bin\", 0, 4",
           ".include \"outer.s\"", ".macro embed kind\n.inc\\kind \"a $blob.bin\"\n.endm\nembed bin"}) {
    write("a $blob.bin", "old.");
    EXPECT_EQ(embedded(assembly), "old. 1") << assembly;
    EXPECT_EQ(embedded(assembly), "old. 0") << assembly;
    write("a $blob.bin", "new.");
    EXPECT_EQ(embedded(assembly), "new. 1") << assembly;
  }
  write("inner.s", ".ascii \"text\"\n");
  EXPECT_EQ(embedded(".include \"outer.s\""), "text 1");
  cut_cache_short();
  EXPECT_EQ(embedded(".include \"outer.s\""), "text 1");
  std::filesystem::remove(folder_ / "inner.s");
  EXPECT_THAT([&] { embedded(".include \"outer.s\""); }, testing::ThrowsMessage<Error>(HasSubstr("inner.s")));
}

TEST_F(KernelCache, ARelativeNameIsLookedUpAgainInEachWorkingFolder) {
  kernel(R"(asm(".pushsection .rodata; .balign 4; blob: .incbin \"n.bin\"; .popsection");
extern "C" const volatile uint32_t blob;
void kernel_main() { OPSTAMP_DATA("blob", blob); })");
  const std::string workload = write("w.toml", one_launch(""));
  const auto value = [&] {
    const Result result = cli({"run", workload}, "out",
                              {"env", "-C", folder_ / "here", "OPSTAMP_CACHE_DIR=" + sdk_.cache.string()});
    return result.log().only({{"zone name", "blob"}}).number("data");
  };
  ensure_writable_folder(folder_ / "here");
  write("n.bin", "1111");
  EXPECT_EQ(value(), 0x31313131);
  write("here/n.bin", "2222");
  EXPECT_EQ(value(), 0x32323232);
}

TEST_F(KernelCache, KeepsOnlyTheProgramOfAKernelWithNoSuchFiles) {
  EXPECT_EQ(embedded(".ascii \"text\""), "text 1");
  Arguments kept;
  for (const auto& entry : std::filesystem::directory_iterator(sdk_.cache))
    kept.push_back(entry.path().extension());
  EXPECT_THAT(kept, ElementsAre(".elf"));
}

class FailedBuild : public Project {
 protected:
  // Expects `error` before any warning, in a message of bounded length, which it returns.
  std::string expect_first(std::string_view source, std::string_view error) const {
    try {
      build(source);
    } catch (const Error& failure) {
      const std::string text = failure.what();
      EXPECT_LT(text.find(error), std::min<size_t>(text.find("arning: "), 2500)) << text;
      EXPECT_LT(text.size(), 15'000U);
      return text;
    }
    ADD_FAILURE() << "it built";
    return "";
  }

  static std::string times(int count, std::string_view line) {
    std::string text;
    while (count-- > 0) text.append(line) += '\n';
    return text;
  }
};

TEST_F(FailedBuild, ShowsEachToolsErrorsBeforeItsWarnings) {
  EXPECT_THAT(
      expect_first("volatile int n;\nvoid kernel_main() {\n" + times(40, "  n++;") + "  undeclared();\n}",
                   "k.cpp:44:3: error: 'undeclared'"),
      AllOf(HasSubstr("   44 |   undeclared();"), HasSubstr("k.cpp:4:3: warning: "),
            testing::EndsWith("... 35 more warnings")));
  expect_first(times(200, "#warning a: error: quoted") + "#include \"absent.hpp\"",
               "fatal error: absent.hpp");
  expect_first("void kernel_main() {\n" + times(200, R"(asm volatile(".warning \"careful\"");)") +
                   "asm volatile(\"bogus\");\n}",
               "k.cpp:203: Error: unrecognized opcode `bogus'");
  std::string warned = "void absent();\n";
  std::string calls;
  for (int i = 0; i < 60; ++i) {
    warned += fmt::format(
        R"(extern "C" void old{0}(); asm(".section .gnu.warning.old{0}; .asciz \"old\"; .text");)", i);
    calls += fmt::format("old{}();", i);
    write("old.s",
          (i == 0 ? "" : read_text(folder_ / "old.s")) + fmt::format(".globl old{0}\nold{0}: ret\n", i));
  }
  write("old.cpp", R"(asm(".text; .include \"old.s\"");)");
  kernel(fmt::format("{}\nvoid kernel_main() {{ {} absent(); }}", warned, calls));
  EXPECT_THAT(
      [&] {
        KernelBuilder(sdk_).build({{folder_ / "k.cpp", folder_ / "old.cpp"}});
      },
      testing::ThrowsMessage<Error>(AllOf(ContainsRegex("undefined reference to `absent.*warning: old"),
                                          Not(ContainsRegex("warning: old.*undefined reference")))));
}

TEST_F(FailedBuild, ALongContextOrManyNotesHideNoError) {
  expect_first(
      fmt::format("template <int I> struct {0} : {0}<I - 1> {{ static_assert(I != 1, \"deep\"); }};\n"
                  "template <> struct {0}<0> {{}};\n{0}<9> x;",
                  std::string(300, 'N')),
      "error: static assertion failed: deep");
  std::string overloads;
  for (int i = 0; i < 100; ++i) overloads += fmt::format("void f(char (*)[{}]);\n", i + 1);
  EXPECT_THAT(
      expect_first(overloads + "void kernel_main() { f(); second(); }", "error: no matching function"),
      HasSubstr("error: 'second' was not declared"));
}

using SourceLines = Project;

TEST_F(SourceLines, APcOutsideAllCodeHasNone) {
  const auto built = build(R"(const volatile uint32_t table[2] = {1, 2}; volatile uint32_t word = 1;
void discarded() { opstamp::sleep(word); }
void kernel_main() {
  word = table[word];
  asm volatile("ecall");
  __builtin_unreachable();
})");
  const auto place = [](const ElfFile& elf, uint64_t pc) {
    Stop stop{.pc = static_cast<uint32_t>(pc)};
    symbolise(elf, stop);
    return fmt::format("{}|{}|{}", stop.function, std::filesystem::path(stop.file).filename().string(),
                       stop.line);
  };
  const ElfFile& elf = built->elf;
  const ElfSection& text = *elf.section(".text");
  const uint64_t end = text.address + text.bytes.size();
  EXPECT_EQ(place(elf, end - 4), "kernel_main()|k.cpp|6");
  for (const uint64_t pc : {uint64_t{0}, uint64_t{4}, uint64_t{OPSTAMP_L1_BASE}, text.address, end,
                            elf.symbol("word").value(), uint64_t{0xFFFFFFFC}}) {
    EXPECT_EQ(place(elf, pc), "||0") << pc;
  }
  const ElfFile firmware = ElfFile::read(sdk_.firmware(true));
  for (const uint64_t pc : {0U, 8U, uint32_t{OPSTAMP_MAILBOX_BASE}, uint32_t{OPSTAMP_KERNEL_BASE}})
    EXPECT_EQ(place(firmware, pc), "||0") << pc;
}

TEST_F(SourceLines, DiscardedCodeLendsNoneToAProgramAtAddressZero) {
  write("real.c", "volatile int n;\nvoid _start(void) {\n  n = 1;\n  n = 2;\n  for (;;) n = 3;\n}\n");
  write("gone.c",
        "extern volatile int n;\nstatic inline void in(void) { n = 7; }\nvoid gone(void) {\n  in();\n  n = "
        "5;\n  n = 6;\n}\n");
  for (const char* relax : {"-mrelax", "-mno-relax"}) {
    ASSERT_EQ(run_process({sdk_.compiler, "-march=rv32im", "-mabi=ilp32", "-O2", "-g", relax, "-nostdlib",
                           "-ffunction-sections", "-Wl,--gc-sections,-Ttext=0", "-x", "c", folder_ / "real.c",
                           folder_ / "gone.c", "-o", folder_ / "a.elf"})
                  .value()
                  .status,
              0);
    const ElfFile elf = ElfFile::read(folder_ / "a.elf");
    for (uint32_t pc = 0; pc < elf.section(".text")->bytes.size(); pc += 4) {
      Stop stop{.pc = pc};
      symbolise(elf, stop);
      EXPECT_EQ(stop.function, "_start") << relax << pc;
      EXPECT_THAT(stop.file, testing::EndsWith("real.c")) << relax << pc;
    }
  }
}

}  // namespace
}  // namespace opstamp::test
