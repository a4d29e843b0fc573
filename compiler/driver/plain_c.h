/* plain_c.h: .c files that define kernels. The system's C compiler builds them. */
#ifndef CUEMU_DRIVER_PLAIN_C_H
#define CUEMU_DRIVER_PLAIN_C_H
#include "compiler/driver/options/flags.h"

bool defines_c_kernels(const char *path);
void compile_c_kernels(const Invocation *invocation, const char *path, const char *object);
/* Adds what they need to a link command. A program without them takes nothing from it. */
void link_c_kernels(GPtrArray *command);

#endif
