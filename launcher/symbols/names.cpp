#include "symbols/names.h"

#define HAVE_DECL_BASENAME 1  // Else libiberty declares a basename that clashes with the C library's.
#include <libiberty/demangle.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <memory>

#include "base/brackets.h"
#include "symbols/path_parts.h"

namespace causal::symbols {
namespace {

constexpr auto kNone = std::string_view::npos;
constexpr std::array<std::string_view, 5> kPieceSuffixes{".cold", ".part", "._omp_fn", ".omp_outlined",
                                                         ".omp_outlined_debug__"};
constexpr std::array<std::string_view, 8> kCloneSuffixes{".constprop",  ".isra",   ".lto_priv",    ".llvm",
                                                         ".localalias", ".__uniq", ".specialized", ".argelim"};

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0; }

// Rust's older mangling writes `::` as `..`, so a dot that follows another starts no suffix.
template <std::size_t N>
std::size_t find_suffix(std::string_view symbol, const std::array<std::string_view, N>& suffixes) {
  for (std::size_t dot = symbol.find('.', 1); dot != kNone; dot = symbol.find('.', dot + 1)) {
    const std::string_view word = symbol.substr(dot, symbol.find('.', dot + 1) - dot);
    if (symbol[dot - 1] != '.' && std::find(suffixes.begin(), suffixes.end(), word) != suffixes.end()) return dot;
  }
  return kNone;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != kNone; at = text.find(from, at + to.size())) text.replace(at, from.size(), to);
}

// The demangler keeps the parameters of a lambda, and of a function that encloses the name.
void drop_inner_parameters(std::string& name) {
  for (std::size_t open = name.find('('); open != kNone; open = name.find('(', open + 1)) {
    std::size_t end = group_end(name, open, ')');
    if (end == kNone) return;
    if (std::string_view(name).substr(0, open).ends_with("operator")) continue;
    for (const std::string_view qualifier : {" const", " volatile", " &&", " &"}) {
      if (name.compare(end, qualifier.size(), qualifier) == 0) end += qualifier.size();
    }
    if (name.compare(end, 2, "::") == 0 || name.compare(end, 1, "#") == 0) name.erase(open, end - open);
  }
}

// Clang calls the lambdas of a function that is not inline $_0, $_1 and so on.
void rename_clang_lambdas(std::string& name) {
  for (std::size_t at = name.find("$_"); at != kNone; at = name.find("$_", at + 1)) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at + 2), name.size());
    if (end == at + 2 || end > at + 8 || (at > 0 && is_word(name[at - 1]))) continue;
    const int number = std::stoi(name.substr(at + 2, end - at - 2)) + 1;
    name.replace(at, end - at, std::string(kLambdaPrefix) + "#" + std::to_string(number) + "}");
  }
}

std::string simplify_cpp(std::string name) {
  replace_all(name, "(anonymous namespace)::", "");
  for (std::size_t at = name.find("[abi:"); at != kNone; at = name.find("[abi:", at)) {
    name.erase(at, group_end(name, at, ']') - at);
  }
  drop_inner_parameters(name);
  rename_clang_lambdas(name);
  replace_all(name, "}::operator()", "}");
  return name;
}

// Compilers and people disagree on `> >` and `int *`.
std::string without_spaces(std::string_view name) {
  std::string dense(name);
  std::erase(dense, ' ');
  return dense;
}

}  // namespace

std::string readable_name(std::string_view symbol) {
  const std::size_t end =
      std::min({symbol.find('@'), find_suffix(symbol, kPieceSuffixes), find_suffix(symbol, kCloneSuffixes)});
  std::string name(symbol.substr(0, end));
  if (!name.starts_with("_Z") && !name.starts_with("_R")) return name;
  using Text = std::unique_ptr<char, decltype(&std::free)>;
  // Rust's older mangling is also valid C++, so it goes first.
  if (const Text rust{rust_demangle(name.c_str(), DMGL_NO_OPTS), std::free}) return rust.get();
  if (const Text cpp{cplus_demangle_v3(name.c_str(), DMGL_ANSI), std::free}) return simplify_cpp(cpp.get());
  return name;
}

bool is_split_piece(std::string_view symbol) { return find_suffix(symbol, kPieceSuffixes) != kNone; }

NameQuery::NameQuery(std::string_view text) {
  std::string name = readable_name(text);
  if (name.ends_with("()") && !name.ends_with("operator()")) name.resize(name.size() - 2);
  text_ = without_spaces(name);
  const std::string plain = without_template_arguments(name);
  const std::string last = plain.substr(plain.rfind(':') + 1);
  // Operators, destructors and lambdas are not spelled out in a mangled name, nor are Rust's accents.
  const auto is_spelled_out = [](char c) { return is_word(c) && (c & 0x80) == 0; };
  if (std::all_of(last.begin(), last.end(), is_spelled_out)) identifier_ = last;
}

bool NameQuery::matches(std::string_view name) const {
  return !text_.empty() && (ends_with_components(without_spaces(name), text_, "::") ||
                            ends_with_components(without_spaces(without_template_arguments(name)), text_, "::"));
}

}  // namespace causal::symbols
