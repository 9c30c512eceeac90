// Puts data into one of the pages that are built from web/.
#pragma once

#include <filesystem>
#include <string_view>

namespace opstamp {

// `json` fills the page's element #data. The file appears whole or not at all. Throws Error.
void write_html_page(const std::filesystem::path& path, std::string_view page, std::string_view json);

// How many bytes `json` takes in that file.
size_t bytes_in_page(std::string_view json);

}  // namespace opstamp
