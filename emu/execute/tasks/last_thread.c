#include "emu/execute/tasks/last_thread.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/execute/tasks/queue.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>

atomic_uint threads_after_main;

static void pause_briefly(void) {
  nanosleep(&(struct timespec){.tv_nsec = 10L * MILLISECOND}, NULL);
}

static bool program_has_threads(void) {
  pthread_mutex_lock(&queues.lock);
  bool has_threads = os_thread_count() > dispatch_own_threads() + threads_after_main;
  pthread_mutex_unlock(&queues.lock);
  return has_threads;
}

/* It has the main thread's signal mask, so interrupts still reach the process. */
static void *await_last_thread(void *unused) {
  (void)unused;
  while (!os_main_thread_has_ended()) pause_briefly();
  threads_after_main = 2;
  while (program_has_threads()) pause_briefly();
  /* This thread now runs the program's exit handlers. */
  threads_after_main = 1;
  exit(0);
}

static void main_thread_ends(void *unused) {
  (void)unused;
  pthread_t thread;
  int error = pthread_create(&thread, NULL, await_last_thread, NULL);
  if (error) emu_fail("cannot start a thread to follow pthread_exit in main: %s", strerror(error));
  pthread_detach(thread);
}

static void forget_main_thread(void) { threads_after_main = 0; }

/* A key's destructor runs at pthread_exit, but not when main returns or calls exit. */
__attribute__((constructor(103))) static void watch_main_thread(void) {
  static pthread_key_t key;
  if (os_is_main_thread() && pthread_key_create(&key, main_thread_ends) == 0)
    pthread_setspecific(key, &key);
  pthread_atfork(NULL, NULL, forget_main_thread);
}
