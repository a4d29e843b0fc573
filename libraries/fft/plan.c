/* The life of a plan, and the choice of its GPUs. */
#include "libraries/fft/plan.h"
#include "base/array.h"
#include "libraries/fft/work_areas.h"
#include "runtime/core/device.h"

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

/* Gives a plan its shape, and what follows from that. */
static cufftResult lay_out(Plan *plan, Shape shape, size_t *work_size) {
  LIBRARY_REQUIRE(work_size, CUFFT_INVALID_VALUE, "'workSize' is null");
  TRY(shape_validate(&shape));
  plan->shape = shape;
  plan->work_areas[0].size = shape_work_size(&shape);
  if (plan->gpus.count) TRY(spread_new(shape, plan->gpus.count, &plan->spread));
  for (int gpu = 0; gpu < plan->gpus.count; gpu++)
    plan->work_areas[gpu].size = spread_work_size(&plan->spread, gpu);
  work_areas_report_sizes(plan, work_size);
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
  work_areas_free(found);
  gpus_destroy_streams(&found->gpus);
  remove_plan(plan);
  return CUFFT_SUCCESS;
}

cufftResult plan_estimate(const char *name, Shape shape, size_t *work_size) {
  LIBRARY_SCOPE(name);
  return lay_out(&(Plan){0}, shape, work_size);
}

cufftResult plan_get_size(const char *name, cufftHandle handle, Shape shape, size_t *work_size) {
  LIBRARY_SCOPE(name);
  Plan *plan;
  TRY(plan_find(handle, &plan));
  return lay_out(&(Plan){.gpus = plan->gpus}, shape, work_size);
}

cufftResult plan_make(const char *name, cufftHandle handle, Shape shape, size_t *work_size) {
  LIBRARY_SCOPE(name);
  Plan *plan;
  TRY(plan_find(handle, &plan));
  LIBRARY_REQUIRE(!plan->is_made, CUFFT_INVALID_PLAN, "the plan has been made already");
  TRY(lay_out(plan, shape, work_size));
  /* This fails wherever cuFFT cannot plan: without a working device, and in a capture. */
  if (cudaFree(NULL) || gpus_create_streams(&plan->gpus)) return CUFFT_INTERNAL_ERROR;
  if (plan->allocates && work_areas_allocate(plan)) {
    work_areas_free(plan);
    return CUFFT_ALLOC_FAILED;
  }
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

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  TRY(plan_find(plan, &found));
  found->stream = stream;
  found->has_stream = true;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtSetGPUs(cufftHandle handle, int nGPUs, int *whichGPUs) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  TRY(plan_find(handle, &found));
  LIBRARY_REQUIRE(
      !found->is_made, CUFFT_INVALID_PLAN,
      "the plan has been made already; set its GPUs between cufftCreate and cufftMakePlan");
  LIBRARY_REQUIRE(nGPUs >= 2 && nGPUs <= MAX_GPUS, CUFFT_INVALID_VALUE,
                  "nGPUs is %d, and must be from 2 to %d", nGPUs, MAX_GPUS);
  LIBRARY_REQUIRE(whichGPUs, CUFFT_INVALID_VALUE, "'whichGPUs' is null");
  Gpus gpus = {.count = nGPUs};
  for (int gpu = 0; gpu < nGPUs; gpu++) {
    gpus.ids[gpu] = whichGPUs[gpu];
    if (gpus.ids[gpu] >= device_count()) devices_may_be_too_few(true);
    LIBRARY_REQUIRE(gpus.ids[gpu] >= 0 && gpus.ids[gpu] < device_count(), CUFFT_INVALID_DEVICE,
                    "there is no device %d", gpus.ids[gpu]);
  }
  gpus_destroy_streams(&found->gpus);
  found->gpus = gpus;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtQueryPlan(cufftHandle plan, void *queryStruct, cufftXtQueryType queryType) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  TRY(plan_find_made(plan, &found));
  LIBRARY_REQUIRE(queryStruct, CUFFT_INVALID_VALUE, "'queryStruct' is null");
  LIBRARY_REQUIRE(queryType == CUFFT_QUERY_1D_FACTORS, CUFFT_INVALID_VALUE,
                  "%d is not a type of query", queryType);
  LIBRARY_REQUIRE(found->gpus.count && found->spread.kind == SPREAD_LINE, CUFFT_INVALID_PLAN,
                  "only one transform in one dimension on several GPUs has factors");
  *(cufftXt1dFactors *)queryStruct = spread_factors(&found->spread);
  return CUFFT_SUCCESS;
}
