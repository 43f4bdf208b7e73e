// Says which counts are missing or incomplete, and why, once for each reason.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace causal::counters {

class Remarks {
 public:
  // The arguments after the name are as in Count. A whole count adds nothing.
  void add(const std::string& name, const std::string& reason, bool scaled, std::optional<double> running);
  std::vector<std::string> notes() const;

 private:
  std::map<std::string, std::vector<std::string>> names_by_remark_;
};

}  // namespace causal::counters
