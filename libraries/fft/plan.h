/* plan.h: what a cufftHandle stands for. */
#ifndef CUEMU_FFT_PLAN_H
#define CUEMU_FFT_PLAN_H
#include "libraries/common/call.h"
#include "libraries/fft/gpus.h"

typedef struct {
  const void *kernel; /* NULL if there is no callback */
  void *routine, *caller_info;
  size_t shared_size;
} Callback;

typedef struct {
  size_t size;
  void *start, *own;
} WorkArea;

typedef struct {
  bool is_made;
  Shape shape;
  Gpus gpus;
  Spread spread; /* if it has several GPUs */
  bool has_stream;
  cudaStream_t stream;
  bool allocates; /* its own work areas, when it is made */
  WorkArea work_areas[MAX_GPUS];
  Callback callbacks[2]; /* for each Side */
} Plan;

cufftResult plan_find(cufftHandle handle, Plan **plan);
/* The same for a call that needs more than cufftCreate has done. */
cufftResult plan_find_made(cufftHandle handle, Plan **plan);

/* cufftPlan, cufftMakePlan, cufftEstimate and cufftGetSize, for any way of giving the shape. `name`
 * is that of the call. */
cufftResult plan_create_and_make(const char *name, cufftHandle *handle, Shape shape);
cufftResult plan_make(const char *name, cufftHandle handle, Shape shape, size_t *work_size);
cufftResult plan_estimate(const char *name, Shape shape, size_t *work_size);
cufftResult plan_get_size(const char *name, cufftHandle handle, Shape shape, size_t *work_size);

#endif
