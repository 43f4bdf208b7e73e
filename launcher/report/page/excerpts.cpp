#include "report/page/excerpts.h"

#include <algorithm>
#include <fstream>

namespace causal::page {
namespace {

constexpr std::uintmax_t kLargestSource = 256 << 20;
constexpr std::size_t kReach = 7;
constexpr std::size_t kLongestLine = 400;

std::string shown(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.size() <= kLongestLine) return std::string(line);
  std::size_t end = kLongestLine;
  while (end > 0 && (line[end] & 0xc0) == 0x80) --end;  // Not within a UTF-8 character.
  return std::string(line.substr(0, end)) + "…";
}

}  // namespace

std::optional<std::string> read_source(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);  // Fails for pipes, devices and folders.
  if (error || size > kLargestSource) return std::nullopt;
  std::string source(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(source.data(), static_cast<std::streamsize>(size)))
    return std::nullopt;
  if (source.find('\0') != std::string::npos) return std::nullopt;
  return source;
}

std::vector<Excerpt> excerpts(std::string_view source, const std::set<std::size_t>& wanted) {
  std::vector<Excerpt> found;
  auto next = wanted.begin();
  for (std::size_t number = 1; !source.empty(); ++number) {
    const std::string_view line = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(source.size(), line.size() + 1));
    while (next != wanted.end() && *next < number && number - *next > kReach) ++next;
    if (next == wanted.end()) break;
    if (*next > number + kReach) continue;
    if (found.empty() || found.back().first + found.back().lines.size() != number) found.push_back({number, {}});
    found.back().lines.push_back(shown(line));
  }
  return found;
}

}  // namespace causal::page
