#include "tools/heap/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files/gzip_file.h"

namespace causal::heap {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kLargestText = std::size_t{1} << 30;
constexpr std::size_t kLongestHeader = 16 << 20;

class Lines {
 public:
  Lines(const std::string& path, std::size_t limit) : path_(path), file_(read_gzip(path)), left_(limit) {
    if (!file_) {
      throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)),
                  "Name the file that `causal heap` wrote.");
    }
  }

  std::optional<std::string> operator()() {
    std::string line;
    for (int letter = 0; letter != '\n' && (letter = gzgetc(file_.get())) >= 0; --left_) {
      if (left_ == 0) {
        throw Error(fmt::format("{} is too large: over {} MB unpacked", path_, kLargestText >> 20),
                    "Record again with a longer --interval, or with --sample.");
      }
      line += static_cast<char>(letter);
    }
    if (line.empty()) return std::nullopt;
    return line;
  }

 private:
  std::string path_;
  GzipFile file_;
  std::size_t left_;
};

struct Damaged {};

void require(bool condition) {
  if (!condition) throw Damaged{};
}

std::int64_t integer(const Json& value) {
  require(value.is_number_integer());
  return value.get<std::int64_t>();
}

std::int64_t bounded(const Json& value, std::uint64_t limit = std::uint64_t{1} << 62) {
  const std::int64_t number = integer(value);
  require(static_cast<std::uint64_t>(number) < limit);
  return number;
}

std::uint32_t small(const Json& value, std::uint64_t limit = UINT32_MAX) { return bounded(value, limit); }

const Json::array_t& rows(const Json& value) { return value.get_ref<const Json::array_t&>(); }

Header parse_header(const std::optional<std::string>& line, const std::string& name) {
  try {
    const Json record = Json::parse(line.value_or(""));
    require(record.at("type").get<std::string>() == kFormatName);
    if (const std::int64_t version = integer(record.at("version")); version != kFormatVersion) {
      throw Error(fmt::format("{} is a heap file of version {}, and this program reads version {}", name, version,
                              kFormatVersion),
                  "Read it with the release of causal that wrote it.");
    }
    return {record.at("command").get<std::vector<std::string>>(), Nanoseconds(bounded(record.at("started"))),
            bounded(record.at("sample_bytes")), record.value("session", "")};
  } catch (const Json::exception&) {
  } catch (const Damaged&) {
  }
  throw Error(fmt::format("{} is not a heap file, or its first record is damaged", name),
              "Make one with `causal heap --- PROGRAM`.");
}

void add_stacks(const Json& record, Recording& recording) {
  for (const Json& row : rows(record.at("frames"))) {
    recording.frames.push_back({row.at(0).get<std::string>(), row.at(1).get<std::string>(), small(row.at(2)),
                                small(row.at(3)), row.at(4).get<std::string>(),
                                static_cast<std::uint64_t>(integer(row.at(5))), row.at(6).get<bool>(),
                                row.at(7).get<bool>()});
  }
  for (const Json& row : rows(record.at("nodes"))) {
    const auto index = static_cast<Stack>(recording.nodes.size());
    const Stack distance = small(row.at(0), index + 1);
    require(distance > 0);
    recording.nodes.push_back({index - distance, small(row.at(1), recording.frames.size())});
  }
}

void add_snapshot(const Json& record, Recording& recording) {
  Snapshot snapshot;
  const auto& kinds = Snapshot::kKindNames;
  const auto* const kind = std::find(kinds.begin(), kinds.end(), record.at("kind").get<std::string>());
  require(kind != kinds.end());
  snapshot.kind = static_cast<Snapshot::Kind>(kind - kinds.begin());
  snapshot.own_name = record.value("name", "");
  snapshot.elapsed = Nanoseconds(bounded(record.at("elapsed")));
  snapshot.profiler_bytes = bounded(record.at("profiler"));
  if (record.contains("time")) snapshot.own_time = Nanoseconds(integer(record["time"]));
  if (record.contains("resident")) snapshot.resident = bounded(record["resident"]);
  if (record.contains("allocator")) {
    const Json& row = record["allocator"];
    snapshot.allocator = {Nanoseconds(bounded(row.at(0))), bounded(row.at(1)), bounded(row.at(2)), bounded(row.at(3))};
  }
  Stack stack = 0;
  for (const Json& row : rows(record.at("changes"))) {
    stack += small(row.at(0), recording.nodes.size() - stack);
    Sums change;
    for (std::size_t i = 0; i < change.size() && i + 1 < row.size(); ++i) change[i] = integer(row[i + 1]);
    snapshot.changes[stack] += change;
  }
  recording.processes[small(record.at("process"), recording.processes.size())].snapshots.push_back(std::move(snapshot));
}

enum class Outcome { kRead, kEnd, kDamaged };

Outcome add_record(const std::string& line, Recording& recording) {
  try {
    const Json record = Json::parse(line);
    const auto type = record.at("type").get<std::string>();
    if (type == "stacks") add_stacks(record, recording);
    if (type == "snapshot") add_snapshot(record, recording);
    if (type == "note") recording.notes.push_back(record.at("text").get<std::string>());
    if (type == "source")
      recording.source_hashes[record.at("file").get<std::string>()] = record.at("hash").get<std::string>();
    if (const int signal = type == "end" ? record.value("signal", 0) : 0; signal != 0)
      recording.notes.insert(recording.notes.begin(), death_note(signal));
    if (type == "process") {
      Process process{integer(record.at("pid")), integer(record.at("parent"))};
      process.program = record.at("program").get<std::string>();
      process.allocator = record.at("allocator").get<std::string>();
      recording.processes.push_back(std::move(process));
    }
    require(type != kFormatName);
    return type == "end" ? Outcome::kEnd : Outcome::kRead;
  } catch (const Json::exception&) {
  } catch (const Damaged&) {
  }
  return Outcome::kDamaged;
}

bool is_blank(const std::string& line) { return line.find_first_not_of(" \t\r\n") == std::string::npos; }

}  // namespace

std::string death_note(int signal) {
  static const std::map<int, std::string_view> usual = {
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGHUP, "SIGHUP"},   {SIGILL, "SIGILL"},
      {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"}, {SIGPIPE, "SIGPIPE"}, {SIGSEGV, "SIGSEGV"}, {SIGTERM, "SIGTERM"}};
  const std::string name = usual.contains(signal) ? std::string(usual.at(signal)) : fmt::format("signal {}", signal);
  return fmt::format("The program died of {} ({}). Its exit snapshot is the heap at that moment.", name,
                     strsignal(signal));
}

bool is_heap_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  try {
    return Json::parse(Lines(path, kLongestHeader)().value_or("")).at("type") == kFormatName;
  } catch (const Json::exception&) {
  } catch (const Error&) {
  }
  return false;
}

Header read_header(const std::string& path) { return parse_header(Lines(path, kLongestHeader)(), path); }

Recording read_recording(const std::string& path) {
  Lines lines(path, kLargestText);
  return parse_recording(std::ref(lines), path);
}

Recording parse_recording(const std::function<std::optional<std::string>()>& next_line, const std::string& name) {
  Recording recording;
  recording.header = parse_header(next_line(), name);
  Outcome outcome = Outcome::kRead;
  std::size_t number = 1;
  for (std::optional<std::string> line; outcome != Outcome::kDamaged && (line = next_line());) {
    ++number;
    if (!is_blank(*line)) outcome = add_record(*line, recording);
  }
  if (outcome == Outcome::kRead) {
    recording.notes.emplace_back(
        "The file has no end: the run is still going, or its recorder was killed. The snapshots so far are shown.");
  } else if (outcome == Outcome::kDamaged) {
    // Snapshots are differences, so none can be trusted after a gap.
    recording.notes.push_back(
        next_line()
            ? fmt::format("Record {} is damaged, so it and all after it were skipped. Those before it are shown.",
                          number)
            : "The last record is torn and was skipped. Those before it are shown.");
  }
  return recording;
}

}  // namespace causal::heap
