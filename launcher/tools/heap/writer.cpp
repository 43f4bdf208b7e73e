#include "tools/heap/writer.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/json/pieces.h"

namespace causal::heap {
namespace {

std::string frame_row(const Frame* frame) {
  return fmt::format("[{},{},{},{},{},{},{},{}]", json_string(frame->function), json_string(frame->file), frame->line,
                     frame->column, json_string(frame->binary), frame->address, frame->inlined, frame->user);
}

std::string changes_rows(const std::map<Stack, Sums>& changes) {
  Stack previous = 0;
  return json_array(changes, [&](const auto& change) {
    const auto& [stack, sums] = change;
    std::string row = fmt::format("[{}", stack - std::exchange(previous, stack));
    std::size_t count = sums.size();
    while (count > 0 && sums[count - 1] == 0) --count;
    for (std::size_t i = 0; i < count; ++i) row += fmt::format(",{}", sums[i]);
    return row + ']';
  });
}

}  // namespace

void Writer::begin(const Header& header) {
  file_ = write_gzip(destination_.descriptor());
  if (!file_) failure_ = errno;
  write(fmt::format(R"({{"type":"{}","version":{},"command":{},"started":{},"sample_bytes":{},"session":{}}})",
                    kFormatName, kFormatVersion, json_array(header.command, json_string), header.started.count(),
                    header.sample_bytes, json_string(header.session)));
  flush();
}

std::uint32_t Writer::frame(const Frame& frame) {
  const auto [place, is_new] = frames_.emplace(frame, frames_.size());
  if (is_new) new_frames_.push_back(&place->first);
  return place->second;
}

Stack Writer::node(Node node) {
  const auto [place, is_new] = nodes_.emplace(node, nodes_.size());
  if (is_new) new_nodes_.push_back(node);
  return place->second;
}

std::size_t Writer::add_process(const Process& process) {
  write(fmt::format(R"({{"type":"process","pid":{},"parent":{},"program":{},"allocator":{}}})", process.pid,
                    process.parent, json_string(process.program), json_string(process.allocator)));
  return process_count_++;
}

void Writer::write_new_stacks() {
  if (new_nodes_.empty()) return;
  std::size_t index = nodes_.size() - new_nodes_.size();
  const auto node_row = [&](Node node) { return fmt::format("[{},{}]", index++ - node.caller, node.frame); };
  write(fmt::format(R"({{"type":"stacks","frames":{},"nodes":{}}})", json_array(new_frames_, frame_row),
                    json_array(new_nodes_, node_row)));
  new_frames_.clear();
  new_nodes_.clear();
}

void Writer::add_snapshot(std::size_t process, const Snapshot& snapshot) {
  write_new_stacks();
  std::string record = fmt::format(R"({{"type":"snapshot","process":{},"kind":"{}","elapsed":{})", process,
                                   snapshot.kind_name(), snapshot.elapsed.count());
  if (snapshot.kind == Snapshot::Kind::kNamed) record += R"(,"name":)" + json_string(snapshot.own_name);
  if (snapshot.own_time) record += fmt::format(R"(,"time":{})", snapshot.own_time->count());
  if (snapshot.resident) record += fmt::format(R"(,"resident":{})", *snapshot.resident);
  if (const auto& totals = snapshot.allocator) {
    record += fmt::format(R"(,"allocator":[{},{},{},{}])", totals->elapsed.count(), totals->in_use, totals->held,
                          totals->attributed);
  }
  write(record +
        fmt::format(R"(,"profiler":{},"changes":{}}})", snapshot.profiler_bytes, changes_rows(snapshot.changes)));
}

void Writer::add_note(const std::string& text) {
  write(fmt::format(R"({{"type":"note","text":{}}})", json_string(text)));
}

void Writer::add_source(const std::string& file, const std::string& hash) {
  write(fmt::format(R"({{"type":"source","file":{},"hash":{}}})", json_string(file), json_string(hash)));
}

void Writer::write(const std::string& record) {
  if (failure_ != 0) return;
  is_flushed_ = false;
  if (gzfwrite(record.data(), record.size(), 1, file_.get()) != 1 || gzputc(file_.get(), '\n') < 0) failure_ = errno;
}

void Writer::flush() {
  if (failure_ == 0 && !std::exchange(is_flushed_, true) && gzflush(file_.get(), Z_SYNC_FLUSH) != Z_OK)
    failure_ = errno;
}

void Writer::finish(int signal) {
  write(fmt::format(R"({{"type":"end","signal":{}}})", signal));
  if (gzclose(file_.release()) != Z_OK && failure_ == 0) failure_ = errno;
  if (failure_ != 0) {
    throw Error(fmt::format("cannot write {}: {}", destination_.path(), std::strerror(failure_)),
                "Name another file with -o, or make room.");
  }
}

}  // namespace causal::heap
