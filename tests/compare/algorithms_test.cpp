#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "host/query/diff/align.hpp"
#include "host/query/zones/zone_tree.hpp"
#include "host/render/text/escapes.hpp"

namespace opstamp::test {
namespace {

size_t longest_common(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b) {
  std::vector<size_t> row(b.size() + 1);
  for (const uint32_t key : a) {
    const std::vector<size_t> above = row;
    for (size_t j = 0; j < b.size(); ++j)
      row[j + 1] = key == b[j] ? above[j] + 1 : std::max(row[j], above[j + 1]);
  }
  return row.back();
}

bool is_alignment(const IndexPairs& pairs, const std::vector<uint32_t>& a, const std::vector<uint32_t>& b) {
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (a.at(pairs[i].first) != b.at(pairs[i].second)) return false;
    if (i > 0 && (pairs[i].first <= pairs[i - 1].first || pairs[i].second <= pairs[i - 1].second))
      return false;
  }
  return true;
}

std::vector<uint32_t> random_keys(std::mt19937& random, size_t count, uint32_t kinds) {
  std::vector<uint32_t> keys(count);
  for (uint32_t& key : keys) key = random() % kinds;
  return keys;
}

TEST(Align, FindsALongestCommonSubsequence) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const auto a = random_keys(random, random() % 30, 1 + round % 6);
    const auto b = random_keys(random, random() % 30, 1 + round % 5);
    const IndexPairs pairs = align(a, b);
    ASSERT_TRUE(is_alignment(pairs, a, b));
    ASSERT_EQ(pairs.size(), longest_common(a, b));
  }
}

TEST(Align, KeepsItsPlaceThroughThousandsOfInsertions) {
  std::mt19937 random(2);
  const auto a = random_keys(random, 100'000, 40);
  std::vector<uint32_t> b;
  for (size_t i = 0; i < a.size(); ++i) {
    if (i % 20 == 0) b.push_back(random() % 40);
    b.push_back(a[i]);
  }
  const IndexPairs pairs = align(a, b);
  EXPECT_TRUE(is_alignment(pairs, a, b));
  EXPECT_EQ(pairs.size(), 100'000U);
}

TEST(Histogram, PercentilesAreExactWhileThereAreFewValues) {
  Histogram times;
  for (uint64_t i = 4096; i > 0; --i) times.add(1'000'000 + i);
  EXPECT_TRUE(times.is_exact());
  EXPECT_EQ(times.percentile(50), 1'002'048U);
  EXPECT_EQ(times.percentile(99), 1'004'056U);
}

TEST(Histogram, AMillionValuesStayWithinTheBoundInLittleMemory) {
  Histogram many;
  for (uint64_t i = 2; i <= 1'000'000; ++i) many.add(i);
  Histogram times;
  times.add(1);
  times.add(many);
  EXPECT_FALSE(times.is_exact());
  EXPECT_LE(times.bins(), 512U * 12);
  EXPECT_EQ(times.total(), 500'000'500'000U);
  EXPECT_EQ(times.max(), 1'000'000U);
  for (uint64_t percent = 1; percent <= 100; ++percent)
    EXPECT_NEAR(times.percentile(percent), percent * 1e4, percent * 1e4 / 1024);
}

TEST(Escapes, BytesThatXmlForbidsBecomeText) {
  EXPECT_EQ(xml_text("é\xFF\x01\xEF\xBF\xBF<\"&\xC3"), R"(é\xff\x01\xef\xbf\xbf&lt;&quot;&amp;\xc3)");
}

TEST(ZonePaths, AreBoundedAndLaterOnesStandUnderTheKernel) {
  ZoneTree tree;
  const size_t kernel = tree.child(tree.child(ZoneTree::kRoot, SiteId{0}), SiteId{3});
  std::vector<size_t> leaves{kernel};
  for (size_t next = 0; next < ZoneTree::kMaxPaths; ++next) {
    for (const uint32_t site : {10, 11}) leaves.push_back(tree.child(leaves[next], SiteId{site}));
  }
  EXPECT_EQ(tree.size(), ZoneTree::kMaxPaths);
  EXPECT_TRUE(tree.is_flattened());
  EXPECT_EQ(tree[leaves[1000]].depth, 11U);
  const size_t late = tree.child(leaves[1000], SiteId{12});
  EXPECT_EQ(tree[late].parent, kernel);
  EXPECT_EQ(tree[late].site, SiteId{12});
}

}  // namespace
}  // namespace opstamp::test
