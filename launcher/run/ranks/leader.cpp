#include "run/ranks/leader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/terminal/terminal.h"

namespace causal::run {
namespace {

constexpr Duration kTimeToJoin = 10s;

std::string rank_list(std::vector<std::size_t> ranks) {
  constexpr std::size_t kMostListed = 8;
  const std::size_t count = ranks.size();
  ranks.resize(std::min(count, kMostListed));
  return fmt::format("{}{}", fmt::join(ranks, ", "),
                     count > kMostListed ? fmt::format(" and {} more", count - kMostListed) : "");
}

profile::Note absence(const std::vector<std::size_t>& ranks, std::uint32_t card_state) {
  const std::string cause = "some ranks did not join the profile: " + rank_list(ranks);
  if (card_state == protocol::JobCard::kOffered)
    return {"absent", cause,
            "They find each other in MPI_Init, which the first rank was not seen to call. The program must use MPI as "
            "a shared library."};
  if (card_state == protocol::JobCard::kMissing)
    return {"absent", cause, "This MPI offers neither PMIx nor a name service, by which they could find each other."};
  return {"absent", cause,
          "No experiment is made without them. Put `causal run` before the program on every rank, and let them reach "
          "the first rank's host by TCP."};
}

}  // namespace

Leader::Leader(Reception reception, int ranks, const Options& options, profile::Writer& writer,
               const protocol::JobCard& card, const process::Detached& detached)
    : writer_(writer),
      card_(card),
      detached_(detached),
      job_(std::move(reception), ranks, options.rank),
      recorder_(job_, options, writer, std::random_device()()) {
  job_.on_note = [this](const profile::Note& note) { tell(note); };
  job_.on_binary = [this](const profile::Binary& binary) { writer_.write(binary); };
  recorder_.on_slice = [this] { do_chores(); };
}

void Leader::tell(const profile::Note& note) {
  writer_.write(note);
  if (note.cause.empty() || !shown_.insert(note.id).second) return;
  detached_.speak([&] {
    note.id.starts_with("chosen ") ? terminal::print_note(note.cause + ". " + note.remedy)
                                   : terminal::print_warning(note.cause, note.remedy);
  });
}

void Leader::do_chores() {
  const Instant time = real_time();
  if (!card_sent_ && card_.state.load() != protocol::JobCard::kOffered) card_sent_ = time;
  if (time < next_flush_) return;
  next_flush_ = time + std::max<Duration>(2s, (time - began_) / 10);
  recorder_.recording().flush();
  explain(false);
}

void Leader::explain(bool is_over) {
  const std::vector<std::size_t> absent = job_.absent_ranks();
  if (!absent.empty() && (is_over || (card_sent_ && real_time() > *card_sent_ + kTimeToJoin))) {
    tell(absence(absent, card_.state.load()));
  } else if (absent.empty() && shown_.erase("absent") > 0) {
    tell({"absent"});
  }
  if (!job_.lost_ranks().empty()) {
    tell({"lost-ranks", "the profile ended early, with the launchers of some ranks: " + rank_list(job_.lost_ranks()),
          "What was measured until then is kept, and the job goes on at full speed."});
  }
  if (is_over && absent.empty() && recorder_.recording().slices() == 0) {
    tell({"progress", "no progress point has been reached",
          "Put COZ_PROGRESS where a step of the job ends, or name that place with --progress."});
  }
  if (writer_.failure().empty()) return;
  tell({"write", "the profile cannot be written: " + writer_.failure(),
        "The job goes on at full speed, and what was written is kept. Free some space, or name another file with -o."});
  recorder_.stop();
}

void Leader::lead(const std::function<void()>& conclude) {
  recorder_.record();
  recorder_.recording().flush();
  if (!recorder_.has_stopped()) job_.dismiss(Order::Kind::kLetGo);
  explain(true);
  conclude();
  if (recorder_.has_stopped()) job_.dismiss(Order::Kind::kEndProgram);
}

}  // namespace causal::run
