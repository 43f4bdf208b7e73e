#include "counters/report_file.h"

#include <regex.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace causal::counters {

bool is_json_with(const std::string& path, const std::function<bool(const nlohmann::json&)>& has_fields) {
  const auto json = nlohmann::json::parse(std::ifstream(path), nullptr, false);
  return json.is_object() && has_fields(json);
}

bool first_line_matches(const std::string& path, const char* pattern) {
  char line[1024] = {};
  std::ifstream(path).getline(line, sizeof line);
  regex_t expression;
  if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0) return false;
  const bool matches = regexec(&expression, line, 0, nullptr, 0) == 0;
  regfree(&expression);
  return matches;
}

void check_output(const std::string& path, const FileKind& kind) {
  std::error_code missing;
  if (!std::filesystem::is_fifo(path, missing)) const OutputFile trial(path, kind);
}

ReportFile::ReportFile(std::string path, FileKind kind) : path_(std::move(path)), kind_(std::move(kind)) {
  // A draft is made only when there is something to write, since the program may list or empty the folder.
  std::error_code missing;
  if (is_standard_output(path_) || std::filesystem::is_other(path_, missing)) {
    file_.emplace(path_, kind_);
  } else {
    check_output(path_, kind_);
  }
}

void ReportFile::print(const std::string& text) {
  if (!file_) file_.emplace(path_, kind_);
  file_->write(text);
  std::error_code missing;
  if (!std::filesystem::exists(path_, missing)) file_->commit();
}

void ReportFile::finish(const std::string& text) {
  if (!file_) file_.emplace(path_, kind_);
  file_->write(text);
  file_->commit();
}

}  // namespace causal::counters
