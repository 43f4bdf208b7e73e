// Serves one page from memory, on loopback.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace causal::page {

class Server {
 public:
  // Listens on `port`, or on any free one for 0. Throws Error if it cannot.
  explicit Server(std::uint16_t port);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  std::string url() const;

  // Until a signal ends the process. A client that stalls delays no other.
  [[noreturn]] void serve(std::string_view page) const;

 private:
  int listener_;
  std::uint16_t port_ = 0;
};

}  // namespace causal::page
