/* The calls that execute a plan. */
#include "cufftXt.h"
#include "libraries/fft/callbacks.h"
#include "libraries/fft/work_areas.h"

static cufftResult check_alignment(const Shape *shape, const Operand *operand) {
  size_t alignment = shape_is_double(shape) ? sizeof(cufftDoubleComplex) : sizeof(cufftComplex);
  LIBRARY_REQUIRE((uintptr_t)operand->start % alignment == 0, CUFFT_INVALID_VALUE,
                  "'%s' must be aligned to %zu bytes, as a complex value is", operand->name,
                  alignment);
  return CUFFT_SUCCESS;
}

/* cuFFT prepares its callbacks in a way that cannot be captured, and so ruins the capture. */
static cufftResult check_capture(const Plan *plan) {
  bool has_callbacks = plan->callbacks[INPUT].kernel || plan->callbacks[OUTPUT].kernel;
  LIBRARY_REQUIRE(!has_callbacks || !library_break_capture(plan->stream), CUFFT_EXEC_FAILED,
                  "a plan with callbacks cannot be captured into a graph");
  return CUFFT_SUCCESS;
}

/* `type` is the one in the call's name, or 0. */
static cufftResult execute(const char *name, cufftType type, cufftHandle handle, void *input,
                           void *output, int direction) {
  LIBRARY_SCOPE(name);
  library_expect_work();
  Plan *plan;
  TRY(plan_find_made(handle, &plan));
  LIBRARY_REQUIRE(!plan->gpus.count, CUFFT_INTERNAL_ERROR,
                  "a plan for several GPUs takes descriptors; call cufftXtExecDescriptor");
  TRY(shape_check_direction(&plan->shape, direction));
  TRY(check_capture(plan));
  Transform transform = transform_new(&plan->shape, input, output, direction);
  transform.operands[WORK_AREA] = work_area_operand(plan, 0);
  TRY(check_alignment(&plan->shape, &transform.operands[INPUT]));
  TRY(check_alignment(&plan->shape, &transform.operands[OUTPUT]));
  TRY(work_areas_check(plan));
  if (type && type != plan->shape.type)
    library_warn("a GPU reports no error, and transforms as the plan says; make the two agree",
                 "%s is given a plan of type CUFFT_%s", name, fft_type_name(plan->shape.type));
  return callbacks_submit(plan, transform) ? CUFFT_EXEC_FAILED : CUFFT_SUCCESS;
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *idata, cufftComplex *odata,
                         int direction) {
  return execute(__func__, CUFFT_C2C, plan, idata, odata, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal *idata, cufftComplex *odata) {
  return execute(__func__, CUFFT_R2C, plan, idata, odata, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *idata, cufftReal *odata) {
  return execute(__func__, CUFFT_C2R, plan, idata, odata, CUFFT_INVERSE);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleComplex *odata,
                         int direction) {
  return execute(__func__, CUFFT_Z2Z, plan, idata, odata, direction);
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *idata, cufftDoubleComplex *odata) {
  return execute(__func__, CUFFT_D2Z, plan, idata, odata, CUFFT_FORWARD);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleReal *odata) {
  return execute(__func__, CUFFT_Z2D, plan, idata, odata, CUFFT_INVERSE);
}

cufftResult cufftXtExec(cufftHandle plan, void *input, void *output, int direction) {
  return execute(__func__, 0, plan, input, output, direction);
}
