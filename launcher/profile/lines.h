// Splits a stream into lines, however it was saved: LF, CRLF or CR, with or without byte order marks.
#pragma once

#include <cstddef>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

namespace causal::profile {

inline constexpr std::size_t kLongestRecord = 1'000'000;

class Lines {
 public:
  // `name` is what errors call the stream.
  Lines(std::istream& stream, std::string name) : stream_(stream), name_(std::move(name)) {}

  // The next line that is not blank, without what pads it, valid until the next call. Throws Error if it is too long.
  std::optional<std::string_view> next();

  // Of the line last returned, from 1.
  std::size_t number() const { return number_; }

 private:
  std::optional<std::string_view> next_raw();
  bool refill();

  std::istream& stream_;
  std::string name_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
  bool after_return_ = false;
};

}  // namespace causal::profile
