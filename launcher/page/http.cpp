#include "page/http.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <sstream>

namespace causal::page {
namespace {

// Other servers on localhost share their cookies with this one, so headers can be large.
constexpr std::size_t kLongestRequest = 256 << 10;
constexpr std::string_view kEndOfHeader = "\r\n\r\n";

// With any port, since a tunnel may forward another.
bool is_loopback(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

bool names_this_machine(std::istream& fields) {
  int hosts = 0;
  bool local = false;
  for (std::string field; std::getline(fields, field);) {
    std::erase_if(field, [](unsigned char c) { return std::isspace(c) != 0; });
    std::transform(field.begin(), field.end(), field.begin(), [](unsigned char c) { return std::tolower(c); });
    if (!field.starts_with("host:")) continue;
    ++hosts;
    local = is_loopback(field.substr(field.find(':') + 1));
  }
  return hosts == 1 && local;
}

}  // namespace

bool is_answerable(std::string_view received) {
  return received.size() > kLongestRequest || received.find(kEndOfHeader) != std::string_view::npos;
}

std::string respond(std::string_view request, std::string_view page) {
  const std::size_t end = request.find(kEndOfHeader);
  std::istringstream header{std::string(request.substr(0, end))};
  std::string method;
  std::string target;
  std::string version;
  header >> method >> target >> version;

  const auto response = [&](std::string_view status, std::string_view body) {
    return fmt::format(
        "HTTP/1.1 {}\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {}\r\nAllow: GET, HEAD\r\n"
        "Cache-Control: no-store\r\nX-Frame-Options: DENY\r\nConnection: close\r\n\r\n{}",
        status, body.size(), method == "HEAD" ? "" : body);
  };
  if (end == std::string_view::npos || !version.starts_with("HTTP/1.")) return response("400 Bad Request", "");
  if (!names_this_machine(header)) return response("403 Forbidden", "Open this page as localhost or 127.0.0.1.\n");
  if (method != "GET" && method != "HEAD") return response("405 Method Not Allowed", "");
  if (target.substr(0, target.find('?')) != "/") return response("404 Not Found", "The only page here is /.\n");
  return response("200 OK", page);
}

}  // namespace causal::page
