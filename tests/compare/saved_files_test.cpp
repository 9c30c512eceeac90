// Numbers, text and sizes in files as users save them.
#include "host/base/encoding.hpp"
#include "host/base/unicode.hpp"
#include "host/ingest/dump/buffers.hpp"
#include "tests/compare/support.hpp"

namespace opstamp::test {
namespace {

using testing::AllOf;

class SavedFiles : public CommandTest {
 protected:
  static std::string log_at(const std::string& clock) {
    std::string text = DeviceLog().kernel(100, 1450).text;
    return text.replace(text.find("1000"), 4, clock);
  }

  Answer report_of(const std::string& rows,
                   const std::string& header = "OP CODE,OP TYPE,GLOBAL CALL COUNT,DEVICE ID,") {
    write("o.csv", header + "DEVICE KERNEL DURATION [ns]\n" + rows);
    return run("report o.csv");
  }

  // The sanitizers reserve more addresses than any cap allows.
  Answer run_capped(const std::string& words) const {
    return shell(
        fmt::format("(ulimit -v 3000000; opstamp --version) >/dev/null 2>&1 && ulimit -v 3000000; "
                    "timeout 60 opstamp {}",
                    words));
  }
};

TEST_F(SavedFiles, AClockIsReadWholeOrRefused) {
  for (const char* clock :
       {"1350", "1,350", "1 350", "1.35e3", "1350.0", "1350 MHz", "1,350, Max Compute Cores: 4"}) {
    write("l.csv", log_at(clock));
    EXPECT_THAT(run("decode l.csv -o out").out, HasSubstr(" 1,000 1,000 ")) << clock;
  }
  for (const char* clock : {"1.350", "1.000", "1,35", "1;350", "1, 350", "1350x", "-1350", "1e9"}) {
    write("l.csv", log_at(clock));
    expect_refusal("decode l.csv -o out", fmt::format("the clock above the header is \"{}\"", clock));
  }
}

TEST_F(SavedFiles, ImpossibleTimesAndTotalsAreFindingsAndInNoTotal) {
  const std::string ops = "Add,tt_dnn_device,1,0,5000\nSum,tt_dnn_device,2,0,7000\n";
  for (const auto& [row, cause] : {std::pair("Mul,tt_dnn_device,3,0,-4000", "is negative"),
                                   {"Mul,tt_dnn_device,3,0,1e308", "is longer than a day"},
                                   {"Mul,tt_dnn_device,3,0,18446744073709551615", "is longer than a day"},
                                   {"Total,,3,,12000", "total or mean"},
                                   {"Summe,,3,0,12000", "total or mean"},
                                   {"Total,-,-,-,12000", "total or mean"},
                                   {"Total,tt_dnn_device,3,0,12000", "total or mean"},
                                   {"Max,,2,0,7000", "total or mean"},
                                   {"Average,,,,6000", "total or mean"},
                                   {",,,,12000", "total or mean"}}) {
    const Answer answer = report_of(ops + row + "\n");
    EXPECT_EQ(answer.status, 1) << row;
    EXPECT_THAT(answer.out, AllOf(HasSubstr("12.0 µs on the device"), HasSubstr("o.csv:4"))) << row;
    EXPECT_THAT(run("report o.csv --json").out, HasSubstr(cause));
  }
  EXPECT_THAT(report_of(",,,,12000\n" + ops).out, HasSubstr("12.0 µs on the device"));
  EXPECT_EQ(report_of(ops + "Mul,tt_dnn_device,3,0,12000\n").status, 0);
  EXPECT_EQ(
      report_of("a,tt_dnn_device,5\na,tt_dnn_device,5\nb,tt_dnn_device,10\n", "OP CODE,OP TYPE,").status, 0);
  std::string log = log_at("1000");
  write("l.csv", log.replace(log.find("1460"), 4, "146000000000000"));
  EXPECT_THAT(run("decode l.csv -o out").out, HasSubstr("the launch takes longer than a day"));
  EXPECT_EQ(report_of("Add,5000\nMul,7000\nGrand Total,12000\n", "OP CODE,").status, 1);
  EXPECT_EQ(report_of("Add,5000\nAdd,5000\nMul,10000\n", "OP CODE,").status, 0);
}

TEST_F(SavedFiles, GroupedDigitsAreNeverAFraction) {
  EXPECT_THAT(report_of("Add,\"1,350\"\n", "OP CODE,").out, HasSubstr("1.4 µs on the device"));
  for (const char* row : {"Add;1,350\n", "Add;1.350\n"})
    EXPECT_EQ(report_of(row, "OP CODE;").status, 1) << row;
  write("s.csv", "OP CODE,INPUT_0_X,DEVICE KERNEL DURATION [ns]\nAdd,\"1,024\",5\n");
  EXPECT_THAT(run("diff s.csv s.csv --all").out, HasSubstr(" 1024\n"));
  for (const char* flags : {"--min-percentage 0x1", "--min-percentage nan", "--min-percentage 1,5"})
    expect_refusal(std::string("report s.csv ") + flags, "is not a number");
}

TEST_F(SavedFiles, ARoundedDataValueIsAFindingAndNoZero) {
  write("l.csv", log_at("1000") + "0,0,0,BRISC,1,200,1.2E+17,1,,,v,TS_DATA,7,k.cpp,\n");
  EXPECT_EQ(run("export l.csv --format tables -o t").status, 1);
  EXPECT_THAT(read("t/points.csv"), HasSubstr("v,200,,exact\n"));
}

TEST_F(SavedFiles, HartsThatDisagreeOnTheClockAreAFinding) {
  const std::string memory = read_file(OPSTAMP_GOLDEN "/dump/memory.bin", 64 << 20);
  std::vector<Finding> unused;
  dump::Buffer second = dump::read_buffers(memory, unused).at(0);
  second.header.hart = 1;
  second.header.clock_mhz = 11;
  const std::string header(reinterpret_cast<const char*>(&second.header), sizeof second.header);
  write("two.bin", memory + header + memory.substr(second.offset + header.size()));
  const Answer answer = run("decode two.bin --elf $G/dump/firmware.elf -o out");
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.out, HasSubstr("hart 1 says that the clock runs at 11 MHz, and hart 0 says 10"));
}

TEST_F(SavedFiles, ALongLineOrZeroBytesCostOnlyThatLine) {
  DeviceLog second;
  second.text.clear();
  second.id = 2;
  second.kernel(2000, 2700);
  for (const auto& [line, cause] : {std::pair(std::string(5 << 20, 'x'), "longer than the limit of 4 MiB"),
                                    {'"' + std::string(5 << 20, 'x'), "longer than the limit of 4 MiB"},
                                    {std::string(4096, '\0'), "zero bytes"}}) {
    write("l.csv", fmt::format("{0}{1}\n{2}{1}", log_at("1000"), line, second.text));
    const Answer answer = run("decode l.csv --only ops -o out");
    EXPECT_THAT(answer.out, AllOf(HasSubstr("FAILED with 2 errors: 2 launches, 8 markers"),
                                  HasSubstr("l.csv:7:"), HasSubstr("l.csv:12:"), HasSubstr(cause)));
  }
}

TEST_F(SavedFiles, GzipAndMarkedUnicodeGiveTheCleanResult) {
  write("l.csv", DeviceLog().kernel(100, 400).zone("größe 大 🙂", 150, 200).text);
  write("e.csv", "GLOBAL CALL COUNT,OP CODE\n1,café\n");
  const std::string clean = run("zones l.csv --expect e.csv --by op").out;
  EXPECT_THAT(clean, AllOf(HasSubstr("größe 大 🙂"), HasSubstr("café")));
  for (const char* save : {"gzip", "iconv -f UTF-8 -t UTF-16", "iconv -f UTF-8 -t UTF-32 | gzip"}) {
    shell(fmt::format("for f in l e; do cat $f.csv | {} > $f.saved; done", save));
    EXPECT_EQ(run("zones l.saved --expect e.saved --by op").out, clean) << save;
  }
  shell(
      "mkdir in; gzip < $G/ops/capture.opstamp > in/capture.opstamp.gz; opstamp decode in -o out; gzip -k "
      "out/graph.json");
  EXPECT_EQ(shell("cmp out/capture.opstamp $G/ops/capture.opstamp").status, 0);
  EXPECT_EQ(run("graph out/graph.json.gz calltrace").out, run("graph $G/ops calltrace").out);
}

TEST_F(SavedFiles, TextThatCannotBeReadIsSaidToBe) {
  write("l.csv", log_at("1000"));
  shell("iconv -t UTF-16LE l.csv > bare.csv; gzip < l.csv | head -c -4 > cut.gz");
  for (const char* words : {"zones bare.csv", "zones l.csv --expect bare.csv", "graph bare.csv"})
    expect_refusal(words, "cannot be read as text");
  const Answer cut = run("zones cut.gz");
  EXPECT_EQ(cut.status, 1);
  EXPECT_THAT(cut.out, AllOf(HasSubstr("cut.gz: the gzip file is cut short"), HasSubstr("1,350")));
  EXPECT_THAT(report_of("caf\xE9,5000\n", "OP CODE,").out,
              AllOf(HasSubstr("caf\\xe9"), HasSubstr("is not UTF-8")));
  run("report o.csv --csv t.csv");
  EXPECT_THAT(read("t_stacked.svg"), HasSubstr(">caf\\xe9<"));
  EXPECT_THAT(run("zones \"$(printf '\\033[2J')\"").err, HasSubstr("\\x1b[2J: cannot read"));
}

TEST_F(SavedFiles, InputsPastTheirLimitsAreRefusedQuicklyInLittleMemory) {
  write("l.csv", log_at("1000"));
  shell("yes | head -c 100 > big; truncate -s 2G big");
  std::string replays = "TT_METAL_TRACE_BEGIN: 0, 1\n";
  for (int i = 0; i < 4000; ++i) replays += "TT_DNN_DEVICE_OP: \"a\", 5, 0, 1\n";
  replays += "TT_METAL_TRACE_END: 0, 1\n";
  for (int i = 0; i < 4000; ++i) replays += "TT_METAL_TRACE_REPLAY: 0, 1\n";
  write("replays.csv", replays);
  for (const auto& [words, cause] : {std::pair("graph /dev/zero", "zero bytes"),
                                     {"zones l.csv --expect /dev/zero", "zero bytes"},
                                     {"graph big", "larger than the limit"},
                                     {"zones l.csv --expect big", "larger than the limit"},
                                     {"zones l.csv --expect replays.csv", "limit of 10,000,000 launches"}}) {
    const Answer answer = run_capped(words);
    EXPECT_EQ(answer.status, 2) << words;
    EXPECT_THAT(answer.err, HasSubstr(cause)) << words;
  }
}

TEST(Unicode, ControlsAndBadBytesAreEscapedAndWidthsAreATerminals) {
  EXPECT_EQ(printable("é\xC2\x9B\xFF\xED\xA0\x80\n"), "é\\xc2\\x9b\\xff\\xed\\xa0\\x80\\n");
  EXPECT_EQ(display_width("a大e\u0301"), 4);
  EXPECT_EQ(first_columns("a大b", 2), "a");
  EXPECT_EQ(first_bytes("a大b", 3), "a");
}

TEST(Unicode, Utf16IsConvertedAcrossEveryBoundaryOfItsBlocks) {
  std::string saved = "\xFF\xFE";
  std::string wanted;
  for (int i = 0; i < 60000; ++i) {
    saved += std::string("a\0\x3D\xD8\x42\xDE", 6);
    wanted += "a🙂";
  }
  EXPECT_TRUE(to_utf8(saved) == wanted);
}

}  // namespace
}  // namespace opstamp::test
