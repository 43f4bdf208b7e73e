#include "profile/lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace causal::profile {
namespace {

constexpr std::size_t kChunk = 256 << 10;
// A file system leaves zeros where a crash lost data, and some editors end a file with Ctrl-Z.
constexpr std::string_view kPadding(" \t\0\x1a", 4);
// The same, and the bytes of a byte order mark. No record begins with one of them.
constexpr std::string_view kLeadIn(" \t\0\x1a\xef\xbb\xbf", 7);

}  // namespace

std::optional<std::string_view> Lines::next() {
  while (const std::optional<std::string_view> line = next_raw()) {
    const std::size_t first = line->find_first_not_of(kLeadIn);
    if (first != std::string_view::npos) return line->substr(first, line->find_last_not_of(kPadding) + 1 - first);
  }
  return std::nullopt;
}

std::optional<std::string_view> Lines::next_raw() {
  if (start_ == buffer_.size() && !refill()) return std::nullopt;
  if (after_return_ && buffer_[start_] == '\n') ++start_;
  ++number_;
  std::size_t length = 0;
  do {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    length =
        std::find_if(rest.begin() + length, rest.end(), [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    if (length > kLongestRecord) {
      throw Error(fmt::format("line {} of {} is longer than 1 MB, the limit for a record", number_, name_),
                  "If the file is a profile, delete that line: no run writes one so long.");
    }
  } while (start_ + length == buffer_.size() && refill());
  const std::string_view line = std::string_view(buffer_).substr(start_, length);
  start_ = std::min(buffer_.size(), start_ + length + 1);
  after_return_ = start_ > 0 && buffer_[start_ - 1] == '\r';
  return line;
}

bool Lines::refill() {
  buffer_.erase(0, start_);
  start_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + kChunk);
  stream_.read(&buffer_[kept], kChunk);
  buffer_.resize(kept + static_cast<std::size_t>(stream_.gcount()));
  if (stream_.bad()) throw Error(fmt::format("cannot read {}", name_), "Check the file and the disk that holds it.");
  return buffer_.size() > kept;
}

}  // namespace causal::profile
