#include "page/output_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/error.h"
#include "cli/terminal.h"

namespace causal::page {
namespace {

namespace fs = std::filesystem;

bool may_replace(const fs::path& path, Replaces replaces) {
  std::ifstream file(path, std::ios::binary);
  if (replaces == Replaces::kJsonDocument) {
    // A profile of a single record is one JSON document too, but has a `type`.
    const auto document = nlohmann::json::parse(file, nullptr, false);
    return document.is_object() && !document.contains("type");
  }
  std::string head(256, '\0');
  file.read(head.data(), static_cast<std::streamsize>(head.size()));
  const std::size_t start = head.find_first_not_of("\xef\xbb\xbf \t\r\n");
  if (start == std::string::npos || head[start] != '<') return false;
  return replaces == Replaces::kAnyPage || head.find(R"(name="generator" content="causal")") != std::string::npos;
}

bool write_all(const fs::path& path, const char* mode, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return false;
  const bool whole = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  return std::fclose(file) == 0 && whole;
}

[[noreturn]] void fail(const std::string& path, int error) {
  throw Error(fmt::format("cannot write {}: {}", path, std::strerror(error)),
              "Name a file in a folder that you can write to, on a disk that has room.");
}

}  // namespace

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

void write_output(const std::string& path, std::string_view content, Replaces replaces) {
  if (is_standard_output(path)) return cli::print_output(content);
  std::error_code error;
  const bool exists = fs::exists(path, error);
  if (exists && !fs::is_regular_file(path, error)) {
    if (!write_all(path, "w", content)) fail(path, errno);
    return;
  }
  if (exists && !fs::is_empty(path, error) && !may_replace(path, replaces)) {
    const char* kind = replaces == Replaces::kJsonDocument ? "a JSON report" : "a page from `causal plot`";
    throw Error(fmt::format("{} exists and is not {}, so it was left as it is", path, kind),
                "Name another output, or remove the file first. The profile to read goes after -i.");
  }
  const fs::path target = exists ? fs::canonical(path) : fs::path(path);
  const fs::path draft = target.parent_path() / fmt::format(".causal-plot-{}", getpid());
  if (!write_all(draft, "wx", content) || std::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    fs::remove(draft, error);
    fail(path, cause);
  }
}

}  // namespace causal::page
