/* The routines that are told the types of their arguments. */
#include "libraries/blas/mixed_types.h"
#include "libraries/blas/call.h"

/* A GPU has these, so to call them unsupported in its name would be wrong. */
static void stop_if_lacking(cudaDataType type) {
  if (type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2 || type == CUDA_C_8I || type == CUDA_C_16F ||
      type == CUDA_C_16BF)
    library_unsupported("%s in cuBLAS", type_name(type));
}

static cublasComputeType_t plain_form(cublasComputeType_t compute) {
  switch (compute) {
  case CUBLAS_COMPUTE_16F_PEDANTIC: return CUBLAS_COMPUTE_16F;
  case CUBLAS_COMPUTE_32F_PEDANTIC:
  case CUBLAS_COMPUTE_32F_FAST_16F:
  case CUBLAS_COMPUTE_32F_FAST_16BF:
  case CUBLAS_COMPUTE_32F_FAST_TF32:
  case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return CUBLAS_COMPUTE_32F;
  case CUBLAS_COMPUTE_64F_PEDANTIC:
  case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT: return CUBLAS_COMPUTE_64F;
  case CUBLAS_COMPUTE_32I_PEDANTIC: return CUBLAS_COMPUTE_32I;
  default: return compute;
  }
}

cublasStatus_t blas_check_types(cudaDataType a, cudaDataType b, cudaDataType c,
                                cublasComputeType_t compute, cudaDataType *scale) {
  static const struct {
    cublasComputeType_t compute;
    cudaDataType input, output, scale;
  } products[] = {{CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
                  {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
                  {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
                  {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
                  {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
                  {CUBLAS_COMPUTE_32F, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
                  {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
                  {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
                  {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
                  {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
                  {CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I}};
  stop_if_lacking(a);
  for (size_t i = 0; i < COUNT_OF(products); i++) {
    *scale = products[i].scale;
    if (products[i].compute == plain_form(compute) && products[i].input == a && a == b &&
        products[i].output == c)
      return CUBLAS_STATUS_SUCCESS;
  }
  REQUIRE_SUPPORT(false, "cuBLAS does not multiply %s by %s into %s with this compute type",
                  type_name(a), type_name(b), type_name(c));
}

cublasStatus_t blas_gemm_ex(BlasCall *call) {
  cudaDataType scale;
  TRY(blas_check_types(call->Atype, call->Btype, call->Ctype, call->computeType, &scale));
  return blas_multiply(call, call->Atype, call->Ctype, scale);
}

cublasStatus_t blas_gemm_batched_ex(BlasCall *call) {
  call->has_arrays = true;
  return blas_gemm_ex(call);
}

cublasStatus_t blas_sgemm_ex(BlasCall *call) {
  REQUIRE_SUPPORT(!type_is_complex(call->Atype), "this routine is for real numbers");
  call->computeType = CUBLAS_COMPUTE_32F;
  return blas_gemm_ex(call);
}

/* ---- Vectors ---- */

static cublasStatus_t require_type(const char *name, cudaDataType given, cudaDataType needed) {
  REQUIRE_SUPPORT(given == needed, "with this xType, %s has to be %s", name, type_name(needed));
  return CUBLAS_STATUS_SUCCESS;
}
#define REQUIRE_TYPE(name, needed) TRY(require_type(#name, call->name, needed))

static cublasStatus_t take_vector_type(BlasCall *call) {
  cudaDataType type = call->type = call->xType;
  stop_if_lacking(type);
  REQUIRE_SUPPORT(type_size(type) == 2 || real_type(type) == CUDA_R_32F ||
                      real_type(type) == CUDA_R_64F,
                  "xType is not a floating-point type");
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t blas_scal_ex(BlasCall *call) {
  TRY(take_vector_type(call));
  REQUIRE_TYPE(executionType, working_type(call->type));
  REQUIRE_TYPE(alphaType, call->executionType);
  return blas_scal_by(call, call->alphaType);
}

cublasStatus_t blas_axpy_ex(BlasCall *call) {
  TRY(take_vector_type(call));
  REQUIRE_TYPE(yType, call->type);
  REQUIRE_TYPE(executionType, working_type(call->type));
  REQUIRE_TYPE(alphaType, call->executionType);
  return blas_axpy_by(call, call->alphaType);
}

static cublasStatus_t take_dot_types(BlasCall *call) {
  TRY(take_vector_type(call));
  REQUIRE_TYPE(yType, call->type);
  REQUIRE_TYPE(resultType, call->type);
  REQUIRE_TYPE(executionType, working_type(call->type));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t blas_dot_ex(BlasCall *call) {
  TRY(take_dot_types(call));
  return blas_dot(call);
}

cublasStatus_t blas_dotc_ex(BlasCall *call) {
  TRY(take_dot_types(call));
  return blas_dotc(call);
}

cublasStatus_t blas_nrm2_ex(BlasCall *call) {
  TRY(take_vector_type(call));
  REQUIRE_TYPE(resultType, real_type(call->type));
  REQUIRE_TYPE(executionType, working_type(call->resultType));
  return blas_nrm2(call);
}
