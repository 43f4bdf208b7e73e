// Which waits belong to a line, and how long a pause may hold a thread up.
#include <fmt/format.h>

#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

// Of all sampled time, at that line of app.c.
double share_of_line(const Profiled& box, int line) {
  const Json report = box.report();
  for (const Json& place : report["samples"]) {
    if (place["location"].get<std::string>().ends_with(fmt::format("/app.c:{}", line))) return place["share"];
  }
  return 0;
}

TEST(Waits, ThoseThatAChildEndsBelongToNoLine) {
  for (const char* wait :
       {"pselect(0, NULL, NULL, NULL, NULL, &none)", "sigsuspend(&none)", "read(ends[0], &none, 1)",
        "(sigprocmask(SIG_SETMASK, &none, &child), sleep(9), sigprocmask(SIG_SETMASK, &child, NULL))"}) {
    const Profiled box;
    box.build(fmt::format(R"(#define WAIT {}
      static void ignore(int signal) {{}}
      int main(void) {{
        sigset_t none, child;
        sigemptyset(&none), sigemptyset(&child), sigaddset(&child, SIGCHLD);
        sigprocmask(SIG_BLOCK, &child, NULL);
        signal(SIGCHLD, ignore);
        for (int job = 0, ends[2]; job < 10 && pipe(ends) == 0; ++job) {{
          if (fork() == 0) work(0.2, NULL), _exit(0);
          close(ends[1]);
          WAIT;
          wait(NULL);
        }}
      }})",
                          wait),
              "-include sys/wait.h -w");
    box.must("causal run --- ./app");
    EXPECT_LT(share_of_line(box, 11), 0.2) << wait;
  }
}

#ifdef __x86_64__
TEST(Waits, OneInAnInlineSystemCallBelongsToItsLine) {
  const Profiled box;
  if (box.must("causal doctor").find("a breakpoint for --progress costs") == std::string::npos)
    GTEST_SKIP() << "needs hardware breakpoints";
  box.build(R"(int main(void) {
    for (int round = 0; round < 400; ++round) {
      long result = 35;
      work(0.001, NULL);
      __asm__ volatile("syscall" : "+a"(result) : "D"(&(struct timespec){0, 4000000}), "S"(0) : "rcx", "r11", "memory");
      EXPECT(result == 0);
    }
  })");
  box.must("causal run --- ./app");
  EXPECT_GT(share_of_line(box, 5), 0.4);
}

TEST(Waits, ATickNeverInterruptsIoUring) {
  const Profiled box;
  box.build(R"(#include <liburing.h>
    int main(void) {
      struct io_uring ring;
      if (io_uring_queue_init(8, &ring, 0) != 0) return puts("refused"), 0;
      int interrupted = 0;
      for (struct io_uring_cqe* done; cpu_seconds() < 1; io_uring_cqe_seen(&ring, done)) {
        io_uring_prep_timeout(io_uring_get_sqe(&ring), &(struct __kernel_timespec){.tv_nsec = 20000}, 0, 0);
        io_uring_submit(&ring);
        while (io_uring_wait_cqe(&ring, &done) == -EINTR) ++interrupted;
      }
      printf("%d\n", interrupted);
    })",
            "-luring");
  const std::string interrupted = box.must("causal run --- ./app");
  if (interrupted == "refused\n") GTEST_SKIP() << "needs io_uring";
  EXPECT_EQ(interrupted, "0\n");
}
#endif

// With the worker's line made infinitely fast the world stands still, and unbounded, the sleep would never end.
TEST(Waits, NoPauseLastsForEver) {
  const Profiled box;
  box.build(R"(static void* spin(void* unused) { for (;;) __asm__ volatile(""); return unused; }
    int main(void) {
      pthread_t thread;
      pthread_create(&thread, NULL, spin, NULL);
      for (int nap = 0; nap < 10; ++nap) usleep(100000);
      puts("done");
    })");
  const Outcome outcome =
      box.run("timeout 60 causal run --end-to-end --fixed-line app.c:1 --fixed-speedup 100 --- ./app");
  EXPECT_EQ(outcome.out, "done\n");
  EXPECT_THAT(outcome.err, HasSubstr("pauses held the program up far more than was asked"));
}

}  // namespace
}  // namespace causal::testing
