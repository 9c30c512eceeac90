#pragma once

#include <string>

#include "host/base/files.hpp"
#include "host/base/process.hpp"

namespace opstamp::test {

struct ShardRun {
  int status = 0;
  std::string out;
  std::string err;
};

// A shell splits `flags`, and keeps the two streams apart.
inline ShardRun run_shard(const std::string& flags) {
  const TemporaryFolder folder;
  const std::string script = "\"$0\" shard " + flags + " 2>\"$1\"";
  const ProcessResult result = run_process({"sh", "-c", script, OPSTAMP_CLI, folder / "err"}).value();
  return {result.status, result.output, read_file(folder / "err", 1 << 20)};
}

inline ShardRun run_shard_on(std::string_view spec, const std::string& flags = "--json") {
  const TemporaryFolder folder;
  write_file(folder / "t.json", spec);
  return run_shard("--spec '" + (folder / "t.json").string() + "' " + flags);
}

}  // namespace opstamp::test
