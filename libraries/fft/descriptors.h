/* descriptors.h: the arguments that the calls for several GPUs share. */
#ifndef CUEMU_FFT_DESCRIPTORS_H
#define CUEMU_FFT_DESCRIPTORS_H
#include "libraries/fft/plan.h"

/* As plan_find_made, for a call that takes descriptors. */
cufftResult descriptor_find_plan(cufftHandle handle, Plan **plan);
/* `name` is that of the argument. */
cufftResult descriptor_check(const Plan *plan, const char *name, const cudaLibXtDesc *descriptor);
/* Fails unless the descriptor's format is one that this side of the plan can have. */
cufftResult descriptor_check_format(const Plan *plan, Side side, const char *name,
                                    const cudaLibXtDesc *descriptor);
const char *descriptor_format_name(int format);

#endif
