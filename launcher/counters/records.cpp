#include "counters/records.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace causal::counters {
namespace {

// What sample_id_all appends to every record but a sample.
struct Trailer {
  std::uint32_t process, thread;
  std::int64_t time;
  std::int32_t cpu, reserved;
};

// Reading past the end yields zeros and marks the record as malformed.
class Cursor {
 public:
  explicit Cursor(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  template <typename T>
  T take() {
    T value{};
    if (require(1, sizeof value)) {
      std::memcpy(&value, bytes_.data(), sizeof value);
      bytes_ = bytes_.subspan(sizeof value);
    }
    return value;
  }

  std::vector<std::uint64_t> take_words(std::uint64_t count) {
    std::vector<std::uint64_t> words(require(count, sizeof(std::uint64_t)) ? count : 0);
    const auto room = std::as_writable_bytes(std::span(words));
    std::copy_n(std::as_bytes(bytes_).begin(), room.size(), room.begin());
    bytes_ = bytes_.subspan(room.size());
    return words;
  }

  std::string take_text() { return {bytes_.begin(), std::find(bytes_.begin(), bytes_.end(), 0)}; }

  bool require(std::uint64_t count, std::size_t size) {
    sound_ = sound_ && count <= bytes_.size() / size;
    return sound_;
  }

  bool sound() const { return sound_; }

 private:
  std::span<const std::uint8_t> bytes_;
  bool sound_ = true;
};

Mode mode_of(std::uint16_t misc) {
  switch (misc & PERF_RECORD_MISC_CPUMODE_MASK) {
    case PERF_RECORD_MISC_USER: return Mode::kUser;
    case PERF_RECORD_MISC_KERNEL: return Mode::kKernel;
    case PERF_RECORD_MISC_GUEST_USER: return Mode::kGuestUser;
    case PERF_RECORD_MISC_GUEST_KERNEL: return Mode::kGuestKernel;
    default: return Mode::kOther;
  }
}

void take_chains(Cursor& cursor, Sample& sample) {
  std::vector<Address>* chain = nullptr;
  for (const std::uint64_t entry : cursor.take_words(cursor.take<std::uint64_t>())) {
    if (entry >= PERF_CONTEXT_MAX) {
      chain = entry == PERF_CONTEXT_USER     ? &sample.user_chain
              : entry == PERF_CONTEXT_KERNEL ? &sample.kernel_chain
                                             : nullptr;
    } else if (chain != nullptr) {
      chain->push_back(Address{entry});
    }
  }
}

Record take_sample(Cursor& cursor, std::uint16_t misc, const SampleLayout& layout) {
  Sample sample;
  sample.mode = mode_of(misc);
  sample.code = cursor.take<Address>();
  sample.process = cursor.take<pid_t>();
  sample.thread = cursor.take<pid_t>();
  const std::chrono::nanoseconds time{cursor.take<std::int64_t>()};
  sample.data = cursor.take<Address>();
  sample.cpu = cursor.take<int>();
  cursor.take<std::uint32_t>();
  if (layout.chains) take_chains(cursor, sample);
  if (layout.register_mask != 0) {
    const auto abi = cursor.take<std::uint64_t>();
    if (abi != PERF_SAMPLE_REGS_ABI_NONE) sample.registers = cursor.take_words(std::popcount(layout.register_mask));
    if (abi != PERF_SAMPLE_REGS_ABI_64) sample.registers.clear();
  }
  if (layout.stack_bytes != 0) {
    std::vector<std::uint64_t>& stack = sample.stack;
    stack = cursor.take_words(cursor.take<std::uint64_t>() / sizeof(std::uint64_t));
    // The kernel then says how much of that room it could fill.
    if (!stack.empty()) stack.resize(std::min(stack.size(), cursor.take<std::uint64_t>() / sizeof(std::uint64_t)));
  }
  const int cpu = sample.cpu;
  return {time, std::move(sample), cpu};
}

Mapped take_mapping(Cursor& cursor, std::uint16_t misc) {
  Mapped mapped{cursor.take<pid_t>()};
  cursor.take<pid_t>();
  Mapping& mapping = mapped.mapping;
  mapping.begin = cursor.take<Address>();
  mapping.end = Address{raw(mapping.begin) + cursor.take<std::uint64_t>()};
  mapping.offset = cursor.take<std::uint64_t>();
  mapping.executable = (misc & PERF_RECORD_MISC_MMAP_DATA) == 0;
  mapping.name = cursor.take_text();
  if (mapping.name == "//anon") mapping.name.clear();
  return mapped;
}

std::optional<Record> take_record(Cursor& cursor, const perf_event_header& header, const SampleLayout& layout) {
  switch (header.type) {
    case PERF_RECORD_SAMPLE: return take_sample(cursor, header.misc, layout);
    case PERF_RECORD_MMAP: return Record{{}, take_mapping(cursor, header.misc)};
    case PERF_RECORD_FORK: return Record{{}, Forked{cursor.take<pid_t>(), cursor.take<pid_t>()}};
    case PERF_RECORD_EXIT: return Record{{}, Exited{cursor.take<pid_t>()}};
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE: return Record{{}, Switched{}};
    case PERF_RECORD_THROTTLE: return Record{{}, Throttled{}};
    case PERF_RECORD_LOST: cursor.take<std::uint64_t>(); return Record{{}, Lost{cursor.take<std::uint64_t>()}};
    case PERF_RECORD_COMM:
      if ((header.misc & PERF_RECORD_MISC_COMM_EXEC) == 0) return std::nullopt;
      return Record{{}, Executed{cursor.take<pid_t>()}};
    default: return std::nullopt;
  }
}

}  // namespace

const char* mode_name(Mode mode) {
  switch (mode) {
    case Mode::kUser: return "user";
    case Mode::kKernel: return "kernel";
    case Mode::kGuestUser: return "guest-user";
    case Mode::kGuestKernel: return "guest-kernel";
    default: return "other";
  }
}

// PERF_SAMPLE_PERIOD is left out: with it, a software event ignores its period and samples every time.
std::uint64_t SampleLayout::sample_type() const {
  std::uint64_t type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU;
  if (chains) type |= PERF_SAMPLE_CALLCHAIN;
  if (register_mask != 0) type |= PERF_SAMPLE_REGS_USER;
  if (stack_bytes != 0) type |= PERF_SAMPLE_STACK_USER;
  return type;
}

std::size_t parse_records(std::span<const std::uint8_t> bytes, const SampleLayout& layout,
                          std::vector<Record>& records) {
  std::size_t malformed = 0;
  while (!bytes.empty()) {
    const auto header = Cursor(bytes).take<perf_event_header>();
    if (header.size < sizeof header || header.size > bytes.size()) return malformed + 1;
    const auto body = bytes.subspan(sizeof header, header.size - sizeof header);
    bytes = bytes.subspan(header.size);

    const std::size_t trailer = header.type == PERF_RECORD_SAMPLE ? 0 : std::min(sizeof(Trailer), body.size());
    Cursor cursor(body.first(body.size() - trailer));
    std::optional<Record> record = take_record(cursor, header, layout);
    if (!cursor.sound()) {
      ++malformed;
    } else if (record) {
      if (trailer != 0) {
        const auto identity = Cursor(body.last(trailer)).take<Trailer>();
        record->time = std::chrono::nanoseconds(identity.time);
        record->cpu = identity.cpu;
      }
      records.push_back(std::move(*record));
    }
  }
  return malformed;
}

}  // namespace causal::counters
