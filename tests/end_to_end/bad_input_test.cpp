// Bad input exits 2 with the file, the line and the cause, and leaves an earlier profile alone.
#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

class BadInput : public Project {
 protected:
  void SetUp() override {
    kernel(kStepsKernel);
    ASSERT_STATUS(run(one_launch("1")), 0);
    before_ = contents();
  }

  std::map<std::filesystem::path, std::string> contents() const {
    std::map<std::filesystem::path, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_ / "out")) {
      if (!entry.is_directory()) files[entry] = read_text(entry);
    }
    return files;
  }

  void expect_refusal(const Result& result, const Arguments& phrases) const {
    EXPECT_EQ(result.status, 2) << result.text;
    for (const std::string& phrase : phrases) EXPECT_THAT(result.text, HasSubstr(phrase));
    EXPECT_TRUE(contents() == before_);
  }

  std::map<std::filesystem::path, std::string> before_;
};

TEST_F(BadInput, WorkloadMistakes) {
  expect_refusal(run("[[step]]\nop = 'spin'\nbrsic = 'k.cpp'"),
                 {R"(w.toml:3: unknown key "brsic" in step "spin"; did you mean "brisc"?)"});
  expect_refusal(cli({"run", folder_ / "none.toml"}), {"none.toml: cannot read: No such file"});
}

TEST_F(BadInput, KernelThatIsMissingOrDoesNotBuild) {
  const std::string workload =
      "[[step]]\nop = 'fine'\nbrisc = 'k.cpp'\n[[step]]\nop = 'bad'\ntrisc0 = 'bad.cpp'";
  expect_refusal(run(workload), {"w.toml:6: ", "bad.cpp: cannot read: No such file"});
  kernel("void kernel_main() {\n  undeclared();\n}", "bad.cpp");
  expect_refusal(run(workload), {"w.toml:6: bad.cpp does not compile", "bad.cpp:3:3: error: 'undeclared'"});
  kernel("void absent();\nvoid kernel_main() { absent(); }", "bad.cpp");
  expect_refusal(run(workload), {"w.toml:6: bad.cpp does not link", "undefined reference to `absent()'"});
  kernel("int main() {}", "bad.cpp");
  expect_refusal(run(workload), {"w.toml:6: bad.cpp does not define void kernel_main()"});
  kernel("void kernel_main() { const char* name = \"x\"; OPSTAMP_ZONE(name); }", "bad.cpp");
  expect_refusal(run(workload), {"w.toml:6: bad.cpp does not compile"});
}

TEST_F(BadInput, KernelThatWouldSilentlyGoWrong) {
  const std::map<std::string, std::string> complaints{
      {"thread_local int x = 5; OPSTAMP_DATA(\"x\", ++x);", "cannot have thread_local"},
      {"OPSTAMP_DATA(\"x\", 1.5F);", "takes an integer or a pointer"},
      {R"(OPSTAMP_EVENT("x\ay");)", "a marker name can have no"},
      {R"(OPSTAMP_EVENT("x\0y");)", "a marker name can have no"},
      {R"(OPSTAMP_EVENT("\u00e9");)", "a marker name can have no"}};
  for (const auto& [statement, complaint] : complaints) {
    kernel(fmt::format("void kernel_main() {{ {} }}", statement));
    expect_refusal(run(one_launch("")), {complaint});
  }
}

TEST_F(BadInput, CaptureThatCannotBeWritten) {
  std::filesystem::remove(folder_ / "out" / kCaptureName);
  std::filesystem::create_symlink(folder_ / "none/none", folder_ / "out" / kCaptureName);
  EXPECT_EQ(run(one_launch("1")).status, 2);
  EXPECT_EQ(read_text(folder_ / "out/findings.json"), before_.at(folder_ / "out/findings.json"));
}

TEST_F(BadInput, KernelTooLarge) {
  for (const char* initial : {"", " = {1}"}) {
    kernel(fmt::format("volatile char big[3000000]{};\nvoid kernel_main() {{ big[5] = 1; }}", initial));
    expect_refusal(run(one_launch("")),
                   {"w.toml:7: one is too large for L1", "bytes over", "brisc kernel k.cpp"});
  }
}

TEST_F(BadInput, InstrumentedCodeThatNoLongerFitsGivesTheBytesOverAndCanBeLeftOutForOneRisc) {
  const uint64_t bytes = build(kStepsKernel)->l1_bytes;
  kernel("void kernel_main() { OPSTAMP_EVENT(\"small\"); }", "small.cpp");
  const std::string workload = fmt::format(
      "{}kernel_bytes = {}\n[[step]]\nop = 'tight'\nargs = [2]\nbrisc = 'small.cpp'\ntrisc1 = 'k.cpp'\n",
      kOneTile, bytes - 24);
  expect_refusal(run(workload),
                 {"w.toml:8: the trisc1 kernel k.cpp is too large", "24 bytes over", "profile list"});
  const Result result = run(workload + "profile = ['brisc']", {"--audit"});
  ASSERT_STATUS(result, 0);
  EXPECT_THAT(result.log().where({{kRisc, "TRISC_1"}}).column("zone name"),
              ElementsAre("TRISC-FW", "TRISC-KERNEL", "TRISC-KERNEL", "TRISC-FW"));
  EXPECT_THAT(result.log().where({{"zone name", "small"}}), SizeIs(1));
}

TEST_F(BadInput, MissingToolchain) {
  expect_refusal(
      cli({"run", folder_ / "w.toml"}, "out", {"env", "PATH=" + folder_.path().string()}),
      {"w.toml:7: cannot run the RISC-V cross compiler riscv64-unknown-elf-g++", "gcc-riscv64-unknown-elf"});
}

TEST_F(BadInput, UnwritableFolder) {
  expect_refusal(run(one_launch("1"), {}, "k.cpp/out"),
                 {"k.cpp/out: cannot create the folder: Not a directory"});
}

TEST_F(BadInput, WrongFlags) {
  const std::string workload = one_launch("1");
  expect_refusal(run(workload, {"--inject", "stale@1"}), {"did you mean \"stale-id\"?"});
  expect_refusal(run(workload, {"--inject", "stale-id"}), {"write stale-id@ID"});
  expect_refusal(run(workload, {"--inject", "stale-id@2"}), {"no step has that op id"});
  expect_refusal(run(workload, {"--max-cycles", "-1"}), {"--max-cycles", "not a whole number"});
  expect_refusal(run(workload, {"--audit", "--no-profile"}), {"excludes"});
  expect_refusal(run(workload, {"--firmware", write("x.bin", "junk")}), {"x.bin: this is not an image"});
  expect_refusal(run(workload, {"--waves", folder_ / "none/w.vcd"}), {"none/w.vcd"});
  expect_refusal(cli({"decode", folder_ / "k.cpp"}), {"k.cpp: this is not an opstamp capture"});
  expect_refusal(cli({}, ""), {"Usage"});
}

}  // namespace
}  // namespace opstamp::test
