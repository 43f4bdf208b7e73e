#include "support/sandbox.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace causal::testing {

namespace fs = std::filesystem;

fs::path source_dir() { return SOURCE_DIR; }
fs::path build_dir() { return BUILD_DIR; }

Sandbox::Sandbox() {
  std::string name = fs::temp_directory_path() / "causal-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = fs::canonical(name);
  fs::permissions(path_, fs::perms::all);  // Some tests run as another user.
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Outcome Sandbox::run(const std::string& command) const {
  write(".command", fmt::format("export SOURCE='{0}' BUILD='{1}' PATH='{1}/bin':\"$PATH\"\n{2}\nexit $?\n", SOURCE_DIR,
                                BUILD_DIR, command));
  const std::string line =
      fmt::format("cd '{}' && timeout -k 5 150 bash .command </dev/null >.out 2>.err", path_.string());
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read(".out"), read(".err")};
}

std::string Sandbox::must(const std::string& command) const {
  const Outcome outcome = run(command);
  if (outcome.status != 0) {
    throw std::runtime_error(fmt::format("`{}` gave {}:\n{}{}", command, outcome.status, outcome.out, outcome.err));
  }
  return outcome.out;
}

void Sandbox::write(const std::string& name, const std::string& content) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << content;
}

std::string Sandbox::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return content.str();
}

}  // namespace causal::testing
