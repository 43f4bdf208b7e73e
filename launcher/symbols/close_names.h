// The names that a user may have meant.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace causal::symbols {

// A name is close if it differs by a few letters, or contains what was typed. Case and namespaces do not count.
class CloseNames {
 public:
  explicit CloseNames(std::string_view typed);

  void consider(const std::string& name);
  // A few, the closest first.
  std::vector<std::string> best() const;

 private:
  std::string typed_;
  std::set<std::pair<std::size_t, std::string>> close_;  // By distance.
};

}  // namespace causal::symbols
