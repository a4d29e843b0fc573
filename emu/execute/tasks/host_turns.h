/* host_turns.h: varying the order in which host threads submit work, under a random schedule.
 *
 * A thread's calls usually follow each other so fast that no other thread gets one in between. So
 * after a call that has submitted work, a thread may pause until another has submitted some too.
 * Nothing tells whether another ever will, so the pause has a limit, and pauses grow rarer. */
#ifndef CUEMU_EXECUTE_TASKS_HOST_TURNS_H
#define CUEMU_EXECUTE_TASKS_HOST_TURNS_H

/* The calling thread has submitted a task. It holds the lock of the queues. */
void host_turn_note_submission(void);
/* Call this at the end of an API call, with no lock held. */
void host_turn_may_end(void);

#endif
