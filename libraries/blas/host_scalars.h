/* host_scalars.h: the scalars and results of a call whose pointer mode puts them on the host. */
#ifndef CUEMU_BLAS_HOST_SCALARS_H
#define CUEMU_BLAS_HOST_SCALARS_H
#include "library_types.h"
#include <stdbool.h>

/* Reports an argument that the host cannot reach, and then returns false. That is only a warning
 * for a routine that `tolerates_device` on a GPU. */
bool host_scalar_check(const char *name, const void *address, bool tolerates_device);
/* Reports an alpha or a beta whose variable the compiler saw to have another size than `type`. */
void host_scalar_check_type(const char *name, const void *address, cudaDataType type);

#endif
