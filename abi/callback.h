/* callback_abi.h: how the compiler tells the runtime that a function cannot signal another thread.
 *
 * These bytes stand just before its code, and in the same page. */
#ifndef CUEMU_CALLBACK_ABI_H
#define CUEMU_CALLBACK_ABI_H

#define NO_SIGNAL_PREFIX "cuemu:no signals"
enum {
  NO_SIGNAL_PREFIX_BYTES = sizeof NO_SIGNAL_PREFIX - 1,
  NO_SIGNAL_ALIGNMENT = 2 * NO_SIGNAL_PREFIX_BYTES
};

#endif
