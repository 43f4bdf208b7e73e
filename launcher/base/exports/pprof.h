// Builds a profile for pprof.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace causal::exports {

class Pprof {
 public:
  struct ValueType {
    std::string type, unit;
  };

  struct Header {
    std::vector<ValueType> types;  // Of each sample's values.
    std::string default_type;
    std::string program;
    std::chrono::nanoseconds start{};  // Since the epoch.
    std::chrono::nanoseconds duration{};
  };

  struct Frame {
    std::string function, file, binary;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    bool inlined = false;  // Into the next frame.
  };

  explicit Pprof(const Header& header);

  void set_period(const ValueType& type, std::int64_t period);
  // `stack` is innermost first.
  void add(const std::vector<Frame>& stack, const std::vector<std::int64_t>& values,
           const std::map<std::string, std::string>& labels = {});

  // Throws Error if the file cannot be written, or is of another kind.
  void write(const std::string& path) const;

 private:
  using Line = std::tuple<std::uint64_t, std::uint32_t, std::uint32_t>;  // A function's id, a line and a column.

  template <typename Describe>
  void add_message(int field, const Describe& describe);
  template <typename Key, typename Describe>
  std::uint64_t intern(std::map<Key, std::uint64_t>& ids, const Key& key, int field, const Describe& describe);
  void add_value_type(int field, const ValueType& type);
  std::uint64_t string(const std::string& text);
  std::uint64_t mapping(const std::string& binary);
  std::uint64_t function(const Frame& frame);
  std::uint64_t location(const std::string& binary, const std::vector<Line>& lines);

  std::string bytes_;
  std::map<std::string, std::uint64_t> strings_;
  std::map<std::string, std::uint64_t> mappings_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> functions_;
  std::map<std::pair<std::uint64_t, std::vector<Line>>, std::uint64_t> locations_;
};

}  // namespace causal::exports
