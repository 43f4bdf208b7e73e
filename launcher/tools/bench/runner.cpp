#include "tools/bench/runner.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/files/installation.h"
#include "tools/bench/spawner/protocol.h"

namespace causal::bench {
namespace {

using std::chrono::nanoseconds;

constexpr int kSignalCheckMilliseconds = 100;
constexpr std::size_t kKeptErrorBytes = 16384;
constexpr std::size_t kKeptOutputBytes = 256 << 10;
constexpr std::size_t kPipeBytes = 65536;

Error system_error(std::string_view action, const std::string& remedy = "Check the limits that `ulimit -a` shows.") {
  return {fmt::format("cannot {}: {}", action, std::strerror(errno)), remedy};
}

Error lost_spawner() {
  return {"the process that starts the commands has ended", "Check that no command signals its parent."};
}

Descriptor open_file(const std::string& path, int flags) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC));
  if (!file) throw system_error("open " + path, "Check the path and its permissions.");
  return file;
}

// Returns the number of settings.
std::uint32_t append_environment(const std::vector<std::string>& settings, std::string& text) {
  std::uint32_t count = 0;
  const auto append = [&](std::string_view entry) {
    text.append(entry).push_back('\0');
    ++count;
  };
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view entry = *inherited;
    const std::string_view name = entry.substr(0, entry.find('=') + 1);
    if (std::none_of(settings.begin(), settings.end(), [&](const auto& own) { return own.starts_with(name); })) {
      append(entry);
    }
  }
  for (const std::string& setting : settings) append(setting);
  return count;
}

void take_some(const Descriptor& pipe, std::string& kept, std::size_t most) {
  char buffer[kPipeBytes];
  const ssize_t size = read(pipe.number(), buffer, sizeof buffer);
  if (size <= 0 || most == 0) return;
  kept.append(buffer, static_cast<std::size_t>(size));
  if (kept.size() > most) kept.erase(0, kept.size() - most);
}

nanoseconds duration_of(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

Runner::Pipe::Pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw system_error("make a pipe");
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

Runner::Runner() : null_(open_file("/dev/null", O_RDWR)) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw system_error("make a socket");
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  const std::string path = installed_file("lib/causal-spawner");
  process::Launch launch{path, {path}};
  for (const int descriptor : {theirs.number(), output_.reader.number(), errors_.reader.number()}) {
    fcntl(descriptor, F_SETFD, 0);
    launch.arguments.push_back(std::to_string(descriptor));
  }
  spawner_.emplace(launch);
}

Runner::~Runner() {
  output_.writer = Descriptor();  // First, so that the spawner sees whether anyone else still has them.
  errors_.writer = Descriptor();
  socket_ = Descriptor();
  while (!spawner_->wait_for(std::chrono::milliseconds(kSignalCheckMilliseconds))) spawner_->send(SIGTERM);
}

void Runner::send_request(const Job& job, const OutputFile* output) {
  using Output = Job::Output;
  const Descriptor input = job.input.empty() ? Descriptor() : open_file(job.input, O_RDONLY);
  const bool inherits = job.output == Output::kInherit;
  const int streams[spawner::kStreams] = {(input ? input : null_).number(),
                                          inherits ? STDOUT_FILENO
                                          : output != nullptr
                                              ? output->descriptor()
                                              : (job.output == Output::kPipe ? output_.writer : null_).number(),
                                          inherits ? STDERR_FILENO : errors_.writer.number()};

  std::string text = job.launch.path + '\0';
  for (const std::string& argument : job.launch.arguments) text.append(argument).push_back('\0');
  const std::uint32_t settings = append_environment(job.launch.settings, text);
  spawner::Request request{static_cast<std::uint32_t>(text.size()),
                           static_cast<std::uint32_t>(job.launch.arguments.size()), settings, job.forbid_huge_pages};

  iovec parts[] = {{&request, sizeof request}, {text.data(), text.size()}};
  spawner::Rights rights{};
  msghdr message{.msg_iov = parts, .msg_iovlen = 2, .msg_control = &rights, .msg_controllen = sizeof rights};
  cmsghdr* const header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof streams);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), streams, sizeof streams);
  if (sendmsg(socket_.number(), &message, MSG_NOSIGNAL) != static_cast<ssize_t>(sizeof request + text.size())) {
    throw lost_spawner();
  }
}

void Runner::await_reply(const Job& job, Run& run) {
  pollfd watched[] = {{socket_.number(), POLLIN},
                      {errors_.reader.number(), POLLIN},
                      {output_.reader.number(), POLLIN},
                      {watched_, POLLIN}};
  // The socket is polled first, so once it is ready the pipes show all that the program wrote.
  while (watched[0].revents == 0) {
    poll(watched, std::size(watched), kSignalCheckMilliseconds);
    if (watched[1].revents != 0) take_some(errors_.reader, run.errors, kKeptErrorBytes);
    if (watched[2].revents != 0) take_some(output_.reader, run.output, job.keeps_output ? kKeptOutputBytes : 0);
    if (watched[3].revents != 0) serve_();
    spawner_->wait_for({});
  }
}

Run Runner::run(const Job& job, const counters::Plan& plan, const OutputFile* output) {
  const counters::CounterSet counting(plan, {{.thread = spawner_->pid()}}, {.from_exec = true});
  Run run;
  send_request(job, output);
  await_reply(job, run);
  spawner::Reply reply{};
  if (recv(socket_.number(), &reply, sizeof reply, MSG_WAITALL) != sizeof reply) throw lost_spawner();
  if (reply.failure != 0) {
    throw Error(fmt::format("cannot start {}: {}", job.launch.path, std::strerror(reply.failure)),
                "Check that it runs by itself.",
                reply.failure == ENOENT ? exit_status::kNotFound : exit_status::kNotExecutable);
  }
  run.end = nanoseconds(reply.end);
  run.wall = nanoseconds(reply.end - reply.start);
  run.user = duration_of(reply.usage.ru_utime);
  run.system = duration_of(reply.usage.ru_stime);
  run.peak_bytes = reply.usage.ru_maxrss * 1024;
  run.page_faults = reply.usage.ru_minflt + reply.usage.ru_majflt;
  run.context_switches = reply.usage.ru_nvcsw + reply.usage.ru_nivcsw;
  run.exit = WIFSIGNALED(reply.status) ? process::Exit{.signal = WTERMSIG(reply.status)}
                                       : process::Exit{.code = WEXITSTATUS(reply.status)};
  run.counts = counting.totals();
  return run;
}

}  // namespace causal::bench
