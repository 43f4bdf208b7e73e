#include "profile/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/json/json.h"

namespace causal::profile {
namespace {

constexpr std::size_t kLongestText = 16 << 10;
constexpr std::size_t kLongestList = 256 << 10;

// The older spelling has no escapes, so control characters travel as their pictures, U+2400 to U+241F.
constexpr std::string_view kPicturePrefix = "\xe2\x90";

std::string with_pictures(std::string_view text) {
  std::string spelled;
  for (const char c : text) {
    const bool control = static_cast<unsigned char>(c) < 0x20;
    if (control) spelled += kPicturePrefix;
    spelled += control ? static_cast<char>(0x80 | c) : c;
  }
  return spelled;
}

void assign_without_pictures(std::string& text, std::string_view spelled) {
  text.clear();
  for (std::size_t at = 0; (at = spelled.find(kPicturePrefix)) < spelled.size() && at + 2 < spelled.size();) {
    const bool picture = (spelled[at + 2] & 0xe0) == 0x80;
    text += spelled.substr(0, picture ? at : at + 3);
    if (picture) text += static_cast<char>(spelled[at + 2] & 0x1f);
    spelled.remove_prefix(at + 3);
  }
  text += spelled;
}

std::optional<long double> parse_number(std::string_view text) {
  while (text.ends_with(' ')) text.remove_suffix(1);
  const char* end = text.data() + text.size();
  const auto parses = [&](auto& value) {
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return error == std::errc() && stop == end;
  };
  if (std::uint64_t whole = 0; parses(whole)) return whole;
  if (double real = 0; parses(real) && std::isfinite(real)) return real;
  return std::nullopt;
}

template <typename Visit>
void for_each_piece(std::string_view text, char separator, Visit visit) {
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    visit(piece);
    text.remove_prefix(std::min(text.size(), piece.size() + 1));
  }
}

}  // namespace

RecordBuilder::RecordBuilder(Format format, std::string_view type)
    : json_(format == Format::kJsonLines), line_(json_ ? fmt::format(R"({{"type":"{}")", type) : std::string(type)) {}

RecordBuilder& RecordBuilder::field(std::string_view key, std::string_view spelled) {
  if (json_) {
    line_ += fmt::format(R"(,"{}":{})", key, spelled);
  } else {
    std::string dashed(key);
    std::replace(dashed.begin(), dashed.end(), '_', '-');
    line_ += fmt::format("\t{}={}", dashed, spelled);
  }
  return *this;
}

std::string RecordBuilder::spell(std::string_view value) const {
  value = value.substr(0, kLongestText);
  return json_ ? compact_json(value) : with_pictures(value);
}

RecordBuilder& RecordBuilder::text(std::string_view key, std::string_view value) {
  return value.empty() ? *this : field(key, spell(value));
}

RecordBuilder& RecordBuilder::integer(std::string_view key, std::int64_t value) {
  return field(key, std::to_string(value));
}

RecordBuilder& RecordBuilder::real(std::string_view key, double value) {
  return field(key, fmt::format("{:.6g}", std::isfinite(value) ? value : 0));
}

RecordBuilder& RecordBuilder::texts(std::string_view key, const std::vector<std::string>& values) {
  std::string list;
  for (const std::string& value : values) {
    if (line_.size() + list.size() > kLongestList) break;
    if (json_) {
      list += (list.empty() ? "" : ",") + spell(value);
    } else {
      field(key, spell(value));
    }
  }
  return list.empty() ? *this : field(key, '[' + list + ']');
}

RecordBuilder& RecordBuilder::integers(std::string_view key, const std::vector<std::int64_t>& values) {
  std::string list;
  for (const std::int64_t value : values) list += (list.empty() ? "" : ",") + std::to_string(value);
  return list.empty() ? *this : field(key, json_ ? '[' + list + ']' : list);
}

std::string RecordBuilder::line() const { return line_ + (json_ ? "}\n" : "\n"); }

// Keeps the members of the outermost object and the elements of its arrays. Inner objects are unknown fields.
class ParsedRecord::JsonEvents {
 public:
  explicit JsonEvents(ParsedRecord& record) : record_(record) {}

  bool key(std::string& key) {
    if (depth_ == 1) key_ = key;
    return true;
  }
  bool string(std::string& value) {
    if (depth_ == 1) record_.add(key_).text = value;
    return true;
  }
  bool number_integer(std::int64_t value) { return number(value); }
  bool number_unsigned(std::uint64_t value) { return number(value); }
  bool number_float(double value, const std::string&) { return number(value); }
  bool start_object(std::size_t) { return ++depth_ > 0; }
  bool end_object() { return --depth_ >= 0; }
  static bool null() { return true; }
  static bool boolean(bool) { return true; }
  static bool binary(nlohmann::json::binary_t&) { return true; }
  static bool start_array(std::size_t) { return true; }
  static bool end_array() { return true; }
  static bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception&) { return false; }

 private:
  bool number(long double value) {
    if (depth_ == 1) record_.add(key_).number = value;
    return true;
  }

  ParsedRecord& record_;
  std::string key_;
  int depth_ = 0;
};

bool ParsedRecord::parse(std::string_view line) {
  used_ = 0;
  if (line.starts_with('{')) {
    JsonEvents events(*this);
    if (!nlohmann::json::sax_parse(line.begin(), line.end(), &events)) return false;
    type_ = text("type");
  } else if (!parse_legacy(line)) {
    return false;
  }
  std::replace(type_.begin(), type_.end(), '_', '-');
  return !type_.empty();
}

bool ParsedRecord::parse_legacy(std::string_view line) {
  type_ = line.substr(0, line.find('\t'));
  for_each_piece(line.substr(type_.size()), '\t', [&](std::string_view piece) {
    const std::size_t equals = piece.find('=');
    if (equals == std::string_view::npos) return;
    assign_without_pictures(add(piece.substr(0, equals)).text, piece.substr(equals + 1));
  });
  return used_ > 0;
}

ParsedRecord::Field& ParsedRecord::add(std::string_view key) {
  if (used_ == fields_.size()) fields_.emplace_back();
  Field& field = fields_[used_++];
  field.key = key;
  std::replace(field.key.begin(), field.key.end(), '-', '_');
  field.text.clear();
  field.number.reset();
  return field;
}

const ParsedRecord::Field* ParsedRecord::find(std::string_view key) const {
  for (std::size_t i = 0; i < used_; ++i) {
    if (fields_[i].key == key) return &fields_[i];
  }
  return nullptr;
}

std::string_view ParsedRecord::text(std::string_view key) const {
  const Field* field = find(key);
  return field != nullptr ? std::string_view(field->text) : std::string_view();
}

std::optional<long double> ParsedRecord::number(std::string_view key) const {
  const Field* field = find(key);
  if (field == nullptr) return std::nullopt;
  return field->number ? field->number : parse_number(field->text);
}

std::vector<std::string> ParsedRecord::texts(std::string_view key) const {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < used_; ++i) {
    if (fields_[i].key == key) values.push_back(fields_[i].text);
  }
  return values;
}

std::vector<double> ParsedRecord::numbers(std::string_view key) const {
  std::vector<double> values;
  const auto keep = [&](std::optional<long double> value) {
    if (value) values.push_back(static_cast<double>(*value));
  };
  for (std::size_t i = 0; i < used_; ++i) {
    if (fields_[i].key != key) continue;
    keep(fields_[i].number);
    for_each_piece(fields_[i].text, ',', [&](std::string_view piece) { keep(parse_number(piece)); });
  }
  return values;
}

}  // namespace causal::profile
