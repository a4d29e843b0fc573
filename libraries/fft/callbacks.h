/* callbacks.h: transforms whose elements pass through the program's device functions. */
#ifndef CUEMU_FFT_CALLBACKS_PRIVATE_H
#define CUEMU_FFT_CALLBACKS_PRIVATE_H
#include "libraries/fft/plan.h"
#include "libraries/fft/transform.h"

/* Gives the plan's stream the transform, between the kernels that call the plan's callbacks. */
cudaError_t callbacks_submit(const Plan *plan, Transform transform);

#endif
