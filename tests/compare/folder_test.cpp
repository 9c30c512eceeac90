// An output folder is one run, whole, and no file of the user's is lost.
#include "tests/compare/support.hpp"

namespace opstamp::test {
namespace {

using testing::AllOf;

class Folder : public CommandTest {
 protected:
  void SetUp() override {
    write("a.csv", DeviceLog().kernel(100, 400).zone("z", 150, 200).text);
    write("b.csv", DeviceLog().kernel(100, 3100).text);
    write("list.csv", "GLOBAL CALL COUNT,DEVICE ID,OP CODE\n1,0,softmax\n2,0,never\n");
  }

  std::string contents(const std::string& name) const {
    return shell("find " + name + " -type d -print -o -exec cksum {} + | sort").out;
  }

  Answer run_with_failing(const std::string& call, int at, const std::string& words) const {
    return shell(
        fmt::format("FAIL_CALL={} FAIL_AT={} LD_PRELOAD='{}' {}", call, at, OPSTAMP_FAILING_CALLS, words));
  }
};

TEST_F(Folder, ADecodeReplacesTheEarlierCaptureWhateverItsInput) {
  shell("cp -r $G/clean out");
  EXPECT_EQ(run("decode $G/rough -o out").status, 1);
  EXPECT_EQ(run("zones out").out, run("zones $G/rough").out);
  EXPECT_EQ(run("decode b.csv -o out").status, 0);
  EXPECT_EQ(shell("ls out out/reports").out,
            "out:\nfindings.json\nops_perf_results.csv\nprofile_log_device.csv\nreport.html\nreports\n"
            "zone_summary.csv\n\nout/reports:\nmemory.txt\ntime.txt\n");
  EXPECT_THAT(run("diff a.csv out --max-regression 5").out, HasSubstr("grew from 300 to 3,000 ns"));
}

TEST_F(Folder, KeepsTheNamesAndFindingsOfExpectThroughEveryWriter) {
  for (const char* writer : {"decode a.csv", "decode a.csv --only ops", "export a.csv --format visualizer"}) {
    shell("rm -rf out");
    EXPECT_EQ(run(writer + std::string(" --expect list.csv -o out")).status, 1);
    const Answer answer = run("report out");
    EXPECT_EQ(answer.status, 1) << writer;
    EXPECT_THAT(answer.out, AllOf(HasSubstr("softmax"), HasSubstr("expected op 2 \"never\""))) << writer;
    EXPECT_EQ(run("diff out out").status, 1) << writer;
  }
  EXPECT_EQ(run("decode out -o again").status, 1);
  EXPECT_EQ(read("again/findings.json"), read("out/findings.json"));
  EXPECT_THAT(run("zones again --by op").out, HasSubstr("op softmax"));
  write("right.csv", "GLOBAL CALL COUNT,OP CODE\n1,gelu\n");
  EXPECT_EQ(run("report again --expect right.csv").status, 0);
}

TEST_F(Folder, KeepsADumpsNamesItsLossAndStrictness) {
  const std::string dump = "decode $G/dump/memory.bin --elf $G/dump/firmware.elf ";
  EXPECT_EQ(run(dump + "-o plain").status, 0);
  shell("sed 's/(unnamed)/conv/' plain/ops_perf_results.csv > names.csv");
  EXPECT_EQ(run(dump + "--expect names.csv --strict -o out").status, 1);
  EXPECT_EQ(run("decode out -o again").status, 1);
  EXPECT_EQ(read("again/findings.json"), read("out/findings.json"));
  EXPECT_EQ(read("again/ops_perf_results.csv"), read("out/ops_perf_results.csv"));
  EXPECT_THAT(read("again/zone_summary.csv"), HasSubstr("\nconv,"));
  EXPECT_EQ(run(dump + "--strict -o out").status, 1);
  EXPECT_EQ(run("zones out").status, 1);
  EXPECT_EQ(run("zones out/capture.opstamp").status, 0);
}

TEST_F(Folder, KeepsTheBadRowsOfItsLog) {
  write("bad.csv", read("a.csv") + "0,0,0,BRISC,1,soon,0,1,,,z,ZONE_START,7,k.cpp,\n");
  run("decode bad.csv -o out");
  const Answer answer = run("zones out");
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.out, HasSubstr("bad.csv:9: the row was skipped"));
}

TEST_F(Folder, OneFromTheFirstReleaseKeepsItsVerdictWithoutItsCapture) {
  shell("cp -r $G/rough out && rm out/capture.opstamp");
  EXPECT_EQ(run("decode out -o again").status, 1);
  const auto first_line = [&](const char* file) { return read(file).substr(0, read(file).find('\n')); };
  EXPECT_EQ(first_line("again/findings.json"), first_line("out/findings.json"));
  EXPECT_THAT(run("zones out").out, AllOf(HasSubstr("error: trap"), HasSubstr("markers lost")));
  shell("cp $G/clean/capture.opstamp out");
  EXPECT_THAT(run("zones out").out, HasSubstr("findings.json: it is of another run than the capture"));
}

TEST_F(Folder, ACaptureThatWasPackedOrSwappedGivesNoOtherRunsVerdict) {
  shell("opstamp decode $G/clean --expect list.csv -o out; gzip out/capture.opstamp");
  EXPECT_EQ(run("zones out").status, 1);
  expect_refusal("decode b.csv -o out", "out/capture.opstamp.gz: this is in the way");
  shell("cp -r $G/clean old; sed -i '2s/^\\(\\([^,]*,\\)\\{15\\}\\)/\\19/' old/ops_perf_results.csv");
  EXPECT_THAT(run("zones old").out, HasSubstr("it is of another run than the capture"));
}

TEST_F(Folder, AReportReplacesOnlyItsOwnSummaryBesideItsTable) {
  EXPECT_EQ(shell("opstamp report a.csv --csv t.csv && opstamp report b.csv --csv t.csv").status, 0);
  write("t_stacked.svg", "<svg>mine</svg>");
  expect_refusal("report a.csv --csv t.csv", "t_stacked.svg: this is in the way");
}

TEST_F(Folder, AVerdictThatHasGoneIsAnError) {
  run("decode a.csv --expect list.csv -o out");
  shell("rm out/findings.json");
  const Answer answer = run("zones out");
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.out, HasSubstr("out/findings.json: it is missing or has changed"));
}

TEST_F(Folder, AFileThatIsNotOursIsNamedAndLeft) {
  for (const std::string name :
       {"graph.json", "profile_log_device.csv", "capture.opstamp", "report.html", "findings.json",
        "ops_perf_results.csv", "zone_summary.csv", "reports/time.txt"}) {
    for (const char* start : {"mkdir -p out/reports", "opstamp decode b.csv -o out"}) {
      shell(fmt::format("rm -rf out; {}; cp b.csv out/{}; echo >> out/{}", start, name, name));
      const std::string before = contents("out");
      expect_refusal("decode a.csv --only ops -o out", "out/" + name + ": this is in the way");
      EXPECT_EQ(contents("out"), before);
    }
  }
  shell(
      "rm -rf out; mkdir out; echo mine > out/zones.csv; echo mine > out/notes.txt; ln -s a.csv "
      "out/report.html");
  expect_refusal("export a.csv --format tables -o out", "out/zones.csv: this is in the way");
  expect_refusal("decode a.csv -o out", "out/report.html: this is in the way");
  EXPECT_EQ(shell("rm out/report.html; opstamp decode a.csv -o out && opstamp decode b.csv -o out").status,
            0);
  EXPECT_EQ(read("out/notes.txt"), "mine\n");
}

TEST_F(Folder, WhicheverCallFailsTheEarlierProfileStays) {
  for (const char* call : {"close", "fsync", "rename"}) {
    shell("opstamp decode a.csv -o out");
    const std::string before = contents("out");
    int at = 1;
    for (Answer answer; (answer = run_with_failing(call, at, "opstamp decode b.csv -o out")).status != 0;
         ++at) {
      ASSERT_THAT(answer.err, AllOf(HasSubstr("Input/output error"), Not(HasSubstr(".opstamp-new"))));
      ASSERT_EQ(contents("out"), before) << call << " " << at;
    }
    EXPECT_GT(at, 8) << call;
  }
}

TEST_F(Folder, OneThatWasKilledHalfExchangedIsRefusedUntilItIsWrittenAgain) {
  run("decode a.csv -o out");
  run_with_failing("rename", 11, "FAIL_BY_DYING=1 opstamp decode b.csv -o out");
  expect_refusal("report out", "may be of two runs");
  EXPECT_EQ(run("decode b.csv -o out").status, 0);
  run("decode b.csv -o fresh");
  EXPECT_EQ(shell("diff -r out fresh").status, 0);
}

TEST_F(Folder, ASecondWriterIsRefused) {
  const Answer answer = shell("mkdir out; flock out opstamp decode a.csv -o out");
  EXPECT_EQ(answer.status, 2);
  EXPECT_THAT(answer.err, HasSubstr("out: another opstamp command is writing to this folder"));
}

TEST_F(Folder, ClosedDescriptorsBecomeNoFileOfOurs) {
  EXPECT_EQ(run("decode a.csv -o out <&- >&- 2>&-").status, 0);
  run("decode a.csv -o fresh");
  EXPECT_EQ(shell("diff -r out fresh").status, 0);
  expect_refusal("report a.csv >&-", "cannot write to standard output");
  expect_refusal("decode a.csv -o out >/dev/full", "cannot write to standard output");
}

TEST_F(Folder, LinksFifosAndStandardOutputAreWrittenThrough) {
  for (const std::string command :
       {"export a.csv --format chrome -o ", "diff a.csv b.csv --format junit -o "}) {
    shell(
        "rm -f fifo link dangling made; mkfifo fifo; echo old > target; chmod 600 target; ln -s target link; "
        "ln -s made dangling");
    for (const char* output :
         {"plain", "link", "dangling", "fifo & cat fifo > piped; wait", "/dev/stdout > out"})
      EXPECT_EQ(run(command + output).status, 0) << output;
    for (const char* copy : {"target", "made", "piped", "out"}) EXPECT_EQ(read(copy), read("plain")) << copy;
    EXPECT_EQ(shell("stat -c %F fifo link dangling; stat -c %a target").out,
              "fifo\nsymbolic link\nsymbolic link\n600\n");
  }
}

TEST_F(Folder, NoOutputIsAnInputUnderAnyName) {
  shell("opstamp decode a.csv -o out; ln -s a.csv link; ln list.csv hard");
  const std::string before = contents("out a.csv list.csv");
  for (const char* words :
       {"export a.csv --format html -o link", "export out --format chrome -o out/findings.json",
        "report a.csv --expect list.csv --csv hard", "diff out b.csv -o out/ops_perf_results.csv",
        "decode out -o out", "decode a.csv --expect out/ops_perf_results.csv -o out"})
    expect_refusal(words, "input");
  EXPECT_EQ(contents("out a.csv list.csv"), before);
}

}  // namespace
}  // namespace opstamp::test
