/* work_areas.h: the scratch memory of a plan, of which it has one area for each GPU. */
#ifndef CUEMU_FFT_WORK_AREAS_H
#define CUEMU_FFT_WORK_AREAS_H
#include "libraries/fft/plan.h"

cudaError_t work_areas_allocate(Plan *plan);
void work_areas_free(Plan *plan);
/* Fills the program's array. */
void work_areas_report_sizes(const Plan *plan, size_t *work_size);

/* For an execution. */
cufftResult work_areas_check(const Plan *plan);
Operand work_area_operand(const Plan *plan, int gpu);

#endif
