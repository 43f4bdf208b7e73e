#include "injection/injection.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"

namespace causal::injection {
namespace {

namespace fs = std::filesystem;

std::string prepended(const char* name, const std::string& value) {
  const char* present = std::getenv(name);
  return present != nullptr && *present != '\0' ? fmt::format("{}={}:{}", name, value, present)
                                                : fmt::format("{}={}", name, value);
}

}  // namespace

std::optional<Obstacle> obstacle(const std::string& path, const symbols::Executable& executable) {
  using Kind = symbols::Executable::Kind;
  if (executable.kind == Kind::kStatic) {
    return Obstacle{fmt::format("the program is statically linked: {}", path),
                    "Nothing can be preloaded into it. Link it without -static."};
  }
  if (executable.kind == Kind::kPureGo) {
    return Obstacle{fmt::format("the program is pure Go: {}", path),
                    "It makes its threads and its waits without the C library, where the profiler sits. Build it with "
                    "`CGO_ENABLED=1 go build -ldflags=-linkmode=external`."};
  }
  if (executable.kind == Kind::kThirtyTwoBit) {
    return Obstacle{fmt::format("the program is 32-bit: {}", path), "Build it for 64 bits (without -m32)."};
  }
  if (executable.kind == Kind::kOtherMachine) {
    return Obstacle{fmt::format("the program is built for another processor: {}", path),
                    "Profile it on a machine of its own kind."};
  }
  if (executable.gains_privilege) {
    return Obstacle{fmt::format("the program is set-id or has file capabilities: {}", path),
                    "The loader ignores preloads for it. Profile a plain copy (`cp` makes one)."};
  }
  return std::nullopt;
}

Preload::Preload(const fs::path& library) : path_(library) {
  if (path_.find_first_of(" :$") == std::string::npos) return;
  std::string folder = "/tmp/causal-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    throw Error(fmt::format("LD_PRELOAD cannot hold the path {}, and /tmp is not writable", path_),
                "Move the installation to a folder with no space, colon or dollar sign in its name.");
  }
  link_folder_ = folder;
  fs::permissions(link_folder_, fs::perms::others_exec | fs::perms::group_exec, fs::perm_options::add);
  path_ = link_folder_ / library.filename();
  fs::create_symlink(library, path_);
}

Preload::~Preload() {
  std::error_code ignored;
  if (!link_folder_.empty()) fs::remove_all(link_folder_, ignored);
}

std::vector<std::string> Preload::settings(const symbols::Executable& executable, const Preload* second) const {
  std::vector<std::string> settings{prepended("LD_PRELOAD", second != nullptr ? path_ + ':' + second->path_ : path_)};
  // A shared AddressSanitizer refuses to start behind another library, although ours passes every call on. The
  // library's own default says the same, but a program that defines __asan_default_options hides that one.
  const auto is_asan = [](const std::string& name) { return name.find("asan") != std::string::npos; };
  if (std::any_of(executable.needed.begin(), executable.needed.end(), is_asan)) {
    settings.push_back(prepended("ASAN_OPTIONS", "verify_asan_link_order=0"));
  }
  return settings;
}

}  // namespace causal::injection
