// The two spellings of a record: a JSON object, or Coz's older type followed by tab-separated key=value fields.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/writer.h"

namespace causal::profile {

// Spells one record. Overlong text is cut, so that no record passes the reader's limit.
class RecordBuilder {
 public:
  RecordBuilder(Format format, std::string_view type);

  RecordBuilder& text(std::string_view key, std::string_view value);  // Left out if empty.
  RecordBuilder& integer(std::string_view key, std::int64_t value);
  RecordBuilder& real(std::string_view key, double value);
  RecordBuilder& texts(std::string_view key, const std::vector<std::string>& values);
  RecordBuilder& integers(std::string_view key, const std::vector<std::int64_t>& values);

  // With its newline.
  std::string line() const;

 private:
  RecordBuilder& field(std::string_view key, std::string_view spelled);
  std::string spell(std::string_view value) const;

  bool json_;
  std::string line_;
};

// The fields of one line, in either spelling. It is reused from line to line, to keep its storage.
class ParsedRecord {
 public:
  // False if the line is in neither spelling.
  bool parse(std::string_view line);

  // With dashes, however the file spells it. Keys are looked up with underscores.
  std::string_view type() const { return type_; }

  bool has(std::string_view key) const { return find(key) != nullptr; }
  std::string_view text(std::string_view key) const;  // Empty if missing.
  // A long double holds every 64-bit integer. Never NaN or infinite.
  std::optional<long double> number(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;
  std::vector<double> numbers(std::string_view key) const;

 private:
  // A JSON array becomes one field for each element.
  struct Field {
    std::string key;
    std::string text;
    std::optional<long double> number;
  };
  class JsonEvents;

  bool parse_legacy(std::string_view line);
  Field& add(std::string_view key);
  const Field* find(std::string_view key) const;

  std::string type_;
  std::vector<Field> fields_;
  std::size_t used_ = 0;
};

}  // namespace causal::profile
