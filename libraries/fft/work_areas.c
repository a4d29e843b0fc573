#include "libraries/fft/work_areas.h"
#include "libraries/common/host_operand.h"

static int work_area_count(const Plan *plan) { return plan->gpus.count ? plan->gpus.count : 1; }

void work_areas_free(Plan *plan) {
  for (WorkArea *area = plan->work_areas; area < plan->work_areas + MAX_GPUS; area++) {
    if (area->own) cudaFree(area->own);
    *area = (WorkArea){0};
  }
}

cudaError_t work_areas_allocate(Plan *plan) {
  for (int gpu = 0; gpu < work_area_count(plan); gpu++) {
    WorkArea *area = &plan->work_areas[gpu];
    TRY(gpus_allocate(&plan->gpus, gpu, &area->own, area->size));
    if (area->own) area->start = area->own;
  }
  return cudaSuccess;
}

void work_areas_report_sizes(const Plan *plan, size_t *work_size) {
  size_t count = host_output_room(work_size, work_area_count(plan), sizeof *work_size);
  for (size_t gpu = 0; gpu < count; gpu++) work_size[gpu] = plan->work_areas[gpu].size;
}

cufftResult work_areas_check(const Plan *plan) {
  for (int gpu = 0; gpu < work_area_count(plan); gpu++)
    LIBRARY_REQUIRE(plan->work_areas[gpu].start || !plan->work_areas[gpu].size, CUFFT_NO_WORKSPACE,
                    "the plan needs a work area; give it one with %s",
                    plan->gpus.count ? "cufftXtSetWorkArea" : "cufftSetWorkArea");
  return CUFFT_SUCCESS;
}

/* cuemu does not use the work area, but a GPU would overwrite it. Of the plan's own, which nothing
 * else can reach, the first byte is enough to show two executions that race for it. */
Operand work_area_operand(const Plan *plan, int gpu) {
  const WorkArea *area = &plan->work_areas[gpu];
  if (!area->size) return (Operand){0};
  return (Operand){
      "workArea",
      area->start,
      1,
      OPERAND_WRITTEN,
      .axes = {{"workSize", area->start == area->own ? 1 : (int64_t)area->size, NULL, 1}},
      .if_short = "give the work area as many bytes as cufftGetSize reports"};
}

cufftResult cufftGetSize(cufftHandle plan, size_t *workSize) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  LIBRARY_REQUIRE(workSize, CUFFT_INVALID_VALUE, "'workSize' is null");
  TRY(plan_find_made(plan, &found));
  work_areas_report_sizes(found, workSize);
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
  LIBRARY_REQUIRE(!found->gpus.count, CUFFT_INVALID_PLAN,
                  "a plan for several GPUs needs a work area on each; call cufftXtSetWorkArea");
  found->work_areas[0].start = workArea;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtSetWorkArea(cufftHandle plan, void **workArea) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  TRY(plan_find(plan, &found));
  LIBRARY_REQUIRE(workArea, CUFFT_INVALID_VALUE, "'workArea' is null");
  for (int gpu = 0; gpu < work_area_count(found); gpu++)
    found->work_areas[gpu].start = workArea[gpu];
  return CUFFT_SUCCESS;
}
