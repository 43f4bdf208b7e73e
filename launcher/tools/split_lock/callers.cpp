#include "tools/split_lock/callers.h"

#include <elfutils/libdwfl.h>

#include <array>

#include "tools/split_lock/locked_access.h"

namespace causal::split_lock {
namespace {

using counters::Address;
using counters::CodePoint;
using counters::Mode;
using counters::Sample;

// Each holds a descriptor for every library of its process.
constexpr std::size_t kMostUnwinders = 8;
constexpr std::size_t kMostFrames = 128;
constexpr std::size_t kStackPointer = 7;
// The place among the sampled registers of each of DWARF's.
constexpr std::array<std::size_t, kRegisters> kSampledPlace{0, 3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Files, by what is added to their addresses.
using Modules = std::map<std::uint64_t, std::string>;

}  // namespace

class Callers::Unwinder {
 public:
  Unwinder(pid_t process, Modules modules) : modules_(std::move(modules)), session_(dwfl_begin(&kFiles), dwfl_end) {
    for (const auto& [bias, file] : modules_) dwfl_report_elf(session_.get(), "", file.c_str(), -1, bias, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    dwfl_attach_state(session_.get(), nullptr, process, &kThreads, this);
  }

  const Modules& modules() const { return modules_; }

  // Where the thread is in user mode, and then an address inside each call.
  std::vector<Address> unwind(const Sample& sample) {
    sample_ = &sample;
    std::vector<Address> frames;
    dwfl_getthread_frames(session_.get(), sample.thread, add_frame, &frames);
    return frames;
  }

 private:
  static const Sample& sample_of(void* self) { return *static_cast<Unwinder*>(self)->sample_; }

  static int add_frame(Dwfl_Frame* frame, void* list) {
    auto& frames = *static_cast<std::vector<Address>*>(list);
    Dwarf_Addr address = 0;
    bool was_interrupted = false;
    if (!dwfl_frame_pc(frame, &address, &was_interrupted)) return DWARF_CB_ABORT;
    frames.push_back(Address{was_interrupted ? address : address - 1});
    return frames.size() < kMostFrames ? DWARF_CB_OK : DWARF_CB_ABORT;
  }

  static bool read_word(Dwfl*, Dwarf_Addr address, Dwarf_Word* word, void* self) {
    const Sample& sample = sample_of(self);
    const std::uint64_t offset = address - sample.registers[kStackPointer];
    const bool is_copied = offset % sizeof *word == 0 && offset / sizeof *word < sample.stack.size();
    if (is_copied) *word = sample.stack[offset / sizeof *word];
    return is_copied;
  }

  static bool set_registers(Dwfl_Thread* thread, void* self) {
    const Sample& sample = sample_of(self);
    std::array<Dwarf_Word, kRegisters + 1> values{};
    for (std::size_t i = 0; i < kRegisters; ++i) values[i] = sample.registers[kSampledPlace[i]];
    values.back() = raw(sample.user_chain.front());
    return dwfl_thread_state_registers(thread, 0, values.size(), values.data());
  }

  static bool find_thread(Dwfl*, pid_t, void* self, void** thread) {
    *thread = self;
    return true;
  }

  static pid_t list_no_thread(Dwfl*, void*, void**) { return 0; }

  // The tables are in the files themselves, so nothing is searched for.
  static int find_no_debug_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                                char**) {
    return -1;
  }

  static constexpr Dwfl_Callbacks kFiles{.find_debuginfo = find_no_debug_file};
  static constexpr Dwfl_Thread_Callbacks kThreads{list_no_thread, find_thread, read_word, set_registers};

  Modules modules_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  const Sample* sample_ = nullptr;
};

Callers::Callers(ChainParts parts, const counters::AddressSpaces& spaces, counters::Locator& locator)
    : parts_(parts), spaces_(spaces), locator_(locator) {}

Callers::~Callers() = default;

Callers::Unwinder& Callers::unwinder_for(pid_t process) {
  Modules modules;
  for (const counters::Mapping* mapping : spaces_.code_of(process)) {
    // The ends of a mapping may lie outside its segment, but not its middle.
    const Address middle{raw(mapping->begin) + (raw(mapping->end) - raw(mapping->begin)) / 2};
    for (const Address address : {mapping->begin, middle}) {
      if (const auto code = locator_.code_at(code_point(spaces_, process, Mode::kUser, address))) {
        modules.try_emplace(raw(address) - static_cast<std::uint64_t>(code->address), mapping->name);
        break;
      }
    }
  }
  if (unwinders_.size() == kMostUnwinders && !unwinders_.contains(process)) unwinders_.clear();
  std::unique_ptr<Unwinder>& unwinder = unwinders_[process];
  if (!unwinder || unwinder->modules() != modules) unwinder = std::make_unique<Unwinder>(process, std::move(modules));
  return *unwinder;
}

std::vector<CodePoint> Callers::of(const Sample& sample) {
  std::vector<CodePoint> chain;
  for (std::size_t i = 1; parts_.kernel && i < sample.kernel_chain.size(); ++i) {
    chain.push_back(code_point(spaces_, sample.process, Mode::kKernel, Address{raw(sample.kernel_chain[i]) - 1}));
  }
  if (!parts_.user || sample.user_chain.empty() || sample.registers.size() != kRegisters) return chain;
  const std::vector<Address> frames = unwinder_for(sample.process).unwind(sample);
  for (std::size_t i = sample.mode == Mode::kUser ? 1 : 0; i < frames.size(); ++i) {
    CodePoint point = code_point(spaces_, sample.process, Mode::kUser, frames[i]);
    if (point.file.empty()) break;  // Generated code has no tables, and what follows it is a guess.
    chain.push_back(std::move(point));
  }
  return chain;
}

}  // namespace causal::split_lock
