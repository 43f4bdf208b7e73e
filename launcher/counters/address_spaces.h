// What each watched process has mapped, kept up to date from the kernel's records.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/proc/processes.h"
#include "counters/records.h"

namespace causal::counters {

Mapping mapping_from(const proc::Mapping& listed);

// Its name, or "anonymous".
std::string mapping_label(const Mapping& mapping);

class AddressSpaces {
 public:
  void apply(const Record& record);

  // Reads /proc for a process that was running before the records began. It does nothing for a known one.
  void adopt(pid_t process);

  // Null if nothing is known to be there. Valid until the next change.
  const Mapping* find(pid_t process, Address address) const;

  std::vector<const Mapping*> code_of(pid_t process) const;

 private:
  struct Space {
    std::map<Address, Mapping> mappings;  // By first address; they never overlap.
    int threads = 1;

    void insert(const Mapping& mapping);
  };

  std::map<pid_t, Space> spaces_;
};

}  // namespace causal::counters
