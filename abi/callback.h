/* callback_abi.h: how the compiler tells the runtime that a function cannot signal another thread.
 *
 * These bytes stand just before its code, and in the same page. */
#ifndef CUEMU_CALLBACK_ABI_H
#define CUEMU_CALLBACK_ABI_H

#define QUIET_MARK "cuemu:no signals"
enum { QUIET_MARK_BYTES = sizeof QUIET_MARK - 1, QUIET_ALIGNMENT = 2 * QUIET_MARK_BYTES };

#endif
