/* host_scalars.h: the scalars and results of a call whose pointer mode puts them on the host. */
#ifndef CUEMU_BLAS_HOST_SCALARS_H
#define CUEMU_BLAS_HOST_SCALARS_H
#include <stdbool.h>

/* Reports an argument that the host cannot reach, and then returns false. That is only a warning
 * for a routine that `tolerates_device` on a GPU. */
bool host_scalar_check(const char *name, const void *address, bool tolerates_device);

#endif
