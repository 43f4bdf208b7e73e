// Lines of text over a TCP connection. No call waits.
#pragma once

#include <netinet/in.h>
#include <poll.h>

#include <optional>
#include <string>

#include "base/files/descriptor.h"
#include "delay/time.h"

namespace causal::run {

class Link {
 public:
  // The connection is closed if a line is longer than this, or if so much is waiting to be sent.
  static constexpr std::size_t kMostBytes = 32 << 20;

  Link() = default;
  explicit Link(Descriptor socket);
  // What is sent before the connection stands is kept until then.
  static Link to(const sockaddr_in& address);

  bool is_open() const { return static_cast<bool>(socket_); }
  pollfd events() const;

  void send(const std::string& line);
  // The next whole line, if one has come. It also sends what is waiting.
  std::optional<std::string> receive(std::size_t longest = kMostBytes);

  // The shortest that the kernel has seen.
  Duration round_trip() const;

 private:
  void flush();

  Descriptor socket_;
  std::string received_, unsent_;
  std::size_t searched_ = 0;  // So much of `received_` has no line end.
};

}  // namespace causal::run
