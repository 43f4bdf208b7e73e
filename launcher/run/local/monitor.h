// Stays with a run of a local program: explains trouble, shows progress, and keeps the profile's file up to date.
#pragma once

#include "run/diagnosis/load_watch.h"
#include "run/diagnosis/utilisation.h"
#include "run/local/local_program.h"
#include "run/local/stray_threads.h"
#include "run/recorder.h"

namespace causal::run {

class Monitor {
 public:
  // From here on, the recorder calls it at each poll.
  Monitor(LocalProgram& program, const Options& options, Recorder& recorder, profile::Writer& writer);

  // For a rank of a job: notes are neither shown nor stored, but passed to this. One with no cause is withdrawn.
  void pass_notes_to(std::function<void(const profile::Note&)> receiver);

  // Shows it once and stores it.
  void warn(const profile::Note& note);
  // The same, for what is no fault.
  void tell(const profile::Note& note);
  // The last samples and notes.
  void close();

 private:
  void show(const profile::Note& note) const;
  void store(const profile::Note& note);
  void do_chores(Instant time);
  void watch_server(Instant time);
  void look_around();
  void gather_facts();
  void explain();
  void flush();
  void check_writer();
  void show_status();

  LocalProgram& program_;
  const Options& options_;
  Recorder& recorder_;
  profile::Writer& writer_;
  diagnosis::LoadWatch load_;
  diagnosis::Utilisation utilisation_;
  std::function<void(const profile::Note&)> receiver_;
  StrayThreads strays_{program_.segments()};
  diagnosis::Facts facts_;
  std::map<std::string, profile::Note> diagnosed_;
  std::set<std::string> shown_;
  Instant next_status_, next_look_, next_flush_, resumed_;
  int last_unfollowed_ = 0;
};

}  // namespace causal::run
