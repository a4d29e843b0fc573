/* The driver's contexts. */
#include "runtime/driver.h"

cudaError_t driver_check_initialised(void) { return cudaSuccess; }
cudaError_t driver_check_context(void) { return cudaSuccess; }
