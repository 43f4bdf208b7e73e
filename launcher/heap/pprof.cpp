// The field numbers are those of pprof's profile.proto.
#include <string_view>

#include "heap/renderings.h"

namespace causal::heap {
namespace {

class Message {
 public:
  Message& number(int field, std::uint64_t value) {
    varint(static_cast<std::uint64_t>(field) << 3);
    varint(value);
    return *this;
  }

  Message& text(int field, std::string_view value) {
    varint(static_cast<std::uint64_t>(field) << 3 | 2);
    varint(value.size());
    bytes_ += value;
    return *this;
  }

  Message& message(int field, const Message& value) { return text(field, value.bytes_); }
  const std::string& bytes() const { return bytes_; }

 private:
  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }

  std::string bytes_;
};

enum ProfileField {
  kSampleType = 1,
  kSample,
  kMapping,
  kLocation,
  kFunction,
  kStringTable,
  kTime = 9,
  kDuration,
  kPeriodType,
  kPeriod,
  kDefaultSampleType = 14,
};

class Profile {
 public:
  Profile(const Analysis& analysis, const Moment& moment) : analysis_(analysis) {
    const Recording& recording = analysis.recording();
    string("");
    mapping(recording.processes[moment.process].program);  // The first is taken for the executable.
    profile_.message(kSampleType, value_type("alloc_objects", "count"));
    profile_.message(kSampleType, value_type("alloc_space", "bytes"));
    profile_.message(kSampleType, value_type("inuse_objects", "count"));
    profile_.message(kSampleType, value_type("inuse_space", "bytes"));
    profile_.message(kPeriodType, value_type("space", "bytes"));
    profile_.number(kDefaultSampleType, string("inuse_space"));
    profile_.number(kPeriod, recording.header.sample_bytes);
    profile_.number(kTime, recording.header.started.count());
    profile_.number(kDuration, moment.snapshot->elapsed.count());
    for (const auto& [stack, sums] : analysis.heap_at(moment).stacks) add_sample(stack, analysis.figures(sums));
  }

  const std::string& bytes() const { return profile_.bytes(); }

 private:
  // The id of `key`, from 1. For a new one, `describe` completes the message that defines it.
  template <typename Key, typename Describe>
  std::uint64_t intern(std::map<Key, std::uint64_t>& ids, const Key& key, ProfileField field,
                       const Describe& describe) {
    const auto [place, is_new] = ids.try_emplace(key, ids.size() + 1);
    if (is_new) {
      Message definition;
      describe(definition.number(1, place->second));
      profile_.message(field, definition);
    }
    return place->second;
  }

  std::uint64_t string(const std::string& text) {
    const auto [place, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) profile_.text(kStringTable, text);
    return place->second;
  }

  Message value_type(const std::string& type, const std::string& unit) {
    return Message().number(1, string(type)).number(2, string(unit));
  }

  // Marked as having functions, files, lines and inlined frames, so that pprof does not look for the binary.
  std::uint64_t mapping(const std::string& binary) {
    return intern(mappings_, binary, kMapping, [&](Message& message) {
      message.number(5, string(binary)).number(7, 1).number(8, 1).number(9, 1).number(10, 1);
    });
  }

  std::uint64_t function(const Frame& frame) {
    const std::pair key(string(label_of(frame)), string(frame.file));
    return intern(functions_, key, kFunction,
                  [&](Message& message) { message.number(2, key.first).number(4, key.second); });
  }

  // `frames` are those of one instruction: what was inlined, and then the function that it is in.
  std::uint64_t location(const std::vector<std::uint32_t>& frames) {
    return intern(locations_, frames, kLocation, [&](Message& message) {
      const std::vector<Frame>& all = analysis_.recording().frames;
      message.number(2, mapping(all[frames.back()].binary));
      for (const std::uint32_t index : frames) {
        const Frame& frame = all[index];
        message.message(4, Message().number(1, function(frame)).number(2, frame.line).number(3, frame.column));
      }
    });
  }

  void add_sample(Stack stack, const Figures& figures) {
    Message sample;
    std::vector<std::uint32_t> frames;
    do {
      const Node node = analysis_.recording().nodes[stack];
      frames.push_back(node.frame);
      if (!analysis_.frame_of(stack).inlined || node.caller == kNoStack) {
        sample.number(1, location(frames));
        frames.clear();
      }
      stack = node.caller;
    } while (stack != kNoStack);
    sample.number(2, figures.allocated_blocks).number(2, figures.allocated.value);
    profile_.message(kSample, sample.number(2, figures.live_blocks).number(2, figures.live.value));
  }

  const Analysis& analysis_;
  Message profile_;
  std::map<std::string, std::uint64_t> strings_;
  std::map<std::string, std::uint64_t> mappings_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> functions_;
  std::map<std::vector<std::uint32_t>, std::uint64_t> locations_;
};

}  // namespace

std::string to_pprof(const Analysis& analysis, const Moment& moment) { return Profile(analysis, moment).bytes(); }

}  // namespace causal::heap
