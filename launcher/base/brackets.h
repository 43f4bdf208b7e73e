// Brackets in the names of C++ and Rust functions.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace causal {

// One past the bracket that closes the one at `start`, or npos.
inline std::size_t group_end(std::string_view text, std::size_t start, char close) {
  int depth = 0;
  for (std::size_t i = start; i < text.size(); ++i) {
    if (text[i] == text[start]) ++depth;
    if (text[i] == close && !(close == '>' && text[i - 1] == '-') && --depth == 0) return i + 1;
  }
  return std::string_view::npos;
}

// Rust's `<Type as Trait>::method` becomes `Type::method`.
inline std::string without_template_arguments(std::string_view name) {
  std::string plain;
  std::size_t i = 0;
  if (const std::size_t end = name.starts_with('<') ? group_end(name, 0, '>') : std::string_view::npos;
      end != std::string_view::npos) {
    plain = without_template_arguments(name.substr(1, std::min(name.find(" as "), end - 1) - 1));
    i = end;
  }
  while (i < name.size()) {
    if (name.substr(i).starts_with("operator<")) {
      const std::size_t end = std::min(name.find_first_not_of("<=>", i + 8), name.size());
      plain += name.substr(i, end - i);
      i = end;
    } else if (name[i] == '<') {
      if (plain.ends_with("::")) plain.resize(plain.size() - 2);
      if (plain.ends_with(' ')) plain.pop_back();
      i = group_end(name, i, '>');
    } else {
      plain += name[i++];
    }
  }
  return plain;
}

}  // namespace causal
