#include "emu/execute/tasks/host_turns.h"
#include "base/os.h"
#include "base/run_options.h"
#include "base/util.h"
#include "emu/execute/tasks/choice.h"
#include "emu/execute/tasks/queue.h"

enum { LONGEST_PAUSE = 20 * MILLISECOND, CALLS_AT_SAME_ODDS = 4 };

static pthread_cond_t submitted = PTHREAD_COND_INITIALIZER;
static _Thread_local bool has_submitted;

void host_turn_note_submission(void) {
  if (emu_options.schedule != SCHEDULE_RANDOM || dispatch_is_own_thread()) return;
  has_submitted = host_threads_are_running();
  pthread_cond_broadcast(&submitted);
}

static void await_submission(void) {
  uint64_t before = queues.submissions, until = os_nanoseconds() + LONGEST_PAUSE;
  for (uint64_t now; queues.submissions == before && (now = os_nanoseconds()) < until;)
    queues_wait_until(&submitted, until - now);
}

void host_turn_may_end(void) {
  static ChoiceStream stream;
  static uint32_t calls;
  if (!has_submitted) return;
  has_submitted = false;
  pthread_mutex_lock(&queues.lock);
  if (!calls) stream = mix_bits(emu_options.seed + 2);
  if (choose(CHOICE_HOST_THREAD, 2 + calls++ / CALLS_AT_SAME_ODDS, &stream) == 0)
    await_submission();
  pthread_mutex_unlock(&queues.lock);
}
