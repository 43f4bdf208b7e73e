#include "symbols/close_names.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace causal::symbols {
namespace {

constexpr std::size_t kMostOffered = 5;

std::string comparable(std::string_view name) {
  if (name.ends_with('>')) name = name.substr(0, name.find('<'));
  if (const std::size_t colons = name.rfind("::"); colons != std::string_view::npos) name.remove_prefix(colons + 2);
  std::string lower(name);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

// Levenshtein's.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < b.size(); ++i)
      diagonal = std::exchange(row[i + 1], std::min({row[i] + 1, row[i + 1] + 1, diagonal + (letter != b[i] ? 1 : 0)}));
  }
  return row.back();
}

}  // namespace

CloseNames::CloseNames(std::string_view typed) : typed_(comparable(typed)) {}

void CloseNames::consider(const std::string& name) {
  const std::string other = comparable(name);
  const std::size_t most = std::min<std::size_t>((typed_.size() + 2) / 4, 3);
  const std::size_t longer_by = std::max(other.size(), typed_.size()) - std::min(other.size(), typed_.size());
  if (const std::size_t distance = longer_by <= most ? edit_distance(typed_, other) : longer_by; distance <= most) {
    close_.emplace(distance, name);
  } else if (typed_.size() >= 3 && other.find(typed_) != std::string::npos) {
    close_.emplace(most + longer_by, name);
  }
  if (close_.size() > kMostOffered) close_.erase(std::prev(close_.end()));
}

std::vector<std::string> CloseNames::best() const {
  std::vector<std::string> names;
  names.reserve(close_.size());
  for (const auto& [distance, name] : close_) names.push_back(name);
  return names;
}

}  // namespace causal::symbols
