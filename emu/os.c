#include "emu/os.h"
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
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
  /* Mapping anew frees the page tables too, and forgets any wish for huge pages. */
  void *fresh = mmap(start, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  if (fresh == MAP_FAILED) madvise(start, bytes, MADV_DONTNEED);
  madvise(start, bytes, MADV_NOHUGEPAGE);
  madvise(start, bytes, MADV_DONTDUMP);
}

void os_prefer_huge_pages(void *start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

size_t os_page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

uint64_t os_physical_memory(void) { return (uint64_t)sysconf(_SC_PHYS_PAGES) * os_page_size(); }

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

static void (*dying)(int signal);

static void on_signal(int number) {
  /* The last words may want a lock that the interrupted code holds. */
  alarm(5);
  dying(number);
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
    action.sa_flags = (int)(SA_RESETHAND | SA_NODEFER | SA_ONSTACK);
    sigaction(fatal[i], &action, NULL);
  }
}
