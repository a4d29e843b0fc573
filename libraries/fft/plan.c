/* The life of a plan, and its work area. */
#include "libraries/fft/plan.h"
#include "base/array.h"

/* A handle is an index into this, plus 1. As with cuFFT, a new plan gets the lowest that is free.
 */
static ARRAY_OF(Plan *) plans;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static cufftHandle add_plan(void) {
  HOLD(&lock);
  size_t index = 0;
  while (index < plans.count && plans.items[index]) index++;
  if (index == plans.count) ARRAY_APPEND(&plans, NULL);
  plans.items[index] = emu_alloc(sizeof(Plan));
  plans.items[index]->allocates = true;
  return (cufftHandle)index + 1;
}

static void remove_plan(cufftHandle handle) {
  HOLD(&lock);
  free(plans.items[handle - 1]);
  plans.items[handle - 1] = NULL;
}

cufftResult plan_find(cufftHandle handle, Plan **plan) {
  HOLD(&lock);
  *plan = handle > 0 && (size_t)handle <= plans.count ? plans.items[handle - 1] : NULL;
  LIBRARY_REQUIRE(*plan, CUFFT_INVALID_PLAN, "the plan was never created, or has been destroyed");
  return CUFFT_SUCCESS;
}

cufftResult plan_find_made(cufftHandle handle, Plan **plan) {
  TRY(plan_find(handle, plan));
  LIBRARY_REQUIRE((*plan)->is_made, CUFFT_INVALID_PLAN,
                  "no cufftMakePlan has succeeded on the plan");
  return CUFFT_SUCCESS;
}

cufftResult cufftCreate(cufftHandle *plan) {
  LIBRARY_SCOPE(__func__);
  LIBRARY_REQUIRE(plan, CUFFT_INVALID_VALUE, "'plan' is null");
  *plan = add_plan();
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  if (plan == CUFFT_PLAN_NULL) return CUFFT_SUCCESS;
  TRY(plan_find(plan, &found));
  if (found->own_work_area) cudaFree(found->own_work_area);
  remove_plan(plan);
  return CUFFT_SUCCESS;
}

cufftResult plan_estimate(const char *name, Shape shape, size_t *work_size) {
  LIBRARY_SCOPE(name);
  LIBRARY_REQUIRE(work_size, CUFFT_INVALID_VALUE, "'workSize' is null");
  TRY(shape_validate(&shape));
  *work_size = shape_work_size(&shape);
  return CUFFT_SUCCESS;
}

cufftResult plan_get_size(const char *name, cufftHandle handle, Shape shape, size_t *work_size) {
  LIBRARY_SCOPE(name);
  Plan *plan;
  TRY(plan_find(handle, &plan));
  return plan_estimate(name, shape, work_size);
}

cufftResult plan_make(const char *name, cufftHandle handle, Shape shape, size_t *work_size) {
  LIBRARY_SCOPE(name);
  Plan *plan;
  TRY(plan_find(handle, &plan));
  LIBRARY_REQUIRE(!plan->is_made, CUFFT_INVALID_PLAN, "the plan has been made already");
  TRY(plan_estimate(name, shape, work_size));
  /* This fails wherever cuFFT cannot plan: without a working device, and in a capture. */
  if (cudaFree(NULL)) return CUFFT_INTERNAL_ERROR;
  if (plan->allocates && *work_size) {
    if (cudaMalloc(&plan->own_work_area, *work_size)) return CUFFT_ALLOC_FAILED;
    plan->work_area = plan->own_work_area;
  }
  plan->shape = shape;
  plan->is_made = true;
  return CUFFT_SUCCESS;
}

cufftResult plan_create_and_make(const char *name, cufftHandle *handle, Shape shape) {
  LIBRARY_SCOPE(name);
  size_t work_size;
  TRY(cufftCreate(handle));
  cufftResult status = plan_make(name, *handle, shape, &work_size);
  if (status) {
    remove_plan(*handle);
    *handle = 0;
  }
  return status;
}

cufftResult cufftGetSize(cufftHandle plan, size_t *workSize) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  LIBRARY_REQUIRE(workSize, CUFFT_INVALID_VALUE, "'workSize' is null");
  TRY(plan_find_made(plan, &found));
  *workSize = shape_work_size(&found->shape);
  return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  TRY(plan_find(plan, &found));
  found->stream = stream;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  TRY(plan_find(plan, &found));
  found->allocates = autoAllocate;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void *workArea) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  TRY(plan_find(plan, &found));
  found->work_area = workArea;
  return CUFFT_SUCCESS;
}
