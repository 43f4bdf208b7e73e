// Locations without their folders, unless two files share a name.
#pragma once

#include <map>
#include <set>
#include <string>

#include "analysis/report.h"

namespace causal::report {

class ShortNames {
 public:
  explicit ShortNames(const analysis::Report& report);

  std::string operator()(const profile::Target& target) const;

  // As above, but a function goes by its name, and a call is said to be one.
  std::string title(const profile::Target& target) const;

 private:
  void add(const profile::Target& target);

  std::map<std::string, std::set<std::string>> files_;
};

}  // namespace causal::report
