#include "run/source_quotes.h"

#include <filesystem>
#include <sstream>

#include "base/files/small_file.h"
#include "profile/source_hash.h"
#include "run/options.h"

namespace causal::run {

void SourceQuotes::add_to(profile::Samples& samples) {
  constexpr std::uintmax_t kLargestSource = 32 << 20;
  constexpr std::size_t kLongestQuote = 200;
  const Place place = Place::parse(samples.target.location);
  if (!place.line) return;
  const auto [entry, is_new] = sources_.try_emplace(place.line->file);
  Source& source = entry->second;
  std::error_code unreadable;
  if (is_new && std::filesystem::file_size(place.line->file, unreadable) <= kLargestSource) {
    const std::string content = read_small_file(place.line->file);
    if (!content.empty()) source.hash = profile::hash_of_source(content);
    std::istringstream text(content);
    for (std::string line; std::getline(text, line);) source.lines.push_back(std::move(line));
  }
  samples.file_hash = source.hash;
  if (place.line->line - 1 >= source.lines.size()) return;
  const std::string& line = source.lines[place.line->line - 1];
  const std::size_t begin = line.find_first_not_of(" \t\r");
  if (begin != std::string::npos)
    samples.text = line.substr(begin, std::min(line.find_last_not_of(" \t\r") + 1 - begin, kLongestQuote));
}

}  // namespace causal::run
