#include "runtime/sampling/channels.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cstdio>

#include "runtime/sampling/kernel.h"
#include "runtime/sampling/process.h"

// The streams that libc starts with. Unlike `stdin` and `stdout`, these are never replaced or freed.
extern "C" FILE _IO_2_1_stdin_, _IO_2_1_stdout_;

namespace causal::runtime {
namespace {

using Kind = Channel::Kind;
using protocol::WaitClass;

enum class End : std::uint8_t { kPipeReader = 1, kPipeWriter, kFirstOfPair, kPaired, kBound, kDestination };

// Descriptors are also closed in ways that no wrapper sees, so an entry lasts only this many slices.
constexpr std::uint32_t kSlicesCached = 16;
constexpr std::size_t kCacheSize = 4096;
constexpr std::size_t kEpollSize = 16384;
constexpr std::uint64_t kDescriptorMask = 0xffffff;
// From a process's last code until the kernel has taken it apart and tells the others.
constexpr Duration kTimeToExit = 20ms;

// Threads that race on an entry misjudge one wait at worst.
struct CacheEntry {
  Relaxed<std::uint64_t> tag;
  Relaxed<Kind> kind;
  Relaxed<std::uint64_t> opposite_ends[2];
};

constinit CacheEntry cache[kCacheSize];
constinit Relaxed<std::uint64_t> epoll_descriptors[kEpollSize];
constinit Relaxed<std::uint64_t> own_listener_as_destination, last_destination_as_listener;

bool has_just_exited() { return process.ledger->last_exit.get() >= now() - kTimeToExit; }

std::uint64_t key(End end, std::uint64_t name) {
  return name == 0 ? 0 : delay::mix(delay::mix(static_cast<std::uint64_t>(end), name), 1);
}
bool is_entered(std::uint64_t end) { return end != 0 && process.ledger->endpoints.contains(end); }

void enter(std::uint64_t end) {
  if (end != 0) process.ledger->endpoints.add(end);
}

// A port, or the last part of a socket file's path. Zero if it has no name.
std::uint64_t name_of(const sockaddr* address, socklen_t length) {
  if (length <= sizeof(sa_family_t)) return 0;
  if (address->sa_family == AF_INET || address->sa_family == AF_INET6)
    return reinterpret_cast<const sockaddr_in*>(address)->sin_port;
  if (address->sa_family != AF_UNIX) return 0;
  const char* path = reinterpret_cast<const sockaddr_un*>(address)->sun_path;
  const std::size_t size = std::min(length - sizeof(sa_family_t), sizeof(sockaddr_un::sun_path));
  std::uint64_t name = 0;
  for (std::size_t i = 0; i < size && (i == 0 || path[i] != '\0'); ++i)
    name = path[i] == '/' ? 0 : delay::mix(name, path[i]);
  return name;
}

struct Address {
  Address(long query, int descriptor) {
    if (kernel(query, descriptor, &as, &length) != 0) length = 0;
  }
  std::uint64_t name() const { return name_of(&as.any, length); }

  bool is_on_host_of(const Address& other) const {
    if (as.any.sa_family == AF_INET) {
      return as.v4.sin_addr.s_addr == other.as.v4.sin_addr.s_addr || (as.v4.sin_addr.s_addr & 0xff) == IN_LOOPBACKNET;
    }
    const auto& mine = as.v6.sin6_addr.s6_addr32;
    const auto& theirs = other.as.v6.sin6_addr.s6_addr32;
    return as.any.sa_family != AF_INET6 ||
           (mine[0] == theirs[0] && mine[1] == theirs[1] && mine[2] == theirs[2] && mine[3] == theirs[3]);
  }

  union {
    sockaddr_un local;
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
  } as{};
  socklen_t length = sizeof as;
};

std::uint64_t inode_of(int descriptor) {
  struct stat status;
  return kernel(SYS_fstat, descriptor, &status) == 0 ? status.st_ino : 0;
}

Channel identify_socket(int descriptor, std::uint64_t inode) {
  for (const std::uint64_t first : {inode, inode - 1}) {
    if (!is_entered(key(End::kFirstOfPair, first))) continue;
    enter(key(End::kPaired, inode));
    return {Kind::kSocket, {key(End::kPaired, first == inode ? inode + 1 : first)}};
  }
  const Address own(SYS_getsockname, descriptor);
  const Address peer(SYS_getpeername, descriptor);
  if (own.name() == 0 && peer.name() == 0) return {};
  if (peer.length == 0) enter(key(End::kBound, own.name()));  // It listens, perhaps on an inherited socket.
  const Kind kind = is_entered(key(End::kBound, own.name())) ? Kind::kServedSocket : Kind::kSocket;
  if (peer.length != 0 && !peer.is_on_host_of(own)) return {kind};
  return {kind, {key(End::kDestination, own.name()), key(End::kBound, peer.name())}};
}

Channel identify(int descriptor) {
  struct stat status;
  if (kernel(SYS_fstat, descriptor, &status) != 0) return {};
  if (S_ISSOCK(status.st_mode)) return identify_socket(descriptor, status.st_ino);
  if (S_ISFIFO(status.st_mode)) {
    const long access = kernel(SYS_fcntl, descriptor, F_GETFL) & O_ACCMODE;
    if (access != O_WRONLY) enter(key(End::kPipeReader, status.st_ino));
    if (access != O_RDONLY) enter(key(End::kPipeWriter, status.st_ino));
    return {Kind::kPipe, {key(access == O_WRONLY ? End::kPipeReader : End::kPipeWriter, status.st_ino)}};
  }
  if ((status.st_mode & S_IFMT) != 0) return {Kind::kFile};
  itimerspec timer;
  if (kernel(SYS_timerfd_gettime, descriptor, &timer) != 0) return {};  // An eventfd, most likely.
  return {to_duration(timer.it_interval) > 0ns ? Kind::kPeriodicTimer : Kind::kTimer};
}

std::uint64_t epoll_hash(int poller, std::uint64_t data) { return delay::mix(delay::mix(data, poller), 1); }

bool has_peer_inside(const Channel& channel) {
  return is_entered(channel.opposite_ends[0]) || is_entered(channel.opposite_ends[1]);
}

}  // namespace

// A service may also fetch its work, as from a queue. Any other program that only connects is taken to be a client.
bool brings_outside_load(const Channel& channel) {
  const bool may_bring_load =
      channel.kind == Kind::kServedSocket || (channel.kind == Kind::kSocket && process.orders->holder == 0);
  return may_bring_load && !has_peer_inside(channel);
}

WaitClass woken_by(const Channel& channel) {
  if (channel.kind == Kind::kPeriodicTimer) process.ledger->paced_wakes.add(1);
  const bool is_inside = has_peer_inside(channel);
  switch (channel.kind) {
    case Kind::kFile: return WaitClass::kFile;
    case Kind::kTimer:
    case Kind::kPeriodicTimer: return WaitClass::kSleep;
    // A process that ends closes its pipes, also those that it never used.
    case Kind::kPipe: return is_inside || has_just_exited() ? WaitClass::kNone : WaitClass::kNetwork;
    case Kind::kSocket:
    case Kind::kServedSocket: return is_inside ? WaitClass::kNone : WaitClass::kNetwork;
    default: return WaitClass::kNone;
  }
}

// A process that has a socket to another of the run is taken to wait for that one.
WaitClass wait_for_completion() {
  return is_entered(own_listener_as_destination.get()) || is_entered(last_destination_as_listener.get())
             ? WaitClass::kNone
             : WaitClass::kFile;
}

bool was_signalled_by_run(Instant wait_began) {
  return process.ledger->last_signal_sent.get() >= wait_began || has_just_exited();
}

Channel use_channel(int descriptor) {
  const std::uint64_t epoch =
      process.orders->edition.load(std::memory_order_relaxed) / kSlicesCached + process.ledger->wakings.get() + 1;
  const std::uint64_t tag = epoch << 32 | static_cast<std::uint32_t>(descriptor);
  CacheEntry& entry = cache[tag % kCacheSize];
  if (entry.tag.get() == tag) return {entry.kind.get(), {entry.opposite_ends[0].get(), entry.opposite_ends[1].get()}};
  const Channel channel = identify(descriptor);
  entry.kind.set(channel.kind);
  entry.opposite_ends[0].set(channel.opposite_ends[0]);
  entry.opposite_ends[1].set(channel.opposite_ends[1]);
  entry.tag.set(tag);
  return channel;
}

void forget_channel(int descriptor) { cache[static_cast<std::uint32_t>(descriptor) % kCacheSize].tag.set(0); }

void enrol_destination(const sockaddr* address, socklen_t length) {
  const std::uint64_t name = name_of(address, length);
  enter(key(End::kDestination, name));
  last_destination_as_listener.set(key(End::kBound, name));
}

void enrol_bound_socket(int descriptor) {
  const std::uint64_t name = Address(SYS_getsockname, descriptor).name();
  enter(key(End::kBound, name));
  own_listener_as_destination.set(key(End::kDestination, name));
}

// Nothing names the other end of a pair, but the kernel nearly always numbers the two in a row.
void enrol_socket_pair(const int* descriptors) {
  const std::uint64_t first = inode_of(descriptors[0]);
  if (inode_of(descriptors[1]) == first + 1) enter(key(End::kFirstOfPair, first));
}

void enrol_standard_streams() {
  if (_IO_2_1_stdin_._IO_buf_base != nullptr) use_channel(0);
  if (_IO_2_1_stdout_._IO_buf_base != nullptr) use_channel(1);
}

// A short process writes its output as it ends, before any sample has seen it use stdio.
void enrol_standard_pipes() {
  for (const int descriptor : {0, 1, 2}) {
    struct stat status;
    if (kernel(SYS_fstat, descriptor, &status) == 0 && S_ISFIFO(status.st_mode)) identify(descriptor);
  }
}

void remember_epoll_data(int poller, std::uint64_t data, int descriptor) {
  const std::uint64_t hash = epoll_hash(poller, data);
  epoll_descriptors[hash % kEpollSize].set((hash & ~kDescriptorMask) | (descriptor & kDescriptorMask));
}

int descriptor_of_epoll_data(int poller, std::uint64_t data) {
  const std::uint64_t hash = epoll_hash(poller, data);
  const std::uint64_t entry = epoll_descriptors[hash % kEpollSize].get();
  return (entry | kDescriptorMask) == (hash | kDescriptorMask) ? static_cast<int>(entry & kDescriptorMask) : -1;
}

}  // namespace causal::runtime
