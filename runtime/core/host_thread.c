#include "runtime/core/host_thread.h"
#include "base/util.h"
#include "emu/execute/tasks/queue.h"
#include <pthread.h>
#include <stdlib.h>

_Thread_local HostThread *own_host_thread;
_Thread_local bool cuemu_next_call_is_per_thread;

static pthread_key_t key;

/* The destructors of the program's own keys may still call CUDA, and expect the thread's current
 * device. Setting the key again postpones the freeing until they have all run once. */
static void end_thread(void *state) {
  HostThread *thread = state;
  if (!thread->is_ending) {
    thread->is_ending = true;
    pthread_setspecific(key, thread);
    return;
  }
  own_host_thread = NULL;
  calling_threads.count--;
  free(thread->capture_edges);
  free(thread);
}

static void make_key(void) {
  if (pthread_key_create(&key, end_thread)) emu_fail("the process has no pthread key left");
}

HostThread *host_thread_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  own_host_thread = emu_alloc(sizeof *own_host_thread);
  pthread_setspecific(key, own_host_thread);
  calling_threads.count++;
  return own_host_thread;
}
