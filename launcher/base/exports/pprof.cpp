// The field numbers are those of pprof's profile.proto.
#include "base/exports/pprof.h"

#include <fmt/format.h>

#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/error.h"
#include "base/files/gzip_file.h"
#include "base/files/output_file.h"

namespace causal::exports {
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

}  // namespace

// The message is built apart, since describing it may add strings and other definitions to the profile.
template <typename Describe>
void Pprof::add_message(int field, const Describe& describe) {
  std::string bytes;
  Message message(bytes);
  describe(message);
  Message(bytes_).add_message(field, bytes);
}

// The id of `key`, from 1. For a new one, `describe` completes the message that defines it.
template <typename Key, typename Describe>
std::uint64_t Pprof::intern(std::map<Key, std::uint64_t>& ids, const Key& key, int field, const Describe& describe) {
  const auto [place, is_new] = ids.try_emplace(key, ids.size() + 1);
  const std::uint64_t id = place->second;
  if (is_new) {
    add_message(field, [&](Message& message) {
      message.add_uint64(1, id);
      describe(message);
    });
  }
  return id;
}

std::uint64_t Pprof::string(const std::string& text) {
  const auto [place, is_new] = strings_.try_emplace(text, strings_.size());
  if (is_new) Message(bytes_).add_string(kStringTable, text);
  return place->second;
}

void Pprof::add_value_type(int field, const ValueType& type) {
  add_message(field, [&](Message& message) {
    message.add_uint64(1, string(type.type));
    message.add_uint64(2, string(type.unit));
  });
}

// Marked as having functions, files, lines and inlined frames, so that pprof does not look for the binary.
std::uint64_t Pprof::mapping(const std::string& binary) {
  return intern(mappings_, binary, kMapping, [&](Message& message) {
    message.add_uint64(5, string(binary));
    for (const int field : {7, 8, 9, 10}) message.add_bool(field, true);
  });
}

std::uint64_t Pprof::function(const Frame& frame) {
  const std::pair key(string(frame.function), string(frame.file));
  return intern(functions_, key, kFunction, [&](Message& message) {
    message.add_uint64(2, key.first);
    message.add_uint64(4, key.second);
  });
}

// `lines` are those of one instruction: what was inlined, and then the function that it is in.
std::uint64_t Pprof::location(const std::string& binary, const std::vector<Line>& lines) {
  const std::pair key(mapping(binary), lines);
  return intern(locations_, key, kLocation, [&](Message& message) {
    message.add_uint64(2, key.first);
    for (const auto& [function, number, column] : lines) {
      Message line(message, 4);
      line.add_uint64(1, function);
      line.add_uint64(2, number);
      line.add_uint64(3, column);
    }
  });
}

Pprof::Pprof(const Header& header) {
  string("");
  for (const ValueType& type : header.types) add_value_type(kSampleType, type);
  mapping(header.program);  // The first is taken for the executable.
  const std::uint64_t default_type = string(header.default_type);
  Message profile(bytes_);
  profile.add_uint64(kDefaultSampleType, default_type);
  profile.add_int64(kTime, header.start.count());
  profile.add_int64(kDuration, header.duration.count());
}

void Pprof::set_period(const ValueType& type, std::int64_t period) {
  add_value_type(kPeriodType, type);
  Message(bytes_).add_int64(kPeriod, period);
}

void Pprof::add(const std::vector<Frame>& stack, const std::vector<std::int64_t>& values,
                const std::map<std::string, std::string>& labels) {
  std::vector<std::uint64_t> locations;
  std::vector<Line> lines;
  for (const Frame& frame : stack) {
    lines.emplace_back(function(frame), frame.line, frame.column);
    if (frame.inlined && &frame != &stack.back()) continue;
    locations.push_back(location(frame.binary, lines));
    lines.clear();
  }
  add_message(kSample, [&](Message& message) {
    message.add_packed_uint64(1, locations.begin(), locations.end());
    message.add_packed_int64(2, values.begin(), values.end());
    for (const auto& [key, value] : labels) {
      Message label(message, 3);
      label.add_uint64(1, string(key));
      label.add_uint64(2, string(value));
    }
  });
}

void Pprof::write(const std::string& path) const {
  OutputFile output(
      path, {"a pprof profile", [](const std::string& old) { return starts_as_pprof(unpacked_start_of(old)); }});
  GzipFile file = write_gzip(output.descriptor());
  if (!file || gzfwrite(bytes_.data(), 1, bytes_.size(), file.get()) != bytes_.size() ||
      gzclose(file.release()) != Z_OK) {
    throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)), "Name another file, or make room.");
  }
  output.commit();
}

}  // namespace causal::exports
