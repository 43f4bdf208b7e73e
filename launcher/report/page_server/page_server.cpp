// Serves the page on standard input, on loopback and at a secret address, until a signal ends it.
// `causal plot --port` becomes this program. Usage: causal-page-server PORT [--no-browser]
#include <fmt/format.h>
#include <httplib.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <random>
#include <regex>
#include <sstream>

#include "base/error.h"
#include "base/files/output_file.h"
#include "base/terminal/terminal.h"
#include "report/page/browser.h"

namespace causal {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
// Browsers open connections that they never use, and each holds a thread for some seconds.
constexpr std::size_t kThreads = 32;

const char* signpost_path = nullptr;  // For the signal handler.

std::string random_name() {
  std::random_device random("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// Takes as long for a near miss as for a wild guess.
bool is_secret(std::string_view guess, std::string_view secret) {
  if (guess.size() != secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= guess[i] ^ secret[i];
  return difference == 0;
}

// A web site can point a name of its own at loopback. Any port will do, since a tunnel may forward another.
bool names_this_machine(const httplib::Request& request) {
  static const std::regex loopback(R"((localhost|127\.0\.0\.1|\[::1\])(:\d{0,5})?)", std::regex::icase);
  return std::regex_match(request.get_header_value("Host"), loopback);
}

void respond(const httplib::Request& request, httplib::Response& response, std::string_view secret_path,
             std::string_view html) {
  if (!names_this_machine(request) || !is_secret(request.path, secret_path)) {
    response.status = 403;
    response.set_content("Open the whole address that `causal plot` printed.\n", "text/plain");
  } else if (request.method != "GET" && request.method != "HEAD") {
    response.status = 405;
  } else if (!request.ranges.empty()) {
    response.status = 416;
  } else {
    // Content from a provider is not compressed, which for a large page would take Brotli many seconds.
    response.set_content_provider(html.size(), "text/html; charset=utf-8",
                                  [html](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                    const std::string_view part = html.substr(std::min(offset, html.size()), length);
                                    return !part.empty() && sink.write(part.data(), part.size());
                                  });
  }
}

int bind_port(httplib::Server& server, int port) {
  // The library's own choice, SO_REUSEPORT, would let a second server share the port and take half the requests.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  const int bound = port == 0 ? server.bind_to_any_port(kLoopback) : server.bind_to_port(kLoopback, port) ? port : -1;
  if (bound < 0) {
    throw Error(fmt::format("cannot listen on port {}: {}", port, std::strerror(errno)),
                "Choose another port, or pass --port 0 for any free one.");
  }
  return bound;
}

void remove_signpost_and_end(int signal_number) {
  unlink(signpost_path);
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

// Every user can read a browser's command line. So it is given a private file, the signpost, that leads to the address.
void show(const std::string& address) {
  static const std::string path = std::filesystem::temp_directory_path() / fmt::format("causal-{}.html", random_name());
  signpost_path = path.c_str();
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal_number, remove_signpost_and_end) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
  write_output(path, {"new", [](const std::string&) { return false; }},
               fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0;url={}">)", address), 0600);
  if (page::open_in_browser(path)) return;
  unlink(signpost_path);
  terminal::print_note("there is no browser here; from another machine, forward the port with ssh -L");
}

void serve(int port, bool opens_browser) {
  std::ostringstream input;
  input << std::cin.rdbuf();
  const std::string html = std::move(input).str();
  const std::string secret_path = '/' + random_name();

  httplib::Server server;
  server.new_task_queue = [] { return std::make_unique<httplib::ThreadPool>(kThreads).release(); };
  server.set_keep_alive_max_count(1);
  server.set_default_headers(
      {{"Cache-Control", "no-store"}, {"X-Frame-Options", "DENY"}, {"Referrer-Policy", "no-referrer"}});
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    respond(request, response, secret_path, html);
    return httplib::Server::HandlerResponse::Handled;
  });

  const std::string address = fmt::format("http://{}:{}{}", kLoopback, bind_port(server, port), secret_path);
  terminal::print_note(fmt::format("serving the page at {} until Ctrl-C", address));
  try {
    if (opens_browser) show(address);
  } catch (const std::exception& error) {
    terminal::print_warning(fmt::format("no browser was opened: {}", error.what()), "Open the address yourself.");
  }
  if (!server.listen_after_bind()) throw Error("the server cannot accept connections", "Start it again.");
}

}  // namespace
}  // namespace causal

int main(int argc, char** argv) {
  using namespace causal;
  try {
    if (argc < 2) throw Error("this program is a part of causal", "Run `causal plot --port PORT`.");
    serve(std::stoi(argv[1]), argc == 2);
    return 0;
  } catch (const Error& error) {
    terminal::print_error(error.what(), error.remedy());
  } catch (const std::exception& error) {
    terminal::print_error(error.what(), "");
  }
  return exit_status::kFailure;
}
