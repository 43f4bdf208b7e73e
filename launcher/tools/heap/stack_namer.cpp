#include "tools/heap/stack_namer.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.h"
#include "base/files/small_file.h"
#include "profile/source_hash.h"

namespace causal::heap {

StackNamer::Module StackNamer::open(loader::ModuleId id) {
  const std::optional<symbols::ModuleFile> file = keeper_.find(id);
  if (!file) return {};
  Module module{file->path};
  if (file->elf != nullptr && !file->elf->is_overwritten()) {
    module.binary = std::make_unique<symbols::Binary>(file->elf, symbols::Reading::kDebugInfo);
    module.is_in_scope = scope_.includes_binary(*module.binary, file->is_executable);
  } else if (file->path.starts_with('/')) {
    warnings_.push_back(fmt::format("Some frames have no names: {}. Keep the file in place until the run ends.",
                                    file->damage ? file->damage->what() : file->path + " is gone"));
  }
  return module;
}

void StackNamer::hash_source(const std::string& file) {
  constexpr std::uintmax_t kLargestSource = 64 << 20;
  if (std::error_code unreadable; std::filesystem::file_size(file, unreadable) > kLargestSource) return;
  const std::string content = read_small_file(file);
  if (!content.empty()) writer_.add_source(file, profile::hash_of_source(content));
}

std::vector<std::uint32_t> StackNamer::name(Module& module, symbols::FileAddress address) {
  symbols::InlineChain chain = module.binary ? module.binary->frames_at(address) : symbols::InlineChain{};
  if (chain.empty()) chain.emplace_back();
  if (module.is_in_scope) {
    for (std::string& warning : module.binary->take_warnings()) warnings_.push_back(std::move(warning));
  }
  std::vector<std::uint32_t> frames;
  for (auto named = chain.rbegin(); named != chain.rend(); ++named) {
    const bool has_line = !named->file.empty() && named->line != 0;
    Frame frame{.function = std::string(named->function), .binary = module.path, .inlined = !frames.empty()};
    if (has_line) {
      frame.file = named->file;
      frame.line = named->line;
      frame.column = named->column;
    } else if (frame.function.empty()) {
      frame.address = static_cast<std::uint64_t>(address);
    }
    frame.user = module.is_in_scope && (named->file.empty() || scope_.includes_source(named->file));
    if (frame.user && has_line && hashed_.insert(frame.file).second) hash_source(frame.file);
    frames.push_back(writer_.frame(frame));
  }
  return frames;
}

Stack StackNamer::extend(Stack caller, const Call& call) {
  auto known = modules_.find(call.module);
  if (known == modules_.end()) known = modules_.emplace(call.module, open(call.module)).first;
  Module& module = known->second;
  std::vector<std::uint32_t>& frames = module.frames[call.address];
  if (frames.empty()) frames = name(module, call.address);
  for (const std::uint32_t frame : frames) caller = writer_.node({caller, frame});
  return caller;
}

}  // namespace causal::heap
