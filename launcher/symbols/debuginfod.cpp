#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "base/files/descriptor.h"
#include "base/terminal/terminal.h"

#define CLIENT_FUNCTION(name) reinterpret_cast<decltype(&(name))>(dlsym(client_library(), #name))

namespace causal::symbols {
namespace {

using namespace std::chrono_literals;

// The client's own limit is 90 seconds, for which the program would run unobserved.
constexpr auto kLongestSilence = 10s;

// It brings curl and TLS with it, which would slow the start of every command.
void* client_library() {
  static void* const library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
  return library;
}

struct Download {
  std::string owner;
  long bytes = 0;
  std::chrono::steady_clock::time_point last_growth = std::chrono::steady_clock::now();
  bool was_given_up = false;
};

// Returns 1 to give up.
int on_progress(debuginfod_client* client, long bytes, long) {
  auto& download = *static_cast<Download*>(CLIENT_FUNCTION(debuginfod_get_user_data)(client));
  const auto now = std::chrono::steady_clock::now();
  // Until a server has answered, the client counts its own rounds in place of bytes.
  if (CLIENT_FUNCTION(debuginfod_get_url)(client) != nullptr && bytes != download.bytes) {
    download.bytes = bytes;
    download.last_growth = now;
    terminal::show_status(
        fmt::format("causal: downloading debug information for {}: {} MB", download.owner, bytes >> 20));
  }
  download.was_given_up = now - download.last_growth > kLongestSilence;
  return download.was_given_up ? 1 : 0;
}

}  // namespace

std::optional<std::filesystem::path> download_debug_file(Bytes build_id, const std::string& owner) {
  static bool has_failed = false;
  const char* const servers = std::getenv(DEBUGINFOD_URLS_ENV_VAR);
  if (has_failed || build_id.empty() || servers == nullptr || servers[std::strspn(servers, " ")] == '\0')
    return std::nullopt;
  const auto fail = [&](const std::string& warning) {
    has_failed = true;
    terminal::print_warning(warning, "");
    return std::nullopt;
  };
  debuginfod_client* const client = client_library() != nullptr ? CLIENT_FUNCTION(debuginfod_begin)() : nullptr;
  if (client == nullptr) {
    return fail(
        "DEBUGINFOD_URLS is set, but libdebuginfod.so.1 is missing, so no debug files are downloaded. Install "
        "libdebuginfod1 or elfutils-debuginfod-client.");
  }
  Download download{owner};
  CLIENT_FUNCTION(debuginfod_set_user_data)(client, &download);
  CLIENT_FUNCTION(debuginfod_set_progressfn)(client, on_progress);
  char* path = nullptr;
  const int result =
      CLIENT_FUNCTION(debuginfod_find_debuginfo)(client, build_id.data(), static_cast<int>(build_id.size()), &path);
  const std::unique_ptr<char, void (*)(void*)> owned_path(path, std::free);
  CLIENT_FUNCTION(debuginfod_end)(client);
  if (download.bytes > 0) terminal::show_status("");
  if (result >= 0) {
    const Descriptor opened(result);
    return path;
  }
  if (result == -ENOENT && !download.was_given_up) return std::nullopt;
  return fail(
      fmt::format("cannot download the debug file of {}: {}. Check the servers in DEBUGINFOD_URLS, or unset it.", owner,
                  download.was_given_up ? "no server answers" : std::strerror(-result)));
}

}  // namespace causal::symbols
