// Every constant of the runtime that was chosen by measurement, with its reason. Sizes of tables stay with the tables.
#pragma once

#include "delay/time.h"

namespace causal::tuning {

// ---- Sampling ----

// Opening perf events costs about as much as thirty samples, so a thread must first show that it will last.
inline constexpr Duration kCpuTimeBeforePerf = 6ms;
// Any longer, and the thread was waiting for a processor meanwhile.
inline constexpr Duration kTimeToOpenPerf = 300us;
// Samples between changes of period. A fixed period can beat in step with a loop.
inline constexpr int kSamplesPerPeriod = 400;
inline constexpr int kSamplesInFirstPeriod = 40;
// The kernel restarts the sampler's timer at each switch, which in a virtual machine costs nearly as much as a sample.
// More switches than this in one period would change the program, so ticks take over.
inline constexpr int kMostSwitchesPerPeriod = 12;
// A thread that wakes more often than this spends much of each round on waking.
inline constexpr Duration kRestlessRound = 150us;
// A wrapped call spends microseconds in user mode. After this many samples in a row, a longjmp must have left it.
inline constexpr int kMostIgnoredSamples = 24;
// CPU time between a resting thread's looks at whether sampling is on again.
inline constexpr Duration kRestingTick = 10ms;

// ---- Calls ----

// Accounting takes about 100 ns a call, so skipping calls that come faster keeps it under 3% of a thread's time.
inline constexpr Duration kLeastTimePerCall = 4us;
// Time spent with a contended lock held delays other threads too, and makes the contention worse.
inline constexpr Duration kLeastTimePerContention = 100us;
// The rate of calls is judged over so many, and then they are skipped for so many ticks of the scheduler.
inline constexpr int kCallsPerCheck = 32;
inline constexpr int kTicksSkipped = 8;
// From a wake until the woken thread runs.
inline constexpr Duration kTimeToSwitch = 20us;
// A thread that is this late after a timeout has waited for its mutex, and not only for the kernel to wake it.
inline constexpr Duration kTimeToWake = 200us;
// Between two samples of a process's waits for other threads, so that a large pool cannot fill the queue.
inline constexpr Duration kLeastTimePerWaitSample = 200us;
// The wake, or a breakpoint's trap, is a good part of any shorter wait.
inline constexpr Duration kBriefWait = 100us;

// ---- Waits that no wrapper sees ----

// Waits that come more often than samples cannot be matched with charges one by one. Their time is banked for so many
// sampling periods, so that charges and waits meet on average.
inline constexpr int kBankedPeriods = 6;
// The share of samples that begin or end a spin, above which spins are shorter than a period.
inline constexpr float kBriefSpins = 0.3F;
// CPU time for which such a wait keeps the thread at the shortest period.
inline constexpr Duration kDenseAfterUnseenWait = 30ms;

// ---- Pauses ----

// Less is carried forward: it is about what a pause overshoots by.
inline constexpr Duration kLeastPause = 200ns;
// Less is not worth taking the clock's cache line from the other threads.
inline constexpr Duration kLeastLift = 500ns;
// Holds concern no other thread, so their target time is added to the clock's total only in such amounts.
inline constexpr Duration kLeastHoldsToCommit = 50us;
// What taking that cache line costs at most.
inline constexpr Duration kLongestCommit = 600ns;
// Going to sleep and waking again take about this much of a processor.
inline constexpr Duration kLeastNap = 15us;
// Then the thread looks whether the slice has ended.
inline constexpr Duration kLongestNap = 5ms;
// The kernel's default, by which every sleep is late.
inline constexpr Duration kTimerSlack = 50us;
// A program must stay responsive, whatever is owed.
inline constexpr Duration kLongestPause = 200ms;
// For which a process waits at its exit, at most, for a launcher that would be killed with it.
inline constexpr Duration kLongestFarewell = 900ms;

}  // namespace causal::tuning
