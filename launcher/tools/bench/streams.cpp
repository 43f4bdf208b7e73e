#include "tools/bench/streams.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/xattr.h>

#include <cstring>
#include <filesystem>

#include "base/error.h"

namespace causal::bench {
namespace {

namespace fs = std::filesystem;

constexpr ssize_t kMostPipedBytes = 1 << 30;
constexpr char kOutputAttribute[] = "user.causal.output";

Descriptor copy_of_pipe(const std::string& path) {
  const Descriptor pipe(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  Descriptor copy(pipe ? memfd_create("input", MFD_CLOEXEC) : -1);
  for (ssize_t total = 0; total <= kMostPipedBytes;) {
    const ssize_t size = copy ? splice(pipe.number(), nullptr, copy.number(), nullptr, kMostPipedBytes, 0) : -1;
    if (size == 0) return copy;
    if (size < 0) throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)), "Give --input a file.");
    total += size;
  }
  throw Error(fmt::format("the pipe {} holds more than 1 GiB, which is too much to keep for every run", path),
              "Save it to a file, and give that to --input.");
}

}  // namespace

Inputs::Inputs(const std::vector<Candidate>& candidates) {
  for (const Candidate& candidate : candidates) {
    const std::string& path = candidate.command.job.input;
    std::error_code unnamed;
    if (!fs::is_fifo(path, unnamed) || copies_.contains(path)) continue;
    // A pipe that has a name in a folder can be filled again for each run by the benchmark's own commands.
    const bool has_name = fs::exists(fs::canonical(path, unnamed), unnamed);
    if (!has_name || !(candidate.prepare || candidate.setup)) copies_[path] = copy_of_pipe(path);
  }
}

std::string Inputs::replayable(const std::string& input) const {
  return copies_.contains(input) ? fmt::format("/proc/self/fd/{}", copies_.at(input).number()) : input;
}

Outputs::Outputs(const std::vector<Candidate>& candidates) {
  for (const Candidate& candidate : candidates) {
    const Job& job = candidate.command.job;
    std::error_code missing;
    if (job.output == Job::Output::kFile && fs::is_regular_file(job.output_file, missing)) {
      const OutputFile trial(job.output_file, kind());
    }
  }
}

FileKind Outputs::kind() const {
  return {"the output of an earlier `causal bench --output`", [this](const std::string& path) {
            return opened_.contains(path) || getxattr(path.c_str(), kOutputAttribute, nullptr, 0) >= 0;
          }};
}

std::unique_ptr<OutputFile> Outputs::open(const Job& job) {
  if (job.output != Job::Output::kFile) return nullptr;
  auto file = std::make_unique<OutputFile>(job.output_file, kind());
  opened_.insert(job.output_file);
  if (!job.output_file.starts_with("/dev/std")) fsetxattr(file->descriptor(), kOutputAttribute, "1", 1, 0);
  return file;
}

}  // namespace causal::bench
