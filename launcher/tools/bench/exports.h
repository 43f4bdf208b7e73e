// Results as files, with hyperfine's fields.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "base/files/output_file.h"
#include "tools/bench/display.h"
#include "tools/bench/results.h"

namespace causal::bench {

enum class Format { kJson, kCsv, kMarkdown, kAsciiDoc, kOrgMode };

// Recognises the format as hyperfine writes it too.
FileKind file_kind(Format format);

nlohmann::ordered_json results_json(const Results& results);
std::string exported(const Results& results, Format format, const Presentation& presentation);

}  // namespace causal::bench
