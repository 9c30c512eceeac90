// report.html: one file that shows a whole profile. docs/page.md.
#pragma once

#include <filesystem>
#include <memory>

#include "host/query/ops/input.hpp"

namespace opstamp {

inline constexpr std::string_view kPageName = "report.html";

// Together these keep the file under 25 MB. The page says what it had to merge or leave out.
struct PageLimits {
  size_t timeline_bytes = 7'000'000;  // before base64
  size_t op_rows = 120'000;
  size_t note_bytes = 4'000'000;
};

class HtmlReport {
 public:
  explicit HtmlReport(const PageLimits& limits = {});
  ~HtmlReport();

  // The input must stream past these.
  std::vector<ProfileSink*> sinks();
  // Call it once. Throws Error if the file cannot be written.
  void write(const std::filesystem::path& path, const Loaded& input);

 private:
  struct Parts;
  PageLimits limits_;
  std::unique_ptr<Parts> parts_;
};

// `input` is any that load_profile() takes. Throws Error if nothing can be read or written.
Profile export_page(const std::filesystem::path& input, const std::filesystem::path& output,
                    const InputOptions& options = {}, const PageLimits& limits = {});

}  // namespace opstamp
