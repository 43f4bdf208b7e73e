#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cstdio>
#include <memory>

#include "base/error.h"
#include "heap/handshake.h"
#include "tools/heap/destination.h"
#include "tools/heap/reader.h"
#include "tools/heap/recorder.h"

namespace causal::heap {

void request_snapshot(const std::string& file, const std::string& name) {
  const std::string growing = newest_recording(file);
  const Header header = read_header(growing);
  const std::unique_ptr<shared::Session, void (*)(shared::Session*)> session(
      shared::attach_session(header.session.c_str()), shared::detach_session);
  // There is room for one request, so askers take turns.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> turn(std::fopen(growing.c_str(), "re"), std::fclose);
  if (turn) flock(fileno(turn.get()), LOCK_EX);
  if (!session || !shared::ask(*session, session->outside, shared::Request::kSnapshot, name.c_str(), 0)) {
    throw Error(
        fmt::format("no run that is writing {} answers", file),
        "Ask while `causal heap` is running, as the same user and in the same container, and name its file with -o.");
  }
}

}  // namespace causal::heap
