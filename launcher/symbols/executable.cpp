#include "symbols/executable.h"

#include <elf.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>

#include "symbols/elf_file.h"
#include "symbols/shared_libraries.h"

namespace causal::symbols {
namespace {

using namespace std::string_view_literals;

#if defined(__aarch64__)
constexpr std::uint16_t kThisMachine = EM_AARCH64;
#else
constexpr std::uint16_t kThisMachine = EM_X86_64;
#endif

bool gains_privilege(const std::string& path) {
  struct stat file {};
  struct statvfs mount {};
  if (stat(path.c_str(), &file) != 0) return false;
  if (statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOSUID) != 0) return false;
  const bool sets_user = (file.st_mode & S_ISUID) != 0 && file.st_uid != getuid();
  const bool sets_group = (file.st_mode & S_ISGID) != 0 && (file.st_mode & S_IXGRP) != 0 && file.st_gid != getgid();
  return sets_user || sets_group || (getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0);
}

bool mentions(const ElfFile& file, std::string_view name) {
  constexpr std::size_t kMostBytes = 64 << 20;
  const auto holds_name = [&](Bytes bytes) {
    return !bytes.empty() &&
           memmem(bytes.data(), std::min(bytes.size(), kMostBytes), name.data(), name.size()) != nullptr;
  };
  for (const Section& section : file.sections()) {
    if (section.name.starts_with(".rodata") && holds_name(section.bytes)) return true;
  }
  if (!file.sections().empty()) return false;
  for (const Segment& segment : file.segments()) {
    if (segment.type == PT_LOAD && (segment.flags & PF_W) == 0 && holds_name(segment.bytes)) return true;
  }
  return false;
}

bool names_symbol(const ElfFile& file, std::string_view name) {
  const Bytes bytes = file.section_bytes(".dynstr");
  return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()).find(name) !=
         std::string_view::npos;
}

bool loads_more_code(const ElfFile& file) {
  const auto names = {"dlopen\0"sv,      "dlmopen\0"sv,  "\0execv"sv, "\0execl"sv,
                      "\0posix_spawn"sv, "\0system\0"sv, "\0popen"sv};
  return std::any_of(names.begin(), names.end(), [&](auto name) { return names_symbol(file, name); });
}

// kDynamic stands for any ELF file that ElfFile should be able to read.
Executable::Kind kind_by_first_bytes(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0 && access(path.c_str(), X_OK) == 0) return Executable::Kind::kUnknown;
  const MappedFile file(path);
  const Bytes bytes = file.bytes();
  if (bytes.size() >= 2 && bytes[0] == '#' && bytes[1] == '!') return Executable::Kind::kScript;
  if (!has_elf_magic(bytes)) return Executable::Kind::kUnknown;
  if (bytes.size() >= EI_NIDENT && bytes[EI_DATA] == ELFDATA2MSB) return Executable::Kind::kOtherMachine;
  if (bytes.size() >= EI_NIDENT && bytes[EI_CLASS] == ELFCLASS32) return Executable::Kind::kThirtyTwoBit;
  return Executable::Kind::kDynamic;
}

}  // namespace

// Every progress macro passes one of these names to dlsym.
bool uses_progress_points(const ElfFile& file) {
  return mentions(file, "_coz_get_counter") || mentions(file, "_causal_get_point");
}

Executable inspect_executable(const std::string& path) {
  Executable executable{.kind = kind_by_first_bytes(path)};
  // The kernel ignores the set-id bits of a script.
  executable.gains_privilege = executable.kind != Executable::Kind::kScript && gains_privilege(path);
  if (executable.kind != Executable::Kind::kDynamic) return executable;
  const ElfFile file(path);
  executable.uses_progress_points = uses_progress_points(file);
  const DynamicSection dynamic = read_dynamic_section(file);
  const bool is_go = !file.section_bytes(".go.buildinfo").empty() || !file.section_bytes(".note.go.buildid").empty();
  if (file.machine() != kThisMachine) {
    executable.kind = Executable::Kind::kOtherMachine;
  } else if (is_go && !names_symbol(file, "\0pthread_create\0"sv)) {
    executable.kind = Executable::Kind::kPureGo;
  } else if (file.find_segment(PT_INTERP) == nullptr) {
    executable.kind = dynamic.own_name.starts_with("ld-linux") ? Executable::Kind::kLoader : Executable::Kind::kStatic;
  } else {
    executable.needed = dynamic.needed;
  }
  // The C library has these names because it defines them.
  executable.loads_more_code = dynamic.own_name != "libc.so.6" && loads_more_code(file);
  return executable;
}

}  // namespace causal::symbols
