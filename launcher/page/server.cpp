#include "page/server.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <list>
#include <vector>

#include "cli/error.h"
#include "page/http.h"

namespace causal::page {
namespace {

// Browsers open connections that they never use. Past this many, the oldest is closed.
constexpr std::size_t kMostConnections = 64;

class Connection {
 public:
  explicit Connection(int socket) : socket_(socket) {}
  ~Connection() { close(socket_); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  pollfd awaited() const { return {socket_, static_cast<short>(response_.empty() ? POLLIN : POLLOUT), 0}; }

  // Does what can be done without waiting. False once the connection is over.
  bool advance(std::string_view page) { return response_.empty() ? receive(page) : send_more(); }

 private:
  bool receive(std::string_view page) {
    std::array<char, 16384> buffer{};
    const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
    if (count <= 0) return count < 0 && errno == EAGAIN;
    request_.append(buffer.data(), count);
    if (is_answerable(request_)) response_ = respond(request_, page);
    return true;
  }

  bool send_more() {
    const ssize_t count = send(socket_, response_.data() + sent_, response_.size() - sent_, MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    sent_ += count;
    return sent_ < response_.size();
  }

  int socket_;
  std::string request_;
  std::string response_;
  std::size_t sent_ = 0;
};

}  // namespace

Server::Server(std::uint16_t port) : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int on = 1;
  if (listener_ < 0 || setsockopt(listener_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    const int cause = errno;
    if (listener_ >= 0) close(listener_);
    throw Error(fmt::format("cannot listen on port {}: {}", port, std::strerror(cause)),
                "Choose another port, or pass --port 0 for any free one.");
  }
  port_ = ntohs(address.sin_port);
}

Server::~Server() { close(listener_); }

std::string Server::url() const { return fmt::format("http://127.0.0.1:{}/", port_); }

void Server::serve(std::string_view page) const {
  std::list<Connection> connections;
  for (;;) {
    std::vector<pollfd> awaited{{listener_, POLLIN, 0}};
    for (const Connection& connection : connections) awaited.push_back(connection.awaited());
    poll(awaited.data(), awaited.size(), -1);

    connections.remove_if([&](Connection& connection) { return !connection.advance(page); });
    const int accepted = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (accepted >= 0) connections.emplace_back(accepted);
    if (connections.size() > kMostConnections) connections.pop_front();
  }
}

}  // namespace causal::page
