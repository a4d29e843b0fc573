/* The calls that execute a plan. */
#include "cufftXt.h"
#include "libraries/fft/callbacks.h"

static cufftResult check_direction(const Shape *shape, int direction) {
  LIBRARY_REQUIRE(direction == CUFFT_FORWARD || direction == CUFFT_INVERSE, CUFFT_INVALID_VALUE,
                  "direction is %d, and must be CUFFT_FORWARD or CUFFT_INVERSE", direction);
  LIBRARY_REQUIRE(!shape_is_real(shape, direction == CUFFT_FORWARD ? OUTPUT : INPUT),
                  CUFFT_INVALID_VALUE, "a plan of type CUFFT_%s cannot transform in this direction",
                  fft_type_name(shape->type));
  return CUFFT_SUCCESS;
}

static cufftResult check_alignment(const Shape *shape, const Operand *operand) {
  size_t alignment = shape_is_double(shape) ? sizeof(cufftDoubleComplex) : sizeof(cufftComplex);
  LIBRARY_REQUIRE((uintptr_t)operand->start % alignment == 0, CUFFT_INVALID_VALUE,
                  "'%s' must be aligned to %zu bytes, as a complex value is", operand->name,
                  alignment);
  return CUFFT_SUCCESS;
}

/* cuemu does not use the work area, but a GPU would overwrite it. Of the plan's own, which nothing
 * else can reach, the first byte is enough to show two executions that race for it. */
static Operand work_operand(const Plan *plan) {
  int64_t size = (int64_t)shape_work_size(&plan->shape);
  if (!size) return (Operand){0};
  return (Operand){
      "workArea",
      plan->work_area,
      1,
      OPERAND_WRITTEN,
      .axes = {{"workSize", plan->work_area == plan->own_work_area ? 1 : size, NULL, 1}},
      .if_short = "give the work area as many bytes as cufftGetSize reports"};
}

static Transform describe(const Plan *plan, void *input, void *output, int direction) {
  const Shape *shape = &plan->shape;
  Transform transform = {*shape,
                         direction == CUFFT_INVERSE,
                         {shape_operand(shape, INPUT, input, input == output),
                          shape_operand(shape, OUTPUT, output, input == output),
                          work_operand(plan)}};
  /* A GPU transforms the outer dimensions where they are, which destroys the input. */
  if (shape_is_real(shape, OUTPUT) && shape->rank > 1)
    transform.operands[INPUT].use = OPERAND_UPDATED;
  return transform;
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
  TRY(check_direction(&plan->shape, direction));
  TRY(check_capture(plan));
  Transform transform = describe(plan, input, output, direction);
  TRY(check_alignment(&plan->shape, &transform.operands[INPUT]));
  TRY(check_alignment(&plan->shape, &transform.operands[OUTPUT]));
  LIBRARY_REQUIRE(plan->work_area || !transform.operands[WORK_AREA].use, CUFFT_NO_WORKSPACE,
                  "the plan needs a work area; give it one with cufftSetWorkArea");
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
