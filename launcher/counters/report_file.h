// Where `tlb` and `split-lock` write their reports, and how the files of all three commands are told apart.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "base/files/output_file.h"

namespace causal::counters {

// Whether the file is a JSON object for which `has_fields` holds.
bool is_json_with(const std::string& path, const std::function<bool(const nlohmann::json&)>& has_fields);

// Whether the file's first line matches the extended regular expression.
bool first_line_matches(const std::string& path, const char* pattern);

// Throws Error now if the file would be refused after the work. It leaves nothing behind, and opens no pipe.
void check_output(const std::string& path, const FileKind& kind);

// A new file can be followed as it grows. An earlier report stays until this one is whole.
class ReportFile {
 public:
  // Each throws Error.
  ReportFile(std::string path, FileKind kind);
  void print(const std::string& text);
  void finish(const std::string& text);

 private:
  std::string path_;
  FileKind kind_;
  std::optional<OutputFile> file_;
};

}  // namespace causal::counters
