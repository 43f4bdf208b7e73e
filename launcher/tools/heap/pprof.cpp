// The field numbers are those of pprof's profile.proto.
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <string_view>

#include "tools/heap/renderings.h"

namespace causal::heap {
namespace {

using Message = protozero::pbf_writer;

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
    add_value_type(kSampleType, "alloc_objects", "count");
    add_value_type(kSampleType, "alloc_space", "bytes");
    add_value_type(kSampleType, "inuse_objects", "count");
    add_value_type(kSampleType, "inuse_space", "bytes");
    add_value_type(kPeriodType, "space", "bytes");
    mapping(recording.processes[moment.process].program);  // The first is taken for the executable.
    profile_.add_uint64(kDefaultSampleType, string("inuse_space"));
    profile_.add_int64(kPeriod, recording.header.sample_bytes);
    profile_.add_int64(kTime, recording.header.started.count());
    profile_.add_int64(kDuration, moment.snapshot->elapsed.count());
    for (const auto& [stack, sums] : analysis.heap_at(moment).stacks) add_sample(stack, analysis.figures(sums));
  }

  const std::string& bytes() const { return bytes_; }

 private:
  // The message is built apart, since describing it may add strings and other definitions to the profile.
  template <typename Describe>
  void add(ProfileField field, const Describe& describe) {
    std::string bytes;
    Message message(bytes);
    describe(message);
    profile_.add_message(field, bytes);
  }

  // The id of `key`, from 1. For a new one, `describe` completes the message that defines it.
  template <typename Key, typename Describe>
  std::uint64_t intern(std::map<Key, std::uint64_t>& ids, const Key& key, ProfileField field,
                       const Describe& describe) {
    const auto [place, is_new] = ids.try_emplace(key, ids.size() + 1);
    const std::uint64_t id = place->second;
    if (is_new) {
      add(field, [&](Message& message) {
        message.add_uint64(1, id);
        describe(message);
      });
    }
    return id;
  }

  std::uint64_t string(const std::string& text) {
    const auto [place, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) profile_.add_string(kStringTable, text);
    return place->second;
  }

  void add_value_type(ProfileField field, const std::string& type, const std::string& unit) {
    add(field, [&](Message& message) {
      message.add_uint64(1, string(type));
      message.add_uint64(2, string(unit));
    });
  }

  // Marked as having functions, files, lines and inlined frames, so that pprof does not look for the binary.
  std::uint64_t mapping(const std::string& binary) {
    return intern(mappings_, binary, kMapping, [&](Message& message) {
      message.add_uint64(5, string(binary));
      for (const int field : {7, 8, 9, 10}) message.add_bool(field, true);
    });
  }

  std::uint64_t function(const Frame& frame) {
    const std::pair key(string(label_of(frame)), string(frame.file));
    return intern(functions_, key, kFunction, [&](Message& message) {
      message.add_uint64(2, key.first);
      message.add_uint64(4, key.second);
    });
  }

  // `frames` are those of one instruction: what was inlined, and then the function that it is in.
  std::uint64_t location(const std::vector<std::uint32_t>& frames) {
    return intern(locations_, frames, kLocation, [&](Message& message) {
      const std::vector<Frame>& all = analysis_.recording().frames;
      message.add_uint64(2, mapping(all[frames.back()].binary));
      for (const std::uint32_t index : frames) {
        Message line(message, 4);
        line.add_uint64(1, function(all[index]));
        line.add_uint64(2, all[index].line);
        line.add_uint64(3, all[index].column);
      }
    });
  }

  void add_sample(Stack stack, const Figures& figures) {
    std::vector<std::uint64_t> locations;
    std::vector<std::uint32_t> frames;
    do {
      const Node node = analysis_.recording().nodes[stack];
      frames.push_back(node.frame);
      if (!analysis_.frame_of(stack).inlined || node.caller == kNoStack) {
        locations.push_back(location(frames));
        frames.clear();
      }
      stack = node.caller;
    } while (stack != kNoStack);
    const std::array values{figures.allocated_blocks, figures.allocated.value, figures.live_blocks, figures.live.value};
    add(kSample, [&](Message& message) {
      message.add_packed_uint64(1, locations.begin(), locations.end());
      message.add_packed_int64(2, values.begin(), values.end());
    });
  }

  const Analysis& analysis_;
  std::string bytes_;
  Message profile_{bytes_};
  std::map<std::string, std::uint64_t> strings_;
  std::map<std::string, std::uint64_t> mappings_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> functions_;
  std::map<std::vector<std::uint32_t>, std::uint64_t> locations_;
};

}  // namespace

std::string to_pprof(const Analysis& analysis, const Moment& moment) { return Profile(analysis, moment).bytes(); }

// Every profile's table of strings starts with an empty one.
bool starts_as_pprof(std::string_view bytes) {
  try {
    protozero::pbf_reader profile(bytes.data(), bytes.size());
    while (profile.next() && profile.tag() <= kDefaultSampleType) {
      if (profile.tag() == kStringTable)
        return profile.wire_type() == protozero::pbf_wire_type::length_delimited && profile.get_view().empty();
      profile.skip();
    }
  } catch (const protozero::exception&) {
  }
  return false;
}

}  // namespace causal::heap
