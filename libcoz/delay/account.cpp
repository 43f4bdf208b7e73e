#include "delay/account.h"

namespace causal::delay {
namespace {

// Waits that come more often than samples cannot be matched with charges one by one. Their time is banked for a few
// periods, so that lumps and waits meet on average. Debts may stand for as long: a pause after each charge would
// shift the other thread's rounds by the same amount each time, and so lock them to its samples.
constexpr int kBankedPeriods = 6;
constexpr float kFineGrainedSpin = 0.3F;
constexpr Duration kDenseAfterUnseenWait = 30ms;
// Less is not worth taking the clock's cache line from the other threads.
constexpr Duration kLeastLift = 500ns;

void blend(float& average, bool value) { average += (static_cast<float>(value) - average) / 16; }

}  // namespace

void Account::open(WorldClock& clock, const RateTable& rates, Instant now, Duration paid, Site site) {
  clock_ = &clock;
  rates_ = &rates;
  cursor_ = now;
  paid_ = paid;
  site_ = site;
}

void Account::set_terms(const Terms& terms) {
  terms_ = terms;
  prepaid_ = 0ns;
  paid_ = std::max(paid_, terms.forgiven);
}

Duration Account::advance(Instant time) {
  const Duration elapsed = std::max(time - cursor_, 0ns);
  cursor_ += elapsed;
  return elapsed;
}

// A charge by rate reaches the clock only at the next call or sample, which is too late for a wake that no wrapper
// sees. Charges by sample are on time on average.
const Rate* Account::stretch_rate() const { return waits_unseen() ? nullptr : rates_->find(site_); }

// Later in a stretch, samples tell better than an average what this one does, unless all do the same.
Bands Account::bands_by_rate(const Rate& rate) const {
  const Bands full = rate.slice.get() == terms_.slice ? rate.full_bands.get() : 0;
  return rate.known_bands.get() & (bands_up_to(last_young_band()) | full);
}

void Account::ran_until(Instant time) {
  const Duration elapsed = advance(time);
  cpu_time_ += elapsed;
  if (activity_ == Activity::kPausing) {
    paid_ += elapsed;
  } else if (activity_ == Activity::kInCall) {
    call_.on_cpu += elapsed;
  } else {
    if (const Rate* rate = terms_.speedup > 0 ? stretch_rate() : nullptr) {
      ran_target(rate->target_time(terms_.slice, age_, age_ + elapsed, bands_by_rate(*rate)));
    }
    age_ += elapsed;
  }
}

// The thread that had the CPU meanwhile has paid for it, or has earned it and perhaps not yet said so.
void Account::preempted_until(Instant time) {
  const Duration own_forecast = forecast_ticket_ != 0 ? paid_ : 0ns;  // Whoever took over was credited with this.
  const Duration before = std::max({clock_->stopped_at(cursor_), terms_.forgiven, forecast_at(cursor_), own_forecast});
  const Duration absent = advance(time);
  paid_ += std::clamp(std::max(clock_->stopped_at(time), forecast_at(time)) - before, 0ns, absent + period_);
}

void Account::blocked_until(Instant time) {
  const Duration blocked = advance(time);
  if (activity_ == Activity::kInCall || activity_ == Activity::kInLateCall) {
    call_.blocked += blocked;
    call_.blocked_last = blocked;
    call_.woke = cursor_;
    return;
  }
  const Duration unspent = forgive(blocked, clock_->stopped_at(time));
  if (activity_ == Activity::kPausing) return;
  note_unseen_wait();
  if (cpu_time_ - cpu_time_at_wake_ < 2 * period_) bank(unspent, true);
  cpu_time_at_wake_ = cpu_time_;
}

void Account::absent_until(Instant time) {
  if (activity_ == Activity::kRunning || activity_ == Activity::kPausing) {
    forgive(advance(time), clock_->stopped());
  } else {
    blocked_until(time);
  }
}

// Returns the part of `waited` that there was no debt for.
Duration Account::forgive(Duration waited, Duration up_to) {
  if (announced_at_) return 0ns;
  const Duration spent = std::clamp(up_to - paid_, 0ns, waited);
  paid_ += spent;
  return waited - spent;
}

void Account::note_unseen_wait() {
  blend(unseen_share_, true);
  dense_until_ = cpu_time_ + kDenseAfterUnseenWait;
}

void Account::bank(Duration unspent, bool fine_grained) {
  if (fine_grained) lenient_until_ = cpu_time_ + kBankedPeriods * period_;
  banked_ = std::min(banked_ + unspent, fine_grained ? kBankedPeriods * period_ : period_);
  // A long spin ends half a period after its last sample, on average.
  banked_until_ = cursor_ + (fine_grained ? kBankedPeriods * period_ : period_ / 2);
}

bool Account::spins_briefly() const { return spin_changes_ > kFineGrainedSpin; }

void Account::sampled(Duration weight, Finding finding) {
  const bool spinning = finding == Finding::kSpinning;
  blend(spin_changes_, spinning != was_spinning_);
  if (spinning && !was_spinning_) note_unseen_wait();
  was_spinning_ = spinning;
  if (spinning) bank(forgive(weight, clock_->stopped()), spins_briefly());
  const Rate* rate = stretch_rate();
  if (rate != nullptr) stood_still(rate->lateness.get());
  if (finding == Finding::kInTarget && (rate == nullptr || !holds(bands_by_rate(*rate), band_of(age_))))
    ran_target(weight);
}

void Account::ran_target(Duration time) {
  if (time <= 0ns || terms_.speedup == 0) return;
  paid_ += scaled(time, terms_.speedup);
  uncommitted_target_time_ += time;
  earned_in_ = terms_.slice;
}

void Account::commit_as_of(Instant time) {
  if (has_earnings_to_commit() || paid_ - clock_->stopped() >= kLeastLift) clock_->lift(time, paid_);
  if (has_earnings_to_commit()) clock_->add_target_time(uncommitted_target_time_);
  uncommitted_target_time_ = 0ns;
  if (forecast_ticket_ != 0) clock_->withdraw(forecast_ticket_);
  forecast_ticket_ = 0;
}

void Account::begin_stretch(Site site) {
  site_ = site;
  age_ = 0ns;
}

void Account::publish(const Forecast& forecast) { forecast_ticket_ = clock_->publish(forecast); }

void Account::publish_forecast() {
  const Rate* rate = stretch_rate();
  if (rate == nullptr || rate->slice.get() != terms_.slice) return;
  const Bands bands = bands_by_rate(*rate);
  const Duration reach = age_ + 2 * period_;
  Duration last_age = age_;
  while (last_age < reach && holds(bands, band_of(last_age))) last_age = end_of_band(band_of(last_age));
  if (last_age > age_) publish({site_, cursor_, age_, std::min(last_age, reach), paid_});
}

Duration Account::debt() {
  if (announced_at_) return 0ns;
  if (prepaid_ > 0ns) prepaid_ = forgive(prepaid_, clock_->stopped());
  if (banked_ > 0ns) {
    banked_ = forgive(banked_, clock_->stopped_at(banked_until_));
    if (cursor_ >= banked_until_) banked_ = 0ns;
  }
  const Duration owed = std::max(clock_->stopped() - paid_, 0ns);
  return is_lenient() && activity_ != Activity::kPausing && owed < kBankedPeriods * period_ ? 0ns : owed;
}

// What another thread expects to have paid by then; zero if it has not said.
Duration Account::forecast_at(Instant time) const {
  const std::optional<Forecast> forecast = clock_->forecast(forecast_ticket_);
  const Rate* rate =
      forecast && forecast->age >= 0ns && forecast->since <= time ? rates_->find(forecast->site) : nullptr;
  if (rate == nullptr) return 0ns;
  const Duration age = std::min(forecast->age + (time - forecast->since), forecast->last_age);
  return forecast->paid + scaled(rate->target_time(terms_.slice, forecast->age, age), terms_.speedup);
}

Duration Account::debt_with_forecast() {
  const Duration owed = debt();
  return banked_ > 0ns || is_lenient() || announced_at_ ? owed : std::max(owed, forecast_at(cursor_) - paid_);
}

void Account::end_pause(Duration overpaid) {
  activity_ = Activity::kRunning;
  paid_ = std::max(paid_ - overpaid, terms_.forgiven);
}

void Account::begin_call(Site site, bool outside_wait_expected) {
  activity_ = Activity::kInCall;
  call_ = {};
  const Rate* rate = outside_wait_expected ? rates_->find(site) : nullptr;
  if (rate != nullptr && rate->slice.get() == terms_.slice) {
    publish({site, cursor_, 0ns, Duration::max(), paid_});
  }
}

CallTime Account::end_call() {
  activity_ = Activity::kRunning;
  return call_;
}

void Account::begin_announced_wait() { announced_at_ = cursor_ - paid_; }

void Account::end_announced_wait(bool ended_by_peer) {
  const Duration waited = announced_at_ ? cursor_ - paid_ - *announced_at_ : 0ns;
  announced_at_.reset();
  if (ended_by_peer) waited_for_peer(std::max(waited, 0ns));
}

void Account::waited_for_peer(Duration waited) {
  forgive(waited, clock_->stopped());
  blend(unseen_share_, false);
}

bool Account::charge_call_by_rate(Site site, Duration time) {
  const Rate* rate = rates_->find(site);
  if (rate == nullptr || !rate->knows(0ns)) return false;
  ran_target(rate->target_time(terms_.slice, 0ns, time));
  return true;
}

}  // namespace causal::delay
