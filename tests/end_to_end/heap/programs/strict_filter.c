/* Runs a command under a filter that kills for calls which sandboxes often forbid. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FORBID(call) \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)

int main(int argc, char** argv) {
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                FORBID(SYS_mincore),
                                FORBID(SYS_msync),
                                FORBID(SYS_shmget),
                                FORBID(SYS_shmat),
                                FORBID(SYS_shmctl),
                                FORBID(SYS_shmdt),
                                FORBID(SYS_socket),
                                FORBID(SYS_ptrace),
                                FORBID(SYS_process_vm_readv),
                                FORBID(SYS_perf_event_open),
                                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  if (argc < 2 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
    return 99;
  return execvp(argv[1], argv + 1);
}
