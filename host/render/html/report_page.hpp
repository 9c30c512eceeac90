// report.html: one file that shows a whole profile. docs/page.md.
#pragma once

#include <filesystem>

#include "host/ingest/load.hpp"

namespace opstamp {

inline constexpr std::string_view kPageName = "report.html";

// Together these keep the file under 25 MB. The page says what it had to merge or leave out.
struct PageLimits {
  size_t timeline_bytes = 7'000'000;  // before base64
  size_t op_rows = 120'000;
  size_t note_bytes = 4'000'000;
};

// `input` is any that load() takes. Throws Error if nothing can be read or written.
Profile export_page(const std::filesystem::path& input, const std::filesystem::path& output,
                    const InputOptions& options = {}, const PageLimits& limits = {});

}  // namespace opstamp
