#include <gmock/gmock.h>

#include <opstamp/host.hpp>

namespace opstamp::test {
namespace {

std::string complaint_about(std::string_view text) {
  try {
    Workload::parse(text, "w.toml");
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Workload, DefaultsAndIds) {
  const Workload workload = Workload::parse(R"(step = [
  {op = "a", brisc = "a.cpp", args = [-1, 4294967295]}, {op = "b", id = 0, repeat = 2}, {op = "c", repeat = 2},
  {op = "d", id = 4294967294, repeat = 2}, {op = "e", id = 10}, {op = "f", cores = [[1, 0, 1, 1], [1, 1, 1, 1]]}])",
                                            "in/w.toml");
  std::vector<uint32_t> ids;
  for (const Step& any : workload.steps) {
    const auto& step = std::get<LaunchStep>(any);
    for (uint32_t i = 0; i < step.repeat; ++i) ids.push_back(value_of(step.id_of(i)));
  }
  EXPECT_THAT(ids, testing::ElementsAre(1, 0, 0, 2, 3, 4294967294, 4294967295, 10, 11));
  const auto& first = std::get<LaunchStep>(workload.steps.front());
  EXPECT_EQ(first.kernels[0]->source.files.at(0), "in/a.cpp");
  EXPECT_THAT(first.args, testing::ElementsAre(UINT32_MAX, UINT32_MAX));
  EXPECT_EQ(std::get<LaunchStep>(workload.steps.back()).cores, (std::vector<CoreCoord>{{1, 0}, {1, 1}}));
  EXPECT_EQ(workload.profiler.buffer_bytes, 2048);
  EXPECT_EQ(workload.chip.grid_x * workload.chip.grid_y, 4);
}

TEST(Workload, EachMistakeIsNamedWithItsLine) {
  const std::string step = "[[step]]\nop = 'a'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "w.toml:1: the workload has no [[step]]"},
      {"[step]\nop = 'a'",
       "w.toml:1: \"step\" in the workload must be written [[step]], with two pairs of brackets"},
      {"[devcie]", "w.toml:1: unknown key \"devcie\" in the workload; did you mean \"device\"?"},
      {"[device]\ngrid = [9, 1]", "w.toml:2: value 1 of \"grid\" in [device] is 9, and must be from 1 to 8"},
      {"[device]\ngrid = [2]", "w.toml:2: \"grid\" in [device] has 1 value, and must have 2"},
      {"[device]\ncount = 0", "w.toml:2: \"count\" in [device] is 0, and must be from 1 to 32"},
      {"[device]\nclock_mhz = '1000'",
       "w.toml:2: \"clock_mhz\" in [device] must be an integer, not a string"},
      {"[profiler]\nbuffer_bytes = 3000",
       "w.toml:2: buffer_bytes is 3000, and must be a multiple of 512 from 1024 to 262144"},
      {"[profiler]\non_full = 'dorp'",
       "w.toml:2: \"on_full\" in [profiler] cannot be \"dorp\"; did you mean \"drop\"?"},
      {"[profiler]\n\ndrain = 'end'",
       "w.toml:3: drain = \"end\" would leave a stalled RISC waiting for ever; set on_full to \"drop\" or "
       "\"overwrite\""},
      {"[[step]]\nid = 3", "w.toml:1: step 1 needs \"op\" or \"signpost\""},
      {step + "signpost = 's'",
       "w.toml:1: step 1 has both \"op\" and \"signpost\"; give each a [[step]] of its own"},
      {step + "repeat = 0", "w.toml:3: \"repeat\" in step \"a\" is 0, and must be from 1 to 10000000"},
      {step + "repeat = 6000000\n" + step + "repeat = 6000000",
       "w.toml:4: step \"a\" takes the workload past its limit of 10,000,000 launches"},
      {"step = [{begin_trace = 't'}, {op = 'a', repeat = 9000}, {end_trace = 't'}, {replay = 't', repeat = "
       "9000}]",
       "w.toml:1: the workload has 81,000,000 launches with its replays, and the limit is 10,000,000"},
      {step + "id = -1", "w.toml:3: \"id\" in step \"a\" is -1, and must be from 0 to 4294967295"},
      {step + "id = 4294967295\nrepeat = 2",
       "w.toml:3: \"id\" in step \"a\" counts to op id 4294967296, past the largest, 4294967295"},
      {step + "repeat = 5\n" + step + "id = 3",
       "w.toml:6: \"id\" in step \"a\" uses op id 3, which the step at line 1 already uses"},
      {step + "id = 5\n" + step + "id = 4\n" + step,
       "w.toml:7: step \"a\" uses op id 5, which the step at line 1 already uses"},
      {step + "cores = [0, 0, 1, 1]",
       "w.toml:3: \"cores\" in step \"a\" must be a list of rectangles, such as [[0, 0, 1, 1]]"},
      {step + "cores = [[0, 0, 2, 1]]",
       "w.toml:3: value 1 of \"cores\" in step \"a\" reaches core (2,1), outside the 2x2 grid"},
      {step + "args = [1.5]",
       "w.toml:3: value 1 of \"args\" in step \"a\" must be an integer, not a number with a fraction or an "
       "exponent"},
      {step + "brisc = 3", "w.toml:3: \"brisc\" in step \"a\" must be a string, not an integer"},
  };
  for (const auto& [text, complaint] : cases) EXPECT_EQ(complaint_about(text), complaint);
  EXPECT_THAT(complaint_about(step + "args = [1"), testing::StartsWith("w.toml:3: "));
}

TEST(Workload, OpensAsEditorsSaveIt) {
  const std::string text = "[[step]]\r\nop = 'a'\r\n";
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : text) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& saved : {"\xEF\xBB\xBF" + text, little, big})
    EXPECT_EQ(complaint_about(saved), "accepted");
}

}  // namespace
}  // namespace opstamp::test
