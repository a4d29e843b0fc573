/* last_thread.h: after pthread_exit in main, a process ends when its last thread does. cuemu's own
 * threads never end, so one more thread waits for the program's last, and then calls exit. */
#ifndef CUEMU_LAST_THREAD_H
#define CUEMU_LAST_THREAD_H
#include <stdatomic.h>

/* Threads that the system counts and that run none of the program's code: the ended main thread,
 * and the one that waits. */
extern atomic_uint threads_after_main;

#endif
