#include <gmock/gmock.h>

#include "tests/tensor/shard_command.hpp"

namespace opstamp::test {
namespace {

using testing::HasSubstr;

void expect_refusal(const ShardRun& run, const std::string& name, const std::string& cause) {
  EXPECT_EQ(run.status, 2) << cause;
  EXPECT_EQ(run.out, "{\"error\": \"" + name + "\"}\n") << cause;
  EXPECT_THAT(run.err, HasSubstr(cause));
}

TEST(ShardCommand, PrintsTheMap) {
  const ShardRun run =
      run_shard("--shape 96x96 --scheme block --grid 3x2 --shard-shape 64x64 --element 40,70");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.out, R"(Tensor   [96, 96] int32, tile layout
Pages    9 of [32, 32], 4,096 bytes each
Scheme   block: 4 shards of [64, 64], grid_2d, row_major orientation
Cores    4 of 6 used; each reserves 4 slots, 16,384 bytes
Balance  0 to 4 pages a core; the fullest has 2.67 times the grid's mean

The core (x,y) of each page:
  page     +0     +1     +2
     0  (0,0)  (0,0)  (1,0)
     3  (0,0)  (0,0)  (1,0)
     6  (0,1)  (0,1)  (1,1)

What each core holds:
  core   pages   bytes  slots (- is padding)
  (0,0)      4  16,384  0 1 3 4
  (1,0)      2   8,192  2 - 5 -
  (2,0)      0       0
  (0,1)      2   8,192  6 7 - -
  (1,1)      1   4,096  8 - - -
  (2,1)      0       0

Where each element is:
  element   page  index in page  shard  core   slot
  [40, 70]     5            134      1  (1,0)     2
)");
}

TEST(ShardCommand, FlagsAndFilesAgreeInBothForms) {
  const std::string flags =
      "--shape '[2, 70, 96]' --dtype bfloat8_b --layout tile --tile 16x32 --scheme nd --shard-shape 20,64 "
      "--shard-align required --distribution grid_2d --rectangle 1,1,5,2 --orientation col_major "
      "--memory-alignment 64 --element 1,40,70 --element 0,0,0";
  const std::string spec =
      R"({"shape": [2, 70.0, 96], "dtype": "bfloat8_b", "layout": "tile", "tile": [16, 32],
      "scheme": "nd", "shard_shape": [20, 64], "shard_align": "required", "distribution": "grid_2d",
      "grid": [[1, 1, 5, 2]], "orientation": "col_major", "memory_alignment": 64, "dims": null,
      "elements": [[1, 40, 70], [0, 0, 0]]})";
  EXPECT_THAT(run_shard_on(spec).out, HasSubstr(R"("bytes_per_core": 2304,)"));
  EXPECT_EQ(run_shard(flags + " --json").out, run_shard_on(spec).out);
  EXPECT_EQ(run_shard(flags).out, run_shard_on(spec, "").out);
  EXPECT_THAT(run_shard("--shape 2x64x64 --scheme across --dims -3,-1").out, HasSubstr("of [1, 64, 32]"));
  EXPECT_THAT(run_shard("--shape [] --element []").out, HasSubstr("padded to [32, 32]"));
}

TEST(ShardCommand, ReadsByteOrderMarksAndUtf16) {
  const std::string spec = R"({"shape": [64, 96]})";
  std::string wide = "\xFF\xFE";
  for (const char letter : spec) wide += {letter, '\0'};
  EXPECT_THAT(run_shard_on("\xEF\xBB\xBF" + spec).out, HasSubstr(R"("num_pages": 6,)"));
  EXPECT_THAT(run_shard_on(wide).out, HasSubstr(R"("num_pages": 6,)"));
}

TEST(ShardCommand, AHugeTensorIsCutShort) {
  const std::string flags = "--shape 1000000x1000000 --scheme block --grid 100x100 --element 999999,999999";
  const ShardRun map = run_shard(flags);
  EXPECT_LT(map.out.size(), 8000);
  EXPECT_THAT(map.out, HasSubstr("16 of 31,250 rows and 12 of 31,250 columns, evenly spaced"));
  EXPECT_THAT(map.out, HasSubstr("... 9,968 more"));
  const ShardRun json = run_shard(flags + " --json");
  EXPECT_EQ(json.status, 0);
  EXPECT_THAT(json.out, HasSubstr(R"({"page": 976562499, "shard": 9999, "core": [99, 99], "slot": 82268})"));
  EXPECT_THAT(json.out, testing::Not(HasSubstr(R"("pages")")));
  EXPECT_THAT(json.err, HasSubstr("the limit is 1,048,576"));
}

TEST(ShardCommand, HtmlAddsAPageAndLeavesTheOutputAlone) {
  const TemporaryFolder folder;
  const std::string html = " --html '" + (folder / "p.html").string() + "'";
  const std::string flags = "--shape 9007199254740993 --layout row_major --grid 3x2 --element 7 --element 8";
  EXPECT_EQ(run_shard(flags + html).out, run_shard(flags).out);
  EXPECT_THAT(read_file(folder / "p.html", 1 << 20),
              HasSubstr(R"(id="data">{"shape":"9007199254740993","dtype":"int32","layout":"row_major",)"
                        R"("tile":"32x32","scheme":"interleaved","grid":"3x2","rectangle":"",)"
                        R"("orientation":"row_major","shard-shape":"","shard-align":"none",)"
                        R"("distribution":"round_robin","dims":"","memory-alignment":"16",)"
                        R"("element":"7; 8"}</script>)"));

  const std::string spec = R"({"shape": [], "grid": [[1, 1, 2, 2], [0, 0, 0, 0]]})";
  EXPECT_EQ(run_shard_on(spec, "--json" + html).out, run_shard_on(spec).out);
  const std::string page = read_file(folder / "p.html", 1 << 20);
  EXPECT_THAT(page, HasSubstr(R"({"shape":"[]",)"));
  EXPECT_THAT(page, HasSubstr(R"("grid":"","rectangle":"1,1,2,2; 0,0,0,0",)"));
}

TEST(ShardCommand, ARefusalWritesNoPage) {
  const TemporaryFolder folder;
  const std::string html = " --json --html '" + (folder / "p.html").string() + "'";
  expect_refusal(run_shard("--shape 9 --scheme nd" + html), "bad_shard", "needs a shard shape");
  expect_refusal(run_shard("--shape 9 --element 9" + html), "bad_element", "not in the shape");
  EXPECT_FALSE(std::filesystem::exists(folder / "p.html"));

  write_file(folder / "p.html", R"({"shape": [9]})");
  const ShardRun onto_spec = run_shard("--spec '" + (folder / "p.html").string() + "'" + html);
  EXPECT_EQ(onto_spec.status, 2);
  EXPECT_THAT(onto_spec.err, HasSubstr("is the spec"));
  EXPECT_EQ(read_file(folder / "p.html", 1 << 20), R"({"shape": [9]})");
  EXPECT_THAT(run_shard("--shape 9 --html ''").err, HasSubstr("give a file name"));
}

TEST(ShardCommand, WarnsOfSettingsThatDoNothing) {
  const ShardRun run = run_shard("--shape 64x64 --shard-shape 32x32");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "opstamp: warning: the interleaved scheme ignores the shard shape\n");
}

TEST(ShardCommand, ABadFileIsRefusedWithItsCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"", "bad_spec", "t.json: not valid JSON: parse error at line 1"},
      {"[1]", "bad_spec", "expected an object"},
      {"{}", "bad_spec", R"("shape" is missing)"},
      {R"({"shap": [1]})", "bad_spec", R"(did you mean "shape"?)"},
      {R"({"shape": [1], "shape": [2]})", "bad_spec", "appears twice"},
      {R"({"shape": "2x2"})", "bad_spec", R"(shape: expected a list, but found "2x2")"},
      {R"({"shape": [1, -2]})", "bad_spec", "shape[1]: expected a whole number of 0 or more, but found -2"},
      {R"({"shape": [1.5]})", "bad_spec", "but found 1.5"},
      {R"({"shape": [1], "layout": 3})", "bad_spec", "layout: expected a name"},
      {R"({"shape": [1], "memory_alignment": 0})", "bad_spec", "alignment is 0"},
      {std::string(100000, '['), "bad_spec", "nested too deeply"},
      {R"({"shape": [99999999999999999999]})", "too_large", "shape[0]: 1e+20 is too large"},
      {R"({"shape": [1], "grid": [[0, 0, 65536, 0]]})", "too_large", "coordinate 65536"},
      {R"({"shape": [1], "dtype": "int64", "tile": [4294967328, 32]})", "bad_tile", "no 4294967328x32 tile"},
      {R"({"shape": [1], "dtype": "int64", "grid": []})", "bad_dtype", R"("int64" is unknown)"},
      {R"({"shape": [1], "grid": [[2, 2]]})", "bad_grid", "four numbers"},
      {R"({"shape": [4], "elements": [[4]]})", "bad_element", "[4] is not in the shape [4]"}};
  for (const auto& item : cases) expect_refusal(run_shard_on(item[0]), item[1], item[2]);
}

TEST(ShardCommand, BadFlagsAreRefusedWithTheirCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"", "bad_spec", "give a shape"},
      {"--shape 96x", "bad_spec", "lacks a number"},
      {"--shape 96x-1", "bad_spec", R"("-1" is not a whole number of 0 or more)"},
      {"--shape 1,024x64", "bad_spec", "mixes x and commas"},
      {"--shape 99999999999999999999", "too_large", "64 bits"},
      {"--shape 9 --scheme blok", "bad_spec", R"(did you mean "block"?)"},
      {"--shape 9 --tile 32x8", "bad_tile", "no 32x8 tile"},
      {"--shape 9 --grid 0x2", "bad_grid", "such as 3x2"},
      {"--shape 96x96 --scheme block --shard-shape 32x32 --grid 3x2", "too_many_shards",
       "into 3 rows and 3 columns, but the grid takes 2 rows and 3 columns"}};
  for (const auto& item : cases) expect_refusal(run_shard(item[0] + " --json"), item[1], item[2]);
  const ShardRun both = run_shard_on("{}", "--shape 9");
  EXPECT_EQ(both.status, 2);
  EXPECT_THAT(both.err, HasSubstr("--shape: cannot be combined with --spec"));
}

}  // namespace
}  // namespace opstamp::test
