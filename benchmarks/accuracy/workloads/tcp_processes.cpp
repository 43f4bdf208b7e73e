// A client and a forked server talk over TCP on loopback; the server waits in poll and the client in select.
#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include "truth.h"

int main() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  if (bind(listener, generic, length) || listen(listener, 1) || getsockname(listener, generic, &length)) return 1;
  if (fork() == 0) {
    pollfd peer{accept(listener, nullptr, nullptr), POLLIN, 0};
    for (char byte = 0; poll(&peer, 1, -1) == 1 && recv(peer.fd, &byte, 1, 0) == 1;) {
      WORK(520 * truth::remaining);  // TARGET
      send(peer.fd, &byte, 1, 0);
    }
    _exit(0);
  }
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(server, generic, length) != 0) return 1;
  truth::forever([server] {
    char byte = 0;
    WORK(280);
    send(server, &byte, 1, 0);
    fd_set readable{};
    FD_SET(server, &readable);
    if (select(server + 1, &readable, nullptr, nullptr, nullptr) == 1) recv(server, &byte, 1, 0);
    truth::progress();
  });
  truth::measure();
}
