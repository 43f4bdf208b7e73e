#include "profile/record_type.h"

#include <algorithm>

#include "base/error.h"
#include "profile/lines.h"
#include "profile/reader.h"

namespace causal::profile {

RecordType classify(const ParsedRecord& record) {
  const auto needs = [&](RecordType type, std::string_view text, std::initializer_list<std::string_view> numbers) {
    const bool whole = std::all_of(numbers.begin(), numbers.end(), [&](auto key) { return record.number(key); });
    return whole && (text.empty() || !record.text(text).empty()) ? type : RecordType::kIncomplete;
  };
  const std::string_view type = record.type();
  if (type == "experiment") return needs(RecordType::kExperiment, "selected", {"speedup", "duration"});
  if (type == "throughput-point" || type == "progress-point") return needs(RecordType::kThroughput, "", {"delta"});
  if (type == "latency-point") return needs(RecordType::kLatency, "", {"arrivals", "difference"});
  if (type == "samples") return needs(RecordType::kSamples, "location", {"count"});
  if (type == "startup") return needs(RecordType::kStartup, "", {"time"});
  if (type == "runtime") return needs(RecordType::kRuntime, "", {"time"});
  if (type == "shutdown") return needs(RecordType::kEnd, "", {"time"});
  return RecordType::kUnknown;
}

bool is_whole(RecordType type) { return type != RecordType::kUnknown && type != RecordType::kIncomplete; }

bool is_torn_startup(std::string_view line) {
  return !line.ends_with('}') && (line.starts_with(R"({"type":"startup")") || line.starts_with("startup\ttime"));
}

// Another program's log may open with a line like one of Coz's. So unless a run of ours is there, most lines must fit.
bool begins_as_profile(std::istream& stream) {
  constexpr int kMostLinesTried = 100;
  try {
    Lines lines(stream, "");
    ParsedRecord record;
    int balance = 0;
    for (int tried = 0; tried < kMostLinesTried; ++tried) {
      const std::optional<std::string_view> line = lines.next();
      if (!line) return tried == 0 || balance > 0;
      const RecordType type = record.parse(*line) ? classify(record) : RecordType::kIncomplete;
      if (type == RecordType::kStartup && record.has("version") && record.has("run")) return true;
      const bool fits = is_whole(type) || is_torn_startup(*line);
      if (tried == 0 && !fits) return false;
      balance += fits ? 1 : -1;
    }
    return balance > 0;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace causal::profile
