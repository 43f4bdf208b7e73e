// The pieces of a source file that a page quotes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace causal::page {

struct Excerpt {
  std::size_t first = 1;
  std::vector<std::string> lines;
};

// Nothing unless it is a readable, regular file of text, of a size that source code can have.
std::optional<std::string> read_source(const std::filesystem::path& path);

// The lines around each of `wanted`, in order, joined where they meet. Very long lines are cut.
std::vector<Excerpt> excerpts(std::string_view source, const std::set<std::size_t>& wanted);

}  // namespace causal::page
