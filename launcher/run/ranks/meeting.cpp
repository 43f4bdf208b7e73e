#include "run/ranks/meeting.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <random>
#include <sstream>

#include "base/error.h"

namespace causal::run {
namespace {

constexpr std::size_t kMostAddresses = 10;
constexpr std::size_t kLongestGreeting = 100;
constexpr std::size_t kMostStrangers = 256;
constexpr Duration kTimeToGreet = 10s;

std::string new_secret() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// It takes the same time wherever they differ.
bool is_same_secret(std::string_view said, std::string_view secret) {
  int difference = said.size() == secret.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(said.size(), secret.size()); ++i) difference |= said[i] ^ secret[i];
  return difference == 0;
}

std::vector<in_addr> outward_addresses() {
  std::vector<in_addr> found;
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return found;
  for (const ifaddrs* one = all; one != nullptr && found.size() < kMostAddresses; one = one->ifa_next) {
    const bool is_usable = (one->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP;
    if (is_usable && one->ifa_addr != nullptr && one->ifa_addr->sa_family == AF_INET)
      found.push_back(reinterpret_cast<const sockaddr_in*>(one->ifa_addr)->sin_addr);
  }
  freeifaddrs(all);
  return found;
}

}  // namespace

std::string Card::text() const {
  std::string text = fmt::format("{}/{}/{}", greeting, answer, ntohs(addresses.front().sin_port));
  for (const sockaddr_in& address : addresses) {
    char dotted[INET_ADDRSTRLEN];
    text += fmt::format("/{}", inet_ntop(AF_INET, &address.sin_addr, dotted, sizeof dotted));
  }
  return text;
}

std::optional<Card> Card::in(const std::string& text) {
  std::istringstream fields(text);
  Card card;
  std::uint16_t port = 0;
  if (!(std::getline(fields, card.greeting, '/') && std::getline(fields, card.answer, '/') && fields >> port))
    return std::nullopt;
  for (std::string dotted; std::getline(fields, dotted, '/');) {
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
    if (inet_pton(AF_INET, dotted.c_str(), &address.sin_addr) == 1) card.addresses.push_back(address);
  }
  return card.addresses.empty() ? std::nullopt : std::optional(card);
}

Reception::Reception(bool is_on_one_host)
    : listener_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)), card_{new_secret(), new_secret()} {
  const std::vector<in_addr> outward = is_on_one_host ? std::vector<in_addr>() : outward_addresses();
  sockaddr_in own{.sin_family = AF_INET, .sin_addr = {htonl(outward.empty() ? INADDR_LOOPBACK : INADDR_ANY)}};
  socklen_t size = sizeof own;
  auto* address = reinterpret_cast<sockaddr*>(&own);
  if (!listener_ || bind(listener_.number(), address, size) != 0 || listen(listener_.number(), SOMAXCONN) != 0 ||
      getsockname(listener_.number(), address, &size) != 0) {
    throw Error(fmt::format("cannot listen for the launchers of the other ranks: {}", std::strerror(errno)),
                "They reach the first rank's by TCP over IPv4, at a port that the kernel chooses.");
  }
  if (outward.empty()) card_.addresses.push_back(own);
  for (const in_addr host : outward) card_.addresses.emplace_back(own).sin_addr = host;
}

void Reception::add_events(std::vector<pollfd>& events) const {
  if (strangers_.size() < kMostStrangers) events.push_back({listener_.number(), POLLIN});
  for (const Stranger& stranger : strangers_) events.push_back(stranger.link.events());
}

void Reception::admit(std::vector<Link>& links, Instant now) {
  while (listener_ && strangers_.size() < kMostStrangers) {
    Descriptor socket(accept4(listener_.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket) break;
    strangers_.push_back({Link(std::move(socket)), now});
  }
  std::erase_if(strangers_, [&](Stranger& stranger) {
    const std::optional<std::string> line = stranger.link.receive(kLongestGreeting);
    if (!line) return !stranger.link.is_open() || now > stranger.since + kTimeToGreet;
    std::string secret;
    std::size_t rank = 0;
    if (std::istringstream(*line) >> secret >> rank && is_same_secret(secret, card_.greeting) && rank < links.size() &&
        !links[rank].is_open()) {
      links[rank] = std::move(stranger.link);
      links[rank].send(card_.answer);
    }
    return true;
  });
  if (std::ranges::all_of(links, &Link::is_open)) listener_ = {}, strangers_.clear();
}

std::optional<Link> Approach::advance(Instant now) {
  if (now >= next_try_ && tries_.empty()) {
    next_try_ = now + 1s;
    for (const sockaddr_in& address : card_.addresses)
      tries_.emplace_back(Link::to(address)).send(fmt::format("{} {}", card_.greeting, rank_));
  }
  for (Link& link : tries_) {
    const std::optional<std::string> line = link.receive(kLongestGreeting);
    if (line && is_same_secret(*line, card_.answer)) return std::move(link);
    if (line) link = {};
  }
  std::erase_if(tries_, [](const Link& link) { return !link.is_open(); });
  return std::nullopt;
}

}  // namespace causal::run
