// Writes a heap file as the run goes, so that all that has been flushed can be read whatever happens next.
#pragma once

#include <map>
#include <string>

#include "base/files/gzip_file.h"
#include "tools/heap/destination.h"
#include "tools/heap/recording.h"

namespace causal::heap {

class Writer {
 public:
  // Changes no earlier recording. Throws Error if the file cannot be written, is in use, or is not a heap file.
  explicit Writer(const std::string& path) : destination_(path) {}

  Destination& destination() { return destination_; }

  void begin(const Header& header);

  // Each gives the index of its argument, adding it if it is new.
  std::uint32_t frame(const Frame& frame);
  Stack node(Node node);
  std::size_t add_process(const Process& process);

  void add_snapshot(std::size_t process, const Snapshot& snapshot);
  void add_note(const std::string& text);
  void add_source(const std::string& file, const std::string& hash);
  void flush();

  // A write that fails must not disturb the program, so it is only here that it throws Error.
  // `signal` is the one that the program died of, or 0.
  void finish(int signal);

 private:
  void write(const std::string& record);
  void write_new_stacks();

  Destination destination_;
  GzipFile file_{nullptr, gzclose};
  int failure_ = 0;
  bool is_flushed_ = true;
  std::map<Frame, std::uint32_t> frames_{{Frame{}, 0}};
  std::map<Node, Stack> nodes_{{Node{}, kNoStack}};
  std::vector<const Frame*> new_frames_;
  std::vector<Node> new_nodes_;
  std::size_t process_count_ = 0;
};

}  // namespace causal::heap
