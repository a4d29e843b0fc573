/* include/cuemu/fft_callbacks.h has the kernel, and says how it gets here. */
#include "libraries/fft/callbacks.h"
#include "cufftXt.h"

enum { BLOCK_THREADS = 256 };

static cufftXtCallbackType type_for(const Shape *shape, Side side) {
  return (side == OUTPUT ? CUFFT_CB_ST_COMPLEX : CUFFT_CB_LD_COMPLEX) +
         (shape_is_real(shape, side) ? CUFFT_CB_LD_REAL : 0) + shape_is_double(shape);
}

static cufftResult find_callback(cufftHandle handle, cufftXtCallbackType type,
                                 Callback **callback) {
  Plan *plan;
  TRY(plan_find_made(handle, &plan));
  if (plan->gpus.count) library_unsupported("callbacks on several GPUs");
  Side side = type < CUFFT_CB_ST_COMPLEX ? INPUT : OUTPUT;
  LIBRARY_REQUIRE(type == type_for(&plan->shape, side), CUFFT_INVALID_TYPE,
                  "a plan of type CUFFT_%s has no callback of type %d",
                  fft_type_name(plan->shape.type), type);
  *callback = &plan->callbacks[side];
  return CUFFT_SUCCESS;
}

cufftResult cufftXtSetCallbackKernel(const void *kernel, cufftHandle plan, void **callback_routine,
                                     cufftXtCallbackType cbType, void **caller_info) {
  LIBRARY_SCOPE("cufftXtSetCallback");
  Callback *callback;
  TRY(find_callback(plan, cbType, &callback));
  LIBRARY_REQUIRE(callback_routine && *callback_routine, CUFFT_INVALID_VALUE,
                  "the callback is null");
  *callback = (Callback){kernel, *callback_routine, caller_info ? *caller_info : NULL, 0};
  return CUFFT_SUCCESS;
}

cufftResult cufftXtClearCallback(cufftHandle plan, cufftXtCallbackType cbType) {
  LIBRARY_SCOPE(__func__);
  Callback *callback;
  TRY(find_callback(plan, cbType, &callback));
  *callback = (Callback){0};
  return CUFFT_SUCCESS;
}

cufftResult cufftXtSetCallbackSharedSize(cufftHandle plan, cufftXtCallbackType cbType,
                                         size_t sharedSize) {
  LIBRARY_SCOPE(__func__);
  Callback *callback;
  TRY(find_callback(plan, cbType, &callback));
  callback->shared_size = sharedSize;
  return CUFFT_SUCCESS;
}

/* Describes the pass over one side, and makes the operand stand for the pass's packed array. */
static cudaError_t begin_pass(const Plan *plan, Side side, Operand *operand, CuemuFftPass *pass) {
  const Callback *callback = &plan->callbacks[side];
  if (!callback->kernel) return cudaSuccess;
  *pass = (CuemuFftPass){type_for(&plan->shape, side), callback->routine, callback->caller_info,
                         (void *)operand->start, .total = 1};
  for (int at = 0; at < CUEMU_FFT_AXES; at++) {
    Axis *axis = &operand->axes[at];
    pass->counts[at] = axis->count_name ? axis->count : 1;
    pass->strides[at] = axis->stride;
    *axis = (Axis){axis->count_name, axis->count, NULL, (int64_t)pass->total};
    pass->total *= pass->counts[at];
  }
  TRY(cudaMallocAsync(&pass->packed, pass->total * operand->element_size, plan->stream));
  operand->start = pass->packed;
  return cudaSuccess;
}

static cudaError_t launch_pass(const Plan *plan, Side side, CuemuFftPass *pass) {
  const Callback *callback = &plan->callbacks[side];
  if (!callback->kernel) return cudaSuccess;
  dim3 grid = {(pass->total + BLOCK_THREADS - 1) / BLOCK_THREADS, 1, 1};
  return cudaLaunchKernel(callback->kernel, grid, (dim3){BLOCK_THREADS, 1, 1}, (void *[]){pass},
                          callback->shared_size, plan->stream);
}

static cudaError_t submit_passes(const Plan *plan, Transform *transform, CuemuFftPass passes[2]) {
  TRY(begin_pass(plan, INPUT, &transform->operands[INPUT], &passes[INPUT]));
  TRY(begin_pass(plan, OUTPUT, &transform->operands[OUTPUT], &passes[OUTPUT]));
  TRY(launch_pass(plan, INPUT, &passes[INPUT]));
  TRY(library_submit(plan->stream, transform_run, transform, sizeof *transform));
  return launch_pass(plan, OUTPUT, &passes[OUTPUT]);
}

cudaError_t callbacks_submit(const Plan *plan, Transform transform) {
  CuemuFftPass passes[2] = {0};
  cudaError_t error = submit_passes(plan, &transform, passes);
  for (Side side = INPUT; side <= OUTPUT; side++)
    if (passes[side].packed) cudaFreeAsync(passes[side].packed, plan->stream);
  return error;
}
