/* checker_driver.h: the smallest executor there can be. It drives the checker one event at a time,
 * with no fibers and no compiled code. */
#ifndef CUEMU_CHECKER_DRIVER_H
#define CUEMU_CHECKER_DRIVER_H
#include "emu/check/check.h"

enum { DRIVEN_BLOCKS = 2, DRIVEN_THREADS = 64, DRIVEN_WORDS = 16 };

/* Begins a launch, and leaves thread 0 of block 0 running. Global memory starts unwritten. */
void driver_start(void);
void run_as(unsigned block, unsigned thread);
void end_driven_block(unsigned block);

char *global_word(int index);
/* Of the running block. */
char *shared_word(int index);

/* Each of these is made by the running thread, from a source line of its own. */
void write_bytes(char *address, uint32_t size);
void write_word(char *address);
Taint read_word(char *address);
void atomic_update(char *address, unsigned scope, unsigned order);
void branch_on(Taint taint);

/* The tags of the errors so far, in order and separated by spaces. */
const char *errors_found(void);
const char *warnings_found(void);

#endif
