#include "report/page/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <thread>
#include <vector>

namespace causal::page {
namespace {

using namespace std::chrono_literals;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// In a session of its own and with none of our streams, so that it outlives us and holds no pipe open.
pid_t start_detached(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {0, 1, 2}) posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? pid : 0;
}

// A browser may run until its window closes, so one that has not failed within a moment has worked.
bool opens(const std::string& browser, const std::string& path) {
  std::istringstream stream(browser);
  std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  if (words.empty()) return false;
  std::erase(words, "%s");
  words.push_back(path);
  const pid_t pid = start_detached(words);
  if (pid == 0) return false;
  for (auto waited = 0ms; waited < 1s; waited += 10ms) {
    int status = 0;
    if (waitpid(pid, &status, WNOHANG) == pid) return status == 0;
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

}  // namespace

bool open_in_browser(const std::string& path) {
  std::istringstream browsers(setting("BROWSER"));
  for (std::string browser; std::getline(browsers, browser, ':');) {
    if (opens(browser, path)) return true;
  }
  const bool display = !setting("DISPLAY").empty() || !setting("WAYLAND_DISPLAY").empty();
  return display && opens("xdg-open", path);
}

}  // namespace causal::page
