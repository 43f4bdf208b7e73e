#include "run/ranks/link.h"

#include <linux/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace causal::run {

Link::Link(Descriptor socket) : socket_(std::move(socket)) {
  const int yes = 1;
  setsockopt(socket_.number(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
}

Link Link::to(const sockaddr_in& address) {
  Descriptor own(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!own ||
      (connect(own.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 && errno != EINPROGRESS))
    return {};
  return Link(std::move(own));
}

pollfd Link::events() const { return {socket_.number(), static_cast<short>(POLLIN | (unsent_.empty() ? 0 : POLLOUT))}; }

void Link::send(const std::string& line) {
  if (is_open()) unsent_ += line + '\n';
  flush();
  if (unsent_.size() > kMostBytes) socket_ = {};
}

// A failure is left for receive() to find, after what the other side sent last.
void Link::flush() {
  if (!is_open() || unsent_.empty()) return;
  const ssize_t sent = ::send(socket_.number(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent >= 0 || errno != EAGAIN) unsent_.erase(0, sent >= 0 ? sent : unsent_.size());
}

std::optional<std::string> Link::receive(std::size_t longest) {
  flush();
  std::array<char, 16384> part;
  for (;;) {
    if (const std::size_t end = received_.find('\n', searched_); end != std::string::npos) {
      std::string line = received_.substr(0, end);
      received_.erase(0, end + 1);
      searched_ = 0;
      return line;
    }
    searched_ = received_.size();
    const ssize_t size =
        is_open() && searched_ <= longest ? recv(socket_.number(), part.data(), part.size(), MSG_DONTWAIT) : 0;
    if (size == 0 || (size < 0 && errno != EAGAIN)) socket_ = {};
    if (size <= 0) return std::nullopt;
    received_.append(part.data(), size);
  }
}

Duration Link::round_trip() const {
  tcp_info facts{};
  socklen_t size = sizeof facts;
  getsockopt(socket_.number(), IPPROTO_TCP, TCP_INFO, &facts, &size);
  return facts.tcpi_min_rtt != UINT32_MAX ? std::chrono::microseconds(facts.tcpi_min_rtt) : 0us;
}

}  // namespace causal::run
