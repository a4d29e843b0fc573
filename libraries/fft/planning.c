/* The calls that describe a transform. Each turns its arguments into a Shape. */
#include "cufftXt.h"
#include "libraries/fft/plan.h"

#define SHAPE_1D                                                                                   \
  (Shape) { .rank = 1, .has_sizes = true, .sizes = {nx}, .batch = batch, .type = type }
#define SHAPE_2D                                                                                   \
  (Shape) { .rank = 2, .has_sizes = true, .sizes = {nx, ny}, .batch = 1, .type = type }
#define SHAPE_3D                                                                                   \
  (Shape) { .rank = 3, .has_sizes = true, .sizes = {nx, ny, nz}, .batch = 1, .type = type }

/* The arrays hold int or long long. An array that is null, or whose rank is wrong, gives zeros. */
#define ITEM(array, at) ((array) && (at) < rank && rank <= MAX_RANK ? (array)[at] : 0)
#define ITEMS(array) {ITEM(array, 0), ITEM(array, 1), ITEM(array, 2)}
#define SHAPE_MANY                                                                                 \
  (Shape) {                                                                                        \
    .is_many = true, .rank = rank, .has_sizes = n, .sizes = ITEMS(n), .batch = batch,              \
    .layouts = {{inembed, ITEMS(inembed), istride, idist},                                         \
                {onembed, ITEMS(onembed), ostride, odist}},                                        \
    .type = type                                                                                   \
  }

#define PLANNING_CALLS(suffix, parameters, shape)                                                  \
  cufftResult cufftPlan##suffix(cufftHandle *plan, parameters) {                                   \
    return plan_create_and_make(__func__, plan, shape);                                            \
  }                                                                                                \
  cufftResult cufftMakePlan##suffix(cufftHandle plan, parameters, size_t *workSize) {              \
    return plan_make(__func__, plan, shape, workSize);                                             \
  }                                                                                                \
  cufftResult cufftEstimate##suffix(parameters, size_t *workSize) {                                \
    return plan_estimate(__func__, shape, workSize);                                               \
  }                                                                                                \
  cufftResult cufftGetSize##suffix(cufftHandle plan, parameters, size_t *workSize) {               \
    return plan_get_size(__func__, plan, shape, workSize);                                         \
  }

PLANNING_CALLS(1d, CUEMU_FFT_1D, SHAPE_1D)
PLANNING_CALLS(2d, CUEMU_FFT_2D, SHAPE_2D)
PLANNING_CALLS(3d, CUEMU_FFT_3D, SHAPE_3D)
PLANNING_CALLS(Many, CUEMU_FFT_MANY(int), SHAPE_MANY)

cufftResult cufftMakePlanMany64(cufftHandle plan, CUEMU_FFT_MANY(long long), size_t *workSize) {
  return plan_make(__func__, plan, SHAPE_MANY, workSize);
}

cufftResult cufftGetSizeMany64(cufftHandle plan, CUEMU_FFT_MANY(long long), size_t *workSize) {
  return plan_get_size(__func__, plan, SHAPE_MANY, workSize);
}

static cufftResult find_type(cudaDataType input, cudaDataType output, cudaDataType execution,
                             cufftType *type) {
  static const struct {
    cudaDataType input, output;
    cufftType type;
  } types[] = {{CUDA_C_32F, CUDA_C_32F, CUFFT_C2C}, {CUDA_R_32F, CUDA_C_32F, CUFFT_R2C},
               {CUDA_C_32F, CUDA_R_32F, CUFFT_C2R}, {CUDA_C_64F, CUDA_C_64F, CUFFT_Z2Z},
               {CUDA_R_64F, CUDA_C_64F, CUFFT_D2Z}, {CUDA_C_64F, CUDA_R_64F, CUFFT_Z2D}};
  if (execution == CUDA_C_16F || execution == CUDA_C_16BF || execution == CUDA_R_16F ||
      execution == CUDA_R_16BF)
    library_unsupported("transforms in half precision or bfloat16");
  size_t row = 0;
  while (row < COUNT_OF(types) && (types[row].input != input || types[row].output != output)) row++;
  LIBRARY_REQUIRE(row < COUNT_OF(types), CUFFT_INVALID_TYPE,
                  "inputtype and outputtype must have one precision, and cannot both be real");
  *type = types[row].type;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, CUEMU_FFT_TYPED) {
  LIBRARY_SCOPE(__func__);
  cufftType type;
  TRY(find_type(inputtype, outputtype, executiontype, &type));
  return plan_make(__func__, plan, SHAPE_MANY, workSize);
}

cufftResult cufftXtGetSizeMany(cufftHandle plan, CUEMU_FFT_TYPED) {
  LIBRARY_SCOPE(__func__);
  cufftType type;
  TRY(find_type(inputtype, outputtype, executiontype, &type));
  return plan_get_size(__func__, plan, SHAPE_MANY, workSize);
}
