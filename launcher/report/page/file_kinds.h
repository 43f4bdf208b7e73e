// What `causal plot` may replace, and who may read what it writes.
#pragma once

#include <string>
#include <vector>

#include "base/files/output_file.h"

namespace causal::page {

FileKind page_kind();

// `format` is the report's own field, such as "causal-report".
FileKind json_report_kind(const std::string& format);

// The permissions for `output` that let nobody read it who cannot read all of `inputs`. "-" is standard input.
mode_t mode_within(const std::vector<std::string>& inputs, const std::string& output);

}  // namespace causal::page
