/* hooks.h: accesses by kernels in plain C. */
#ifndef CUEMU_PLAIN_C_HOOKS_H
#define CUEMU_PLAIN_C_HOOKS_H

/* Hands the running thread's last write to the machine. Call it before the thread waits or ends. */
void plain_c_finish_write(void);

#endif
