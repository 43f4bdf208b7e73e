#include "symbols/function_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "symbols/names.h"

namespace causal::symbols {
namespace {

Dwarf_Die follow(Dwarf_Die die, unsigned link) {
  constexpr int kLongestChain = 16;  // A damaged file may hold a cycle.
  for (int i = 0; i < kLongestChain; ++i) {
    const auto next = reference_of(die, link);
    if (!next) break;
    die = *next;
  }
  return die;
}

std::string_view linkage_name(Dwarf_Die function) {
  const std::string_view name = text_of(function, DW_AT_linkage_name);
  return name.empty() ? text_of(function, DW_AT_MIPS_linkage_name) : name;
}

bool is_c(Dwarf_Die die) {
  Dwarf_Die unit;
  const int language = dwarf_srclang(dwarf_diecu(&die, &unit, nullptr, nullptr));
  return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

bool is_closure(Dwarf_Die scope) {
  const std::string_view name = text_of(scope, DW_AT_name);
  return (tag_of(scope) == DW_TAG_structure_type || tag_of(scope) == DW_TAG_class_type) &&
         (name.empty() || name.starts_with("<lambda") || name.starts_with("._anon"));
}

// Where the name of the lambda begins, if `name` is that of a lambda and not of something that only mentions one.
std::size_t own_lambda(std::string_view name) {
  std::size_t found = std::string_view::npos;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    depth += static_cast<int>(name[i] == '<') - static_cast<int>(name[i] == '>');
    if (depth != 0) continue;
    if (name[i] == ':') found = std::string_view::npos;
    if (name.substr(i).starts_with(kLambdaPrefix)) found = i;
  }
  return found;
}

std::string lambda_name(std::string_view qualifier, std::uint32_t line) {
  return fmt::format("{}{}:{}}}", qualifier, kLambdaPrefix, line);
}

}  // namespace

Dwarf_Die origin_of(Dwarf_Die function) { return follow(function, DW_AT_abstract_origin); }

const FunctionName& FunctionNames::of(Dwarf_Die function) {
  const Dwarf_Die origin = origin_of(function);
  // The entry is made first, so that a cycle of enclosing functions ends at it.
  const auto [entry, is_new] = names_.try_emplace(origin.addr);
  FunctionName& name = entry->second;
  if (is_new) name = describe(origin);
  return name;
}

FunctionName FunctionNames::describe(Dwarf_Die function) {
  FunctionName result;
  locate(function, result);
  const std::string_view mangled = linkage_name(function);
  const std::string_view plain = text_of(function, DW_AT_name);
  const bool is_call_operator = plain.starts_with("operator()");
  const bool is_mangled = mangled.starts_with("_Z") || mangled.starts_with("_R");
  result.name = readable_name(is_mangled || plain.empty() ? mangled : plain);
  // Before version 17, Clang gives all OpenMP regions the same name, and no link to their function.
  if (plain.starts_with(".omp_outlined.")) result.name = fmt::format("{{parallel:{}}}", result.line);
  const bool is_generated = plain.starts_with('.') || is_split_piece(plain);
  if ((is_mangled && !is_call_operator) || plain.empty() || is_generated || is_c(function)) return result;

  // GCC gives no linkage name to what is private to a unit, and no line to a lambda's operator.
  std::vector<Dwarf_Die> scopes = enclosing_scopes(follow(function, DW_AT_specification));
  const bool is_lambda = is_call_operator && !scopes.empty() && is_closure(scopes.back());
  if (is_lambda) {
    if (result.line == 0) locate(scopes.back(), result);
    scopes.pop_back();
  }
  if (!is_mangled) {
    result.name = is_lambda ? lambda_name(qualifier(scopes), result.line) : qualifier(scopes) + result.name;
  } else if (const std::size_t start = own_lambda(result.name); start != std::string::npos && result.line != 0) {
    result.name = lambda_name(result.name.substr(0, start), result.line);
  }
  return result;
}

void FunctionNames::locate(Dwarf_Die die, FunctionName& result) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_line, &attribute), &value) == 0) {
    result.line = static_cast<std::uint32_t>(value);
  }
  // With LTO or dwz the attribute may come from another unit, whose table it then refers to.
  if (dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute), &value) == 0) {
    result.file = files_.path(attribute.cu, value);
  }
}

std::string FunctionNames::qualifier(const std::vector<Dwarf_Die>& scopes) {
  std::string text;
  for (const Dwarf_Die& scope : scopes) {
    if (tag_of(scope) == DW_TAG_subprogram) {
      text = of(scope).name + "::";
    } else if (const std::string_view name = text_of(scope, DW_AT_name); !name.empty() && !is_closure(scope)) {
      text.append(name).append("::");
    }
  }
  return text;
}

// Outermost first. An entry's descendants lie between it and its next sibling.
std::vector<Dwarf_Die> FunctionNames::enclosing_scopes(Dwarf_Die die) {
  std::vector<Dwarf_Die> scopes;
  Dwarf_Die scope;
  if (dwarf_diecu(&die, &scope, nullptr, nullptr) == nullptr) return scopes;
  while (scopes.size() < kDeepestNesting) {
    const auto [entry, is_new] = children_.try_emplace(scope.addr);
    std::vector<Dwarf_Die>& children = entry->second;
    if (is_new) for_each_child(scope, [&](Dwarf_Die child) { children.push_back(child); });
    const auto after = std::partition_point(children.begin(), children.end(),
                                            [&](const Dwarf_Die& child) { return child.addr <= die.addr; });
    if (after == children.begin() || std::prev(after)->addr == die.addr) break;
    scopes.push_back(scope = *std::prev(after));
  }
  return scopes;
}

}  // namespace causal::symbols
