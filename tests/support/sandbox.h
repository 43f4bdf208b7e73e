// A scratch folder in which a test builds programs and drives the real binary.
#pragma once

#include <filesystem>
#include <string>

namespace causal::testing {

std::filesystem::path source_dir();
std::filesystem::path build_dir();

struct Outcome {
  int status = 0;  // As a shell shows it: 128 + N for a death by signal N.
  std::string out;
  std::string err;
};

class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  const std::filesystem::path& path() const { return path_; }

  // Runs a bash command here. `causal` is on PATH, $SOURCE is the checkout and $BUILD the build tree.
  Outcome run(const std::string& command) const;

  // The same, for set-up: it throws if the command fails, and returns its output.
  std::string must(const std::string& command) const;

  void write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace causal::testing
