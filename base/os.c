#include "base/os.h"
#include "base/util.h"
#include <errno.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void *os_reserve(uintptr_t hint, size_t bytes) {
  void *start = mmap((void *)hint, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return NULL;
  /* Most reservations are touched sparsely, and would fill a core file with zeros. */
  madvise(start, bytes, MADV_NOHUGEPAGE);
  madvise(start, bytes, MADV_DONTDUMP);
  return start;
}

void os_unreserve(void *start, size_t bytes) { munmap(start, bytes); }

void os_discard(void *start, size_t bytes) {
  /* Mapping the range again also frees its page tables, and drops any earlier request for huge
   * pages. */
  void *fresh = mmap(start, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  if (fresh == MAP_FAILED) madvise(start, bytes, MADV_DONTNEED);
  madvise(start, bytes, MADV_NOHUGEPAGE);
  madvise(start, bytes, MADV_DONTDUMP);
}

void os_allow_access(void *start, size_t bytes, bool allows) {
  size_t before = (uintptr_t)start % os_page_size();
  if (mprotect((char *)start - before, before + bytes, allows ? PROT_READ | PROT_WRITE : PROT_NONE))
    abort();
}

void os_prefer_huge_pages(void *start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

size_t os_page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

/* With MS_ASYNC, msync does nothing but check the range. */
static bool is_mapped(const char *start, size_t bytes) {
  size_t before = (uintptr_t)start % os_page_size();
  return bytes <= PTRDIFF_MAX &&
         (msync((char *)start - before, before + bytes, MS_ASYNC) == 0 || errno != ENOMEM);
}

size_t os_mapped_bytes(const void *start, size_t bytes) {
  if (is_mapped(start, bytes)) return bytes;
  size_t good = 0;
  for (size_t bad = bytes; bad - good > 1;) {
    size_t middle = good + (bad - good) / 2;
    *(is_mapped(start, middle) ? &good : &bad) = middle;
  }
  return good;
}

uint64_t os_physical_memory(void) { return (uint64_t)sysconf(_SC_PHYS_PAGES) * os_page_size(); }

uint64_t os_address_limit(void) {
  struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY}, data = space;
  getrlimit(RLIMIT_AS, &space);
  getrlimit(RLIMIT_DATA, &data); /* which counts every private mapping that can be written */
  return smaller(space.rlim_cur, data.rlim_cur);
}

uint64_t os_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

uint64_t os_entropy(void) {
  uint64_t bits;
  return getentropy(&bits, sizeof bits) == 0 ? bits : os_nanoseconds();
}

unsigned os_processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

unsigned os_thread_count(void) {
  struct stat tasks;
  return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2 ? tasks.st_nlink - 2 : 0;
}

/* The first line of a file, or NULL. Frees `path`. */
static char *first_line(char *path) {
  FILE *file = fopen(path, "re");
  char *line = NULL;
  size_t size = 0;
  free(path);
  if (!file) return NULL;
  bool has_line = getline(&line, &size, file) > 0;
  fclose(file);
  if (!has_line) free(line);
  return has_line ? line : NULL;
}

long *os_children(long process) {
  char *line = first_line(emu_format("/proc/%ld/task/%ld/children", process, process)), *at = line;
  long *children = emu_alloc(((line ? strlen(line) : 0) + 1) * sizeof *children);
  for (long *child = children; at && (*child = strtol(at, &at, 10));) child++;
  free(line);
  return children;
}

typedef struct {
  char state;
  long parent;
} Status;

/* The fields follow the command's name, which may itself hold spaces and parentheses. */
static Status status_of(long process) {
  char *line = first_line(emu_format("/proc/%ld/stat", process));
  const char *fields = line ? strrchr(line, ')') : NULL;
  Status status = {0};
  if (fields && strlen(fields) > 3) status = (Status){fields[2], strtol(fields + 3, NULL, 10)};
  free(line);
  return status;
}

bool os_can_fence_threads(void) {
  long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);
  return commands > 0 && commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
}

/* Registering takes milliseconds, and most processes never get here. */
void os_fence_threads(void) {
  while (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0) abort();
}

bool os_is_main_thread(void) { return syscall(SYS_gettid) == getpid(); }

bool os_main_thread_has_ended(void) { return status_of(getpid()).state == 'Z'; }

#define NOTICE "cuemu-notice"

void os_post_notice(const void *bytes, size_t size) {
  int low = memfd_create(NOTICE, MFD_CLOEXEC);
  if (low < 0) return;
  if (write(low, bytes, size) == (ssize_t)size)
    fcntl(low, F_DUPFD_CLOEXEC, FIRST_PRIVATE_DESCRIPTOR);
  close(low);
}

static FILE *open_notice_of(long process) {
  char *pattern = emu_format("/proc/%ld/fd/*", process);
  glob_t found = {0};
  glob(pattern, GLOB_NOSORT, NULL, &found);
  FILE *notice = NULL;
  for (size_t i = 0; i < found.gl_pathc && !notice; i++) {
    char target[sizeof "/memfd:" NOTICE] = "";
    if (readlink(found.gl_pathv[i], target, sizeof target - 1) > 0 &&
        strcmp(target, "/memfd:" NOTICE) == 0)
      notice = fopen(found.gl_pathv[i], "re");
  }
  globfree(&found);
  free(pattern);
  return notice;
}

FILE *os_open_notice(void) {
  FILE *notice = NULL;
  for (long process = getppid(); process > 0 && !notice;) {
    notice = open_notice_of(process);
    process = status_of(process).parent;
  }
  return notice;
}

uint64_t os_resident_bytes(long process) {
  char *pages = first_line(emu_format("/proc/%ld/statm", process)), *at = pages;
  if (!pages) return 0;
  (void)strtoull(pages, &at, 10); /* the address space */
  uint64_t bytes = strtoull(at, NULL, 10) * os_page_size();
  long *children = os_children(process);
  for (const long *child = children; *child; child++) bytes += os_resident_bytes(*child);
  free(children);
  free(pages);
  return bytes;
}

void os_adopt_orphans(void) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

void os_die_with_parent(void) { prctl(PR_SET_PDEATHSIG, SIGKILL); }

char *os_own_executable(void) { return realpath("/proc/self/exe", NULL); }

static char *link_to(int descriptor) { return emu_format("/proc/self/fd/%d", descriptor); }

char *os_path_behind(int descriptor) {
  char *link = link_to(descriptor), *path = realpath(link, NULL);
  free(link);
  return path;
}

/* The file is never closed. A later file would get the same descriptor and so the same path, and
 * dlopen would take it for the library that it has already loaded. */
static int file_in_memory(const void *bytes, size_t size) {
  int descriptor = memfd_create("cuemu", MFD_CLOEXEC);
  return descriptor >= 0 && write(descriptor, bytes, size) == (ssize_t)size ? descriptor : -1;
}

char *os_file_in_memory(const void *bytes, size_t size) {
  int descriptor = file_in_memory(bytes, size);
  return descriptor < 0 ? NULL : link_to(descriptor);
}

/* dlopen takes a path that it has seen for the library that it found there, and the descriptor's
 * number comes again. So the bits of a counter are spelled into the path, as "/" and "/.". */
void *os_open_library(const void *bytes, size_t size) {
  static atomic_uint opened;
  int descriptor = file_in_memory(bytes, size);
  if (descriptor < 0) return NULL;
  char spelling[2 * 32 + 1] = "", *end = spelling;
  for (unsigned rest = ++opened; rest; rest >>= 1) end = stpcpy(end, rest & 1 ? "/." : "/");
  char *path = emu_format("/proc/self/fd%s/%d", spelling, descriptor);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  free(path);
  close(descriptor);
  return library;
}

char *os_path_to_descriptor(long process, int descriptor) {
  /* /proc/self has no descriptors once the main thread has ended. */
  return process == getpid() ? emu_format("/proc/thread-self/fd/%d", descriptor)
                             : emu_format("/proc/%ld/fd/%d", process, descriptor);
}

int os_inherited_file_in_memory(void) {
  int low = memfd_create("cuemu", MFD_CLOEXEC);
  if (low < 0) return -1;
  int high = fcntl(low, F_DUPFD, FIRST_PRIVATE_DESCRIPTOR);
  close(low);
  return high;
}

void os_exit(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

void os_limit_last_words(unsigned seconds) {
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  signal(SIGALRM, SIG_DFL);
  alarm(seconds);
  pthread_sigmask(SIG_UNBLOCK, &alarms, NULL);
}

static void (*dying)(int signal);

static bool is_crash(int number) {
  return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
         number == SIGABRT;
}

static void on_signal(int number) {
  /* An interrupt often comes twice: `timeout` sends it to the process, and then to its group. */
  static atomic_bool is_dying;
  if (atomic_exchange(&is_dying, true) && !is_crash(number)) return;
  os_limit_last_words(5);
  dying(number);
  signal(number, SIG_DFL);
  raise(number);
}

void os_on_fatal_signal(void (*last_words)(int signal)) {
  static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  static char spare_stack[1 << 16];
  dying = last_words;
  sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
    struct sigaction action;
    if (sigaction(fatal[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action = (struct sigaction){.sa_handler = on_signal};
    action.sa_flags =
        (int)((is_crash(fatal[i]) ? SA_RESETHAND : 0) | SA_NODEFER | SA_ONSTACK | SA_RESTART);
    sigaction(fatal[i], &action, NULL);
  }
}
