// Hands a page over to lib/causal-page-server.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace causal::page {

// Replaces this process with `server`. A `port` of 0 is any free one. Throws Error if the server cannot be started.
[[noreturn]] void become_server(const std::filesystem::path& server, std::string_view html, std::uint16_t port,
                                bool opens_browser);

}  // namespace causal::page
