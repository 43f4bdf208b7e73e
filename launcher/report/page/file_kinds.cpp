#include "report/page/file_kinds.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace causal::page {
namespace {

constexpr mode_t kOwnerAlone = S_IRUSR | S_IWUSR;

gid_t group_of_new_file(const std::string& path) {
  std::error_code ignored;
  struct stat folder {};
  const auto parent =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored).parent_path();
  return stat(parent.c_str(), &folder) == 0 && (folder.st_mode & S_ISGID) != 0 ? folder.st_gid : getegid();
}

}  // namespace

FileKind page_kind() {
  return {"a page from `causal plot`", [](const std::string& path) {
            std::string head(256, '\0');
            std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
            return head.find(R"(<meta name="generator" content="causal">)") != std::string::npos;
          }};
}

FileKind json_report_kind(const std::string& format) {
  return {"a JSON report of this kind", [format](const std::string& path) {
            std::ifstream file(path, std::ios::binary);
            const auto document = nlohmann::json::parse(file, nullptr, false);
            return document.contains("format") && document["format"] == format;
          }};
}

mode_t mode_within(const std::vector<std::string>& inputs, const std::string& output) {
  const gid_t group = group_of_new_file(output);
  mode_t mode = 0666;
  for (const std::string& input : inputs) {
    struct stat status {};
    if ((input == "-" ? fstat(STDIN_FILENO, &status) : stat(input.c_str(), &status)) != 0) return kOwnerAlone;
    const bool everyone_reads = (status.st_mode & S_IRGRP) != 0 && (status.st_mode & S_IROTH) != 0;
    // The permissions of one group say nothing of another.
    if (!everyone_reads) mode &= status.st_gid == group ? status.st_mode : 0;
  }
  return mode | kOwnerAlone;
}

}  // namespace causal::page
