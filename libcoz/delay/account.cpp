#include "delay/account.h"

#include <utility>

namespace causal::delay {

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
const Rate* Account::stretch_rate() const { return unseen_.are_most_waits() ? nullptr : rates_->find(site_); }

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
    if (const Rate* rate = terms_.speedup != 0 ? stretch_rate() : nullptr) {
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
  if (is_in_call()) {
    call_.blocked += blocked;
    call_.blocked_last = blocked;
    call_.woke = cursor_;
    return;
  }
  const Duration unspent = forgive(blocked, clock_->stopped_at(time));
  if (activity_ == Activity::kRunning) unseen_.blocked(moment(), unspent);
}

void Account::absent_until(Instant time) {
  if (is_in_call()) return blocked_until(time);
  forgive(advance(time), clock_->stopped());
}

// Returns the part of `waited` that there was no debt for.
Duration Account::forgive(Duration waited, Duration up_to) {
  if (announced_at_) return 0ns;
  const Duration spent = std::clamp(up_to - paid_, 0ns, waited);
  paid_ += spent;
  return waited - spent;
}

void Account::sampled(Duration weight, Hit hit) {
  unseen_.sampled(moment(), hit.is_spinning, hit.is_spinning ? forgive(weight, clock_->stopped()) : 0ns);
  const Rate* rate = stretch_rate();
  if (rate != nullptr) stood_still(rate->lateness.get());
  if (rate != nullptr && holds(bands_by_rate(*rate), band_of(age_))) return;
  terms_.slows() ? hold_for_sample(scaled(weight, hit.share)) : ran_target(scaled(weight, hit.share));
}

// The sampling clock runs on through a hold. So a hold lasts for whole periods, or it would shift the next sample by an
// amount that depends on this one. What is left over waits for a later sample in a slowed target.
void Account::hold_for_sample(Duration target_time) {
  if (target_time <= 0ns) return;
  sampled_in_slowed_ += target_time;
  const Duration for_one_period = scaled(period_, -1 / terms_.speedup);
  const Duration matched = (sampled_in_slowed_ + for_one_period / 2) / for_one_period * for_one_period;
  sampled_in_slowed_ -= matched;
  ran_target(matched);
}

void Account::ran_target(Duration time) {
  if (time <= 0ns || terms_.speedup == 0) return;
  paid_ += scaled(time, terms_.speedup);
  uncommitted_target_time_ += time;
  earned_in_ = terms_.slice;
}

void Account::commit_as_of(Instant time) {
  if (has_earnings_to_commit() || paid_ - clock_->stopped() >= tuning::kLeastLift) clock_->lift(time, paid_);
  if (has_earnings_to_commit()) clock_->add_target_time(std::exchange(uncommitted_target_time_, 0ns));
  if (forecast_ticket_ != 0) clock_->withdraw(forecast_ticket_);
  forecast_ticket_ = 0;
}

void Account::publish_forecast() {
  const Rate* rate = stretch_rate();
  if (rate == nullptr || rate->slice.get() != terms_.slice || !rate->leads.get() || terms_.slows()) return;
  const Bands bands = bands_by_rate(*rate);
  const Duration reach = age_ + 2 * period_;
  Duration last_age = age_;
  while (last_age < reach && holds(bands, band_of(last_age))) last_age = end_of_band(band_of(last_age));
  if (last_age > age_) forecast_ticket_ = clock_->publish({site_, cursor_, age_, std::min(last_age, reach), paid_});
}

Duration Account::debt() {
  if (announced_at_) return 0ns;
  if (prepaid_ > 0ns) prepaid_ = forgive(prepaid_, clock_->stopped());
  if (terms_.slows()) return std::max(clock_->stopped() - paid_, 0ns);  // No earlier wait pays for a hold.
  unseen_.spend_banked(cursor_, [&](Duration time, Instant until) { return forgive(time, clock_->stopped_at(until)); });
  const Duration owed = std::max(clock_->stopped() - paid_, 0ns);
  const bool may_stand = activity_ != Activity::kPausing && unseen_.lets_debts_stand(cpu_time_);
  return may_stand && owed < tuning::kBankedPeriods * period_ ? 0ns : owed;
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
  const bool is_excused = unseen_.has_banked() || unseen_.lets_debts_stand(cpu_time_) || announced_at_;
  return is_excused ? owed : std::max(owed, forecast_at(cursor_) - paid_);
}

void Account::end_pause(Duration overpaid) {
  activity_ = Activity::kRunning;
  paid_ = std::max(paid_ - overpaid, std::min(paid_, terms_.forgiven));  // What is left of a hold stays owed.
}

void Account::begin_call(Site site, bool outside_wait_expected) {
  activity_ = Activity::kInCall;
  call_ = {};
  const Rate* rate = outside_wait_expected && !terms_.slows() ? rates_->find(site) : nullptr;
  if (rate != nullptr && rate->slice.get() == terms_.slice) {
    forecast_ticket_ = clock_->publish({site, cursor_, 0ns, Duration::max(), paid_});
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
  unseen_.saw_announced_wait();
}

bool Account::charge_call_by_rate(Site site, Duration time) {
  const Rate* rate = rates_->find(site);
  if (rate == nullptr || !rate->knows(0ns)) return false;
  ran_target(rate->target_time(terms_.slice, 0ns, time));
  return true;
}

}  // namespace causal::delay
