#include "symbols/module_file.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/proc/processes.h"
#include "loader/identity.h"

namespace causal::symbols {
namespace {

std::string without_deleted_mark(std::string path) {
  constexpr std::string_view kMark = " (deleted)";
  if (path.ends_with(kMark)) path.resize(path.size() - kMark.size());
  return path;
}

std::string real_path(const MappedFile& file, const std::string& otherwise) {
  std::error_code error;
  const std::string path = std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", file.descriptor()), error);
  return error ? otherwise : without_deleted_mark(path);
}

std::uint64_t identity_of(const MappedFile& file, bool is_executable) {
  const Bytes bytes = file.bytes();
  const auto contents_of = [&](const Elf64_Phdr& segment) {
    return fits(bytes, segment.p_offset, segment.p_filesz) ? bytes.subspan(segment.p_offset, segment.p_filesz)
                                                           : Bytes();
  };
  const std::uint64_t identity =
      bytes.empty() ? 0 : loader::identity_by_build_id(bytes.data(), is_executable, contents_of);
  return identity != 0 ? identity : loader::identity_by_file(file.status(), is_executable);
}

std::optional<MappedFile> try_to_map(const std::string& path) try { return MappedFile(path); } catch (const Error&) {
  return std::nullopt;
}

// A library with lines that the program opens may be closed again and overwritten in place, so it is copied.
void read_into(ModuleFile& module, MappedFile file, bool may_be_reloaded) try {
  constexpr std::size_t kLargestCopy = 64 << 20;
  module.path = real_path(file, module.path);
  module.elf = std::make_shared<ElfFile>(module.path, std::move(file));
  if (!may_be_reloaded || !module.elf->has_dwarf() || module.elf->contents().size() > kLargestCopy) return;
  if (std::optional<MappedFile> copy = MappedFile::copy_of(module.elf->contents()))
    module.elf = std::make_shared<ElfFile>(module.path, std::move(*copy));
} catch (const Error& error) {
  module.damage = error;
}

std::vector<std::string> paths_by_name(const LoadedModule& loaded) {
  const std::string process = fmt::format("/proc/{}/", loaded.process);
  for (const std::string_view own : {"/proc/self/", "/proc/thread-self/", "/dev/"}) {
    if (loaded.path.starts_with(fmt::format("{}fd/", own))) return {process + loaded.path.substr(own.size())};
  }
  return {loaded.path, process + "root" + loaded.path, process + "exe"};
}

// The kernel follows a mapped file through renames. Only a privileged user may open a deleted one, in map_files.
std::vector<std::string> paths_by_address(const LoadedModule& loaded) {
  for (const proc::Mapping& mapping : proc::mappings_of(loaded.process)) {
    if (loaded.address < mapping.begin || loaded.address >= mapping.end) continue;
    return {mapping.name, fmt::format("/proc/{}/root{}", loaded.process, mapping.name),
            fmt::format("/proc/{}/map_files/{:x}-{:x}", loaded.process, mapping.begin, mapping.end)};
  }
  return {};
}

}  // namespace

ModuleFile open_module(const std::string& path, bool is_executable) {
  ModuleFile module{.path = path, .is_executable = is_executable};
  if (std::optional<MappedFile> file = try_to_map(path)) {
    module.identity = identity_of(*file, is_executable);
    read_into(module, std::move(*file), false);
  }
  return module;
}

ModuleFile open_module(const LoadedModule& loaded) {
  const bool is_executable = loaded.role == loader::Role::kExecutable;
  ModuleFile module{without_deleted_mark(loaded.path), is_executable, loaded.identity};
  if (module.path.starts_with("linux-vdso")) return module;
  for (const auto paths_of : {paths_by_name, paths_by_address}) {
    for (const std::string& path : paths_of(loaded)) {
      std::optional<MappedFile> file = try_to_map(path);
      if (!file || (identity_of(*file, is_executable) != loaded.identity &&
                    loader::identity_by_file(file->status(), is_executable) != loaded.identity))
        continue;
      read_into(module, std::move(*file), loaded.role == loader::Role::kOpenedLibrary);
      return module;
    }
  }
  return module;
}

}  // namespace causal::symbols
