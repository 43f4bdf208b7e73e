// Each frame is decoded and filtered side by side, then written. The hottest line is not the one to fix:
// the filter is never what a frame waits for.
#include <coz.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <thread>

namespace {

constexpr int kFrames = 2500;

pthread_barrier_t meeting;
std::atomic<std::uint64_t> checksum;

void filter(std::uint64_t x) {
  for (int i = 0; i < 420'000; ++i) x = (x ^ (x >> 31)) * 0x9e3779b97f4a7c15;  // The hottest line.
  checksum += x;
}

void decode(std::uint64_t x) {
  for (int i = 0; i < 330'000; ++i) x = (x ^ (x >> 29)) * 0xbf58476d1ce4e5b9;  // It gains until the filter is slower.
  for (int i = 0; i < 210'000; ++i) x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  checksum += x;
}

void write_out(std::uint64_t x) {
  for (int i = 0; i < 270'000; ++i) x = (x ^ (x >> 33)) * 0xff51afd7ed558ccd;  // Everything waits for this one.
  checksum += x;
}

}  // namespace

int main() {
  pthread_barrier_init(&meeting, nullptr, 2);
  std::thread filterer([] {
    for (int frame = 1; frame <= kFrames; ++frame) {
      pthread_barrier_wait(&meeting);
      filter(frame);
      pthread_barrier_wait(&meeting);
    }
  });
  for (int frame = 1; frame <= kFrames; ++frame) {
    pthread_barrier_wait(&meeting);
    decode(frame);
    pthread_barrier_wait(&meeting);
    write_out(frame);
    COZ_PROGRESS_NAMED("frame");
  }
  filterer.join();
  std::printf("%d frames, checksum %016llx\n", kFrames, static_cast<unsigned long long>(checksum));
}
