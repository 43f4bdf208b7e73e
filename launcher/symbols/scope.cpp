#include "symbols/scope.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "symbols/path_parts.h"

namespace causal::symbols {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::array kSystemBinaries{"/lib/%"sv, "/lib64/%"sv, "/usr/lib/%"sv, "/usr/lib64/%"sv, "/usr/libexec/%"sv,
                                     "/bin/%"sv, "/sbin/%"sv,  "/usr/bin/%"sv, "/usr/sbin/%"sv};

// The runtimes of toolchains that are installed elsewhere, as by conda, Nix or rustup.
constexpr std::array kToolchainLibraries{"libc.so%"sv,      "libm.so%"sv,    "ld-linux%"sv,     "libpthread.so%"sv,
                                         "libstdc++.so%"sv, "libc++.so%"sv,  "libc++abi.so%"sv, "libgcc_s.so%"sv,
                                         "libgomp.so%"sv,   "libomp.so%"sv,  "libiomp5.so%"sv,  "libgfortran.so%"sv,
                                         "libasan.so%"sv,   "libtsan.so%"sv, "libubsan.so%"sv,  "libclang_rt.%"sv,
                                         "libstd-%.so"sv,   "libc-2.%.so"sv, "libm-2.%.so"sv,   "libpthread-2.%.so"sv,
                                         "ld-2.%.so"sv};

constexpr std::array kOwnLibraries{"libcoz.so%"sv, "libcausal-%.so"sv};

constexpr std::array kSystemSourcePrefixes{
    "/usr/include/"sv, "/usr/lib/"sv,   "/usr/lib64/"sv,      "/usr/local/include/"sv,
    "/rustc/"sv,       "/rust/deps/"sv, "/cargo/registry/"sv, "/usr/src/rustc-"sv,
    "csu/"sv,          "sysdeps/"sv,    "../sysdeps/"sv};

constexpr std::array kToolchainSourceParts{
    "/include/c++/"sv,  "/lib/gcc/"sv,     "/lib/gcc-cross/"sv, "/lib64/gcc/"sv,
    "/lib/clang/"sv,    "/lib64/clang/"sv, "/lib/rustlib/"sv,   "/sysroot/usr/include/"sv,
    "/libstdc++-v3/"sv, "/libgcc/"sv,      "/libsanitizer/"sv,  "/compiler-rt/lib/"sv};

template <typename Patterns>
bool matches_any(const Patterns& patterns, std::string_view text) {
  return std::any_of(patterns.begin(), patterns.end(), [&](auto pattern) { return matches_pattern(pattern, text); });
}

constexpr std::array kRustLibraryFolders{"core/"sv,
                                         "alloc/"sv,
                                         "std/"sv,
                                         "std_detect/"sv,
                                         "stdarch/"sv,
                                         "portable-simd/"sv,
                                         "backtrace/"sv,
                                         "panic_unwind/"sv,
                                         "panic_abort/"sv,
                                         "unwind/"sv,
                                         "proc_macro/"sv,
                                         "test/"sv,
                                         "compiler-builtins/"sv};

// Each distribution builds Rust's standard library under a prefix of its own, so it is known by its layout. A project
// may have a library/core too, but then it is on this machine, and without the rest of that layout.
bool is_rust_library(std::string_view path) {
  if (!path.ends_with(".rs")) return false;
  for (const char* tree : {"%/rustc-1.%/vendor/%", "%/rustc-%-src/vendor/%"}) {
    if (matches_pattern(tree, path)) return true;
  }
  constexpr std::string_view kLibrary = "/library/";
  const std::size_t at = path.rfind(kLibrary);
  if (at == std::string_view::npos && !path.starts_with(kLibrary.substr(1))) return false;
  const std::string_view root = path.substr(0, (at == std::string_view::npos ? 0 : at + 1) + kLibrary.size() - 1);
  const auto is_in = [&](std::string_view folder) { return path.substr(root.size()).starts_with(folder); };
  std::error_code ignored;
  return std::ranges::any_of(kRustLibraryFolders, is_in) &&
         (!fs::exists(path, ignored) || fs::exists(fs::path(root) / "panic_unwind", ignored));
}

bool is_system_source(std::string_view path) {
  const auto starts = [&](std::string_view prefix) { return path.starts_with(prefix); };
  const auto holds = [&](std::string_view part) { return path.find(part) != std::string_view::npos; };
  return std::any_of(kSystemSourcePrefixes.begin(), kSystemSourcePrefixes.end(), starts) ||
         std::any_of(kToolchainSourceParts.begin(), kToolchainSourceParts.end(), holds) ||
         (holds("/glibc-") && (holds("/csu/") || holds("/sysdeps/"))) ||
         matches_pattern("/nix/store/%-glibc-%/include/%", path) || is_rust_library(path);
}

// Code that no one can edit: <built-in>, <artificial>, and the progress macros.
bool is_never_a_target(std::string_view path) {
  const std::string_view name = last_component(path);
  return name.empty() || name == "coz.h" || (name.starts_with('<') && name.ends_with('>') && name != "<stdin>");
}

std::string absolute(std::string_view path, const std::string& folder) {
  const bool is_plain =
      path.starts_with('/') && path.find("/.") == std::string_view::npos && path.find("//") == std::string_view::npos;
  return is_plain ? std::string(path) : (fs::path(folder) / path).lexically_normal().string();
}

bool names_file_or_folder(std::string pattern, std::string_view path) {
  if (pattern.ends_with('/')) pattern.pop_back();
  return matches_pattern(pattern, path) || matches_pattern(pattern + "/%", path);
}

// A relative pattern may name one of the system's files but not one of its folders: `include` is not /usr/include.
bool selects(const std::string& pattern, std::string_view path, const std::string& folder, bool is_system) {
  if (pattern.empty()) return false;
  if (matches_pattern(pattern, path)) return true;
  const std::string full = absolute(path, folder);
  if (pattern.starts_with('%')) return names_file_or_folder(pattern, full);
  if (names_file_or_folder(absolute(pattern, folder), full)) return true;
  if (pattern.starts_with('/') || pattern.starts_with("./") || pattern.starts_with("../")) return false;
  if (is_system) return matches_pattern(pattern, last_component(full)) || ends_with_components(full, pattern);
  // In a project under ~/src, `src` does not mean everything.
  const std::size_t above = full.starts_with(folder + "/") ? folder.rfind('/') : 0;
  return names_file_or_folder("%/" + pattern, std::string_view(full).substr(above));
}

// A process's map has the library's real path, while its user knows it by a link: libz.so for libz.so.1.2.13.
bool selects_binary(const std::string& pattern, std::string_view path, bool is_executable, const std::string& folder) {
  if (pattern == "MAIN") return is_executable;
  const bool is_system = matches_any(kSystemBinaries, path);
  if (selects(pattern, path, folder, is_system)) return true;
  if (last_component(pattern).find(".so") != std::string_view::npos &&
      selects(pattern + ".%", path, folder, is_system)) {
    return true;
  }
  std::error_code ignored;
  return fs::equivalent(fs::path(folder) / pattern, path, ignored);
}

}  // namespace

bool matches_pattern(std::string_view pattern, std::string_view text) {
  std::size_t wildcard = pattern.find('%');
  if (wildcard == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, wildcard))) return false;
  text.remove_prefix(wildcard);
  pattern.remove_prefix(wildcard + 1);
  // The earliest place for each middle part leaves the most room for the rest.
  while ((wildcard = pattern.find('%')) != std::string_view::npos) {
    const std::size_t place = text.find(pattern.substr(0, wildcard));
    if (place == std::string_view::npos) return false;
    text.remove_prefix(place + wildcard);
    pattern.remove_prefix(wildcard + 1);
  }
  return text.ends_with(pattern);
}

std::string current_folder() {
  std::error_code error;
  const fs::path folder = fs::current_path(error);
  return error ? "/" : folder.string();
}

bool Scope::may_include_binary(std::string_view path, bool is_executable) const {
  const std::string_view name = last_component(path);
  if (name.empty() || path.starts_with('[') || matches_any(kOwnLibraries, name)) return false;
  const auto selected = [&](const std::string& pattern) {
    return selects_binary(pattern, path, is_executable, folder);
  };
  // To exclude `tests` is to exclude those sources, even if the program itself was built into that folder.
  const auto excludes = [&](const std::string& pattern) {
    const std::string_view last = last_component(pattern);
    return selected(pattern) && (!is_executable || pattern == "MAIN" || (last != "%" && matches_pattern(last, name)));
  };
  if (std::any_of(excluded.begin(), excluded.end(), excludes)) return false;
  if (!binaries.empty()) return std::any_of(binaries.begin(), binaries.end(), selected);
  return is_executable || !(matches_any(kSystemBinaries, path) || matches_any(kToolchainLibraries, name));
}

bool Scope::includes_binary(const Binary& binary, bool is_executable) const {
  return may_include_binary(binary.path(), is_executable) &&
         (!binaries.empty() || !matches_any(kSystemBinaries, binary.path()) || binary.has_debug_info());
}

bool Scope::includes_source(std::string_view path) const {
  if (is_never_a_target(path)) return false;
  const bool is_system = is_system_source(path);
  const auto selected = [&](const std::string& pattern) { return selects(pattern, path, folder, is_system); };
  if (std::any_of(excluded.begin(), excluded.end(), selected)) return false;
  return sources.empty() ? !is_system : std::any_of(sources.begin(), sources.end(), selected);
}

const Frame* Scope::first_frame(const InlineChain& chain) const {
  for (const Frame& frame : chain) {
    if (frame.line != 0 && includes_source(frame.file)) return &frame;
  }
  return nullptr;
}

}  // namespace causal::symbols
