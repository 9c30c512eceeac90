// Preloaded into the program, to make one system call fail as a bad disk would. FAIL_CALL names it, and
// FAIL_AT says which of its calls. Only files that are open for writing count for close.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int fails(const char* call) {
  static atomic_long calls;
  const char* chosen = getenv("FAIL_CALL");
  const char* at = getenv("FAIL_AT");
  if (chosen == NULL || at == NULL || strcmp(chosen, call) != 0 || ++calls != strtol(at, NULL, 10)) return 0;
  if (getenv("FAIL_BY_DYING") != NULL) raise(SIGKILL);
  errno = EIO;
  return 1;
}

int close(int descriptor) {
  const int is_output = (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDWR;
  const int result = (int)syscall(SYS_close, descriptor);
  return is_output && fails("close") ? -1 : result;
}

int fsync(int descriptor) { return fails("fsync") ? -1 : (int)syscall(SYS_fsync, descriptor); }

int rename(const char* from, const char* to) {
  // Those into the stage change nothing that a reader sees.
  return strstr(to, ".opstamp-new/") == NULL && fails("rename") ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}
