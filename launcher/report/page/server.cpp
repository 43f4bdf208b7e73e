#include "report/page/server.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "base/error.h"

namespace causal::page {

void become_server(const std::filesystem::path& server, std::string_view html, std::uint16_t port, bool opens_browser) {
  const int page = memfd_create("page", 0);
  if (page >= 0 && pwrite(page, html.data(), html.size(), 0) == std::ssize(html) && dup2(page, STDIN_FILENO) >= 0) {
    if (page != STDIN_FILENO) close(page);
    execl(server.c_str(), server.c_str(), std::to_string(port).c_str(), opens_browser ? nullptr : "--no-browser",
          nullptr);
  }
  throw Error(fmt::format("cannot start {}: {}", server.string(), std::strerror(errno)),
              "Leave out --port, and open the file that is written.");
}

}  // namespace causal::page
