#include "mpi/card_exchange.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "mpi/lookup.h"
#include "protocol/job_card.h"

extern "C" [[gnu::weak, gnu::visibility("default")]] causal::protocol::JobCard* _causal_job_card();

namespace causal::mpi {
namespace {

using protocol::JobCard;

constexpr char kKey[] = "causal.card";
constexpr int kPatienceInSeconds = 3;

JobCard* card_in_state(JobCard::State state) {
  JobCard* card = _causal_job_card != nullptr ? _causal_job_card() : nullptr;
  return card != nullptr && card->state.load() == state ? card : nullptr;
}

// ---- PMIx, whose standard fixes these layouts and numbers ----

struct PmixValue {
  enum Type : std::uint16_t { kString = 3, kInt = 6 };

  Type type;
  union {
    const char* string;
    long words[3];
  };
};

struct PmixInfo {
  char key[512];
  std::uint32_t flags;
  PmixValue value;
};

struct PmixProcess {
  char job[256];
  std::uint32_t rank;
};

constexpr std::uint8_t kPmixGlobal = 3;

const void* pmix_caller = nullptr;  // Null unless MPI has been seen to use PMIx.

void put_by_pmix(JobCard& card) {
  using Put = int(std::uint8_t, const char*, PmixValue*);
  PmixValue value{PmixValue::kString, {card.text}};
  auto* put = reinterpret_cast<Put*>(find_symbol(RTLD_NEXT, "PMIx_Put", pmix_caller));
  card.state.store(put != nullptr && put(kPmixGlobal, kKey, &value) == 0 ? JobCard::kSent : JobCard::kMissing);
}

bool get_by_pmix(JobCard& card) {
  using Get = int(const PmixProcess*, const char*, const PmixInfo*, std::size_t, PmixValue**);
  auto* get = reinterpret_cast<Get*>(find_symbol(RTLD_NEXT, "PMIx_Get", pmix_caller));
  const char* job = std::getenv("PMIX_NAMESPACE");
  if (get == nullptr || job == nullptr) return false;
  PmixProcess first{};
  std::snprintf(first.job, sizeof first.job, "%s", job);
  const PmixInfo timeout{"pmix.timeout", 0, {.type = PmixValue::kInt, .words = {kPatienceInSeconds}}};
  PmixValue* value = nullptr;
  if (get(&first, kKey, &timeout, 1, &value) != 0 || value == nullptr || value->type != PmixValue::kString)
    return false;
  std::snprintf(card.text, sizeof card.text, "%s", value->string);
  return true;
}

// ---- MPI's name service ----

// Its calls fail by default with the end of the job. While this lives, they return their errors.
class NameService {
 public:
  explicit NameService(const void* caller) : caller_(caller) {
    // Open MPI's handles are addresses. MPICH's, and those of its many relatives, are these numbers.
    const bool is_open_mpi = address_of("ompi_mpi_comm_world") != 0;
    is_known_ = is_open_mpi || address_of("MPIR_Dup_fn") != 0;
    no_info_ = is_open_mpi ? address_of("ompi_mpi_info_null") : 0x1c000000;
    handlers_[0] = {is_open_mpi ? address_of("ompi_mpi_comm_world") : 0x44000000};
    handlers_[1] = {is_open_mpi ? address_of("ompi_mpi_comm_self") : 0x44000001};
    for (Handler& handler : handlers_) {
      call("PMPI_Comm_get_errhandler", handler.group, &handler.own);
      call("PMPI_Comm_set_errhandler", handler.group, is_open_mpi ? address_of("ompi_mpi_errors_return") : 0x54000001);
    }
  }

  ~NameService() {
    for (Handler& handler : handlers_) {
      call("PMPI_Comm_set_errhandler", handler.group, handler.own);
      call("PMPI_Errhandler_free", &handler.own);
    }
  }

  NameService(const NameService&) = delete;
  NameService& operator=(const NameService&) = delete;

  bool publish(const JobCard& card) const { return call("PMPI_Publish_name", kKey, no_info_, card.text); }

  // The first rank may leave MPI_Init a little later than this one.
  bool look_up(JobCard& card) const {
    constexpr int kTriesPerSecond = 20;
    char port[2048] = "";
    for (int tries = 0; !call("PMPI_Lookup_name", kKey, no_info_, port) || port[0] == '\0'; ++tries) {
      if (tries == kPatienceInSeconds * kTriesPerSecond || !is_known_) return false;
      usleep(1'000'000 / kTriesPerSecond);
    }
    std::memcpy(card.text, port, sizeof card.text - 1);
    return true;
  }

 private:
  struct Handler {
    long group = 0;
    long own = 0;
  };

  long address_of(const char* name) const { return reinterpret_cast<long>(find_symbol(RTLD_DEFAULT, name, caller_)); }

  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    auto* function = reinterpret_cast<int (*)(Arguments...)>(address_of(name));
    return is_known_ && function != nullptr && function(arguments...) == 0;
  }

  const void* caller_;
  bool is_known_ = false;
  long no_info_ = 0;
  Handler handlers_[2];
};

}  // namespace

extern "C" [[gnu::visibility("default")]] int PMIx_Commit() {
  pmix_caller = __builtin_return_address(0);
  if (JobCard* card = card_in_state(JobCard::kOffered)) put_by_pmix(*card);
  return reinterpret_cast<int (*)()>(find_symbol(RTLD_NEXT, "PMIx_Commit", pmix_caller))();
}

void exchange_card(const void* caller) {
  if (JobCard* card = card_in_state(JobCard::kOffered))
    card->state.store(NameService(caller).publish(*card) ? JobCard::kSent : JobCard::kMissing);
  if (JobCard* card = card_in_state(JobCard::kWanted)) {
    const bool has_it = pmix_caller != nullptr ? get_by_pmix(*card) : NameService(caller).look_up(*card);
    card->state.store(has_it ? JobCard::kReceived : JobCard::kMissing);
  }
}

}  // namespace causal::mpi
