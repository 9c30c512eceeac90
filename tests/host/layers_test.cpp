// The direction of includes between the host's stages.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace opstamp::layers_test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;

// Each file's text, by its path from the root of the repository.
using Tree = std::map<std::string, std::string>;

constexpr std::string_view kPublicHeader = "host/include/opstamp/host.hpp";

// The other folders of host/ that each may include.
const std::map<std::string, std::set<std::string>> kMayInclude{
    {"base", {}},
    {"capture", {"base"}},
    {"record", {"base", "capture"}},
    {"store", {"base", "capture"}},
    {"ingest", {"base", "capture", "store"}},
    {"query", {"base", "capture", "record", "store", "ingest"}},
    {"render", {"base", "capture", "record", "store", "ingest", "query"}},
    {"cli", {"base", "capture", "record", "store", "ingest", "query", "render"}},
    {"compat", {"base", "capture", "record", "store", "ingest", "query", "render"}},
    {"include", {"base", "capture", "record", "store", "ingest", "query", "render"}},
};

// "base" for host/base/text.hpp, and nothing for a path outside host/.
std::string stage_of(const std::string& path) {
  constexpr std::string_view kHost = "host/";
  if (!path.starts_with(kHost)) return "";
  return path.substr(kHost.size(), path.find('/', kHost.size()) - kHost.size());
}

// As paths from the root, however they were spelled.
std::vector<std::string> includes_of(const std::string& path, const Tree& tree) {
  std::vector<std::string> includes;
  std::istringstream lines(tree.at(path));
  for (std::string line; std::getline(lines, line);) {
    std::erase_if(line, [](char c) { return c == ' ' || c == '\t'; });
    if (!line.starts_with("#include")) continue;
    const size_t start = line.find_first_of("\"<") + 1;
    const fs::path name = line.substr(start, line.find_first_of("\">", start) - start);
    const std::string beside = (fs::path(path).parent_path() / name).lexically_normal();
    if (name == "opstamp/host.hpp") {
      includes.emplace_back(kPublicHeader);
    } else {
      includes.push_back(tree.contains(beside) ? beside : name.lexically_normal().string());
    }
  }
  return includes;
}

// Why the include is wrong, or nothing.
std::string fault_of(const std::string& path, const std::string& included, const Tree& tree) {
  const std::string from = stage_of(path);
  const std::string to = stage_of(included);
  if (to.empty()) return "";
  if (!tree.contains(included)) return "which is not in the tree; a released path is only for outside code";
  if (to == from) return "";
  if (to == "compat") return path == kPublicHeader ? "" : "but only <opstamp/host.hpp> may include compat/";
  if (to == "include") return "which brings in every stage, and compat/";
  const auto allowed = kMayInclude.find(from);
  if (allowed == kMayInclude.end() || allowed->second.contains(to)) return "";
  return "but " + from + "/ may not know " + to + "/";
}

std::vector<std::string> faults_in(const Tree& tree) {
  std::vector<std::string> faults;
  for (const auto& [path, text] : tree) {
    if (path.starts_with("host/") && path != "host/CMakeLists.txt" && !kMayInclude.contains(stage_of(path)))
      faults.push_back(path + " is in no stage's folder");
    for (const std::string& included : includes_of(path, tree)) {
      const std::string fault = fault_of(path, included, tree);
      if (fault.empty()) continue;
      faults.push_back(path);
      faults.back().append(" includes ").append(included).append(", ").append(fault);
    }
  }
  return faults;
}

Tree read_tree(const fs::path& root) {
  Tree tree;
  for (const char* folder : {"host", "sim"}) {
    for (const auto& entry : fs::recursive_directory_iterator(root / folder)) {
      if (!entry.is_regular_file()) continue;
      std::ostringstream text;
      text << std::ifstream(entry.path()).rdbuf();
      tree[entry.path().lexically_relative(root)] = text.str();
    }
  }
  return tree;
}

// The faults of one file, in a tree that has a.hpp in every stage.
std::vector<std::string> faults_with(const std::string& path, const std::string& text) {
  Tree tree{{std::string(kPublicHeader), ""}};
  for (const auto& [stage, allowed] : kMayInclude) tree["host/" + stage + "/a.hpp"] = "";
  tree[path] = text;
  return faults_in(tree);
}

size_t count_faults(const std::string& from, const std::string& to) {
  return faults_with("host/" + from + "/deep/b.cpp", "#include \"host/" + to + "/a.hpp\"").size();
}

TEST(Layers, EachStageIncludesOnlyThoseBeforeIt) {
  const Tree tree = read_tree(OPSTAMP_SOURCE_DIR);
  ASSERT_THAT(includes_of("host/capture/capture.cpp", tree), testing::Contains("host/capture/capture.hpp"));
  for (const std::string& fault : faults_in(tree)) ADD_FAILURE() << fault;
}

TEST(Layers, AnIncludeOfALaterStageIsFound) {
  const std::vector<std::string> order{"base",   "capture", "record", "store",
                                       "ingest", "query",   "render", "cli"};
  for (size_t early = 0; early < order.size(); ++early) {
    for (size_t late = early + 1; late < order.size(); ++late) {
      EXPECT_EQ(count_faults(order[early], order[late]), 1) << order[early] << " to " << order[late];
      const bool are_apart = order[early] == "record" && (order[late] == "store" || order[late] == "ingest");
      EXPECT_EQ(count_faults(order[late], order[early]), are_apart) << order[late] << " to " << order[early];
    }
  }
}

TEST(Layers, AnIncludeIsFoundHoweverItIsSpelled) {
  for (const char* line : {"#include <host/cli/a.hpp>", "  #  include \"../cli/a.hpp\"  // why"})
    EXPECT_THAT(faults_with("host/base/b.cpp", line),
                ElementsAre("host/base/b.cpp includes host/cli/a.hpp, but base/ may not know cli/"));
}

TEST(Layers, OnlyThePublicHeaderMayIncludeCompat) {
  const std::string line = "#include \"host/compat/a.hpp\"";
  EXPECT_THAT(faults_with(std::string(kPublicHeader), line), IsEmpty());
  EXPECT_THAT(faults_with("host/compat/b.cpp", line), IsEmpty());
  for (const char* path : {"host/cli/b.cpp", "host/include/opstamp/b.hpp", "sim/b.cpp"})
    EXPECT_EQ(faults_with(path, line).size(), 1) << path;
  EXPECT_EQ(faults_with("host/cli/b.cpp", "#include <opstamp/host.hpp>").size(), 1);
}

TEST(Layers, AReleasedPathOrAnUnknownFolderIsFound) {
  for (const char* path : {"host/cli/b.cpp", "host/compat/b.cpp", "sim/b.cpp"})
    EXPECT_EQ(faults_with(path, "#include \"host/model/error.hpp\"").size(), 1) << path;
  EXPECT_THAT(faults_with("host/util/b.hpp", ""), ElementsAre("host/util/b.hpp is in no stage's folder"));
}

}  // namespace
}  // namespace opstamp::layers_test
