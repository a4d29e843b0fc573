/* image.h: a module for kernels in plain C, made at run time from the executable's own symbols and
 * line tables. Only one worker runs, so nothing here needs a lock once the first launch is made. */
#ifndef CUEMU_PLAIN_C_IMAGE_H
#define CUEMU_PLAIN_C_IMAGE_H
#include "abi/abi.h"

const CuemuModule *image_module(void);
/* Gives the kernel all the program's __shared__ variables. */
void image_describe_kernel(CuemuKernel *kernel);
/* `like` gives the access, the flags and the variable. `after` is a return address. */
uint32_t image_site(const void *after, CuemuSite like);
/* The number of the __shared__ variable that `address` is in or near, and the distance from its
 * start. Else 0. */
uint32_t image_shared_variable(const void *address, int64_t *offset);

#endif
