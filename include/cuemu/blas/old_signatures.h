/* old_signatures.h: before CUDA 11, a product's compute type was a cudaDataType. C++ may still pass
 * one. */
#ifndef CUEMU_BLAS_OLD_SIGNATURES_H
#define CUEMU_BLAS_OLD_SIGNATURES_H

static CUEMU_INLINE cublasComputeType_t __cuemu_compute_type(cudaDataType type) {
  switch (type) {
  case CUDA_R_16F: return CUBLAS_COMPUTE_16F;
  case CUDA_R_32F:
  case CUDA_C_32F: return CUBLAS_COMPUTE_32F;
  case CUDA_R_64F:
  case CUDA_C_64F: return CUBLAS_COMPUTE_64F;
  case CUDA_R_32I: return CUBLAS_COMPUTE_32I;
  default: return cublasComputeType_t();
  }
}

#define CUEMU_PASS_PLAIN(type, name) , name
#define CUEMU_PASS_CHOICE(type, name) , name
#define CUEMU_PASS_SCALAR(type, name) , name
#define CUEMU_WITH_DATA_TYPE(name, ...)                                                            \
  static CUEMU_INLINE cublasStatus_t name(cublasHandle_t handle CUEMU_BLAS_LIST(__VA_ARGS__),      \
                                          cudaDataType type, cublasGemmAlgo_t algo) {              \
    return name(handle CUEMU_BLAS_EACH(CUEMU_PASS, __VA_ARGS__), __cuemu_compute_type(type),       \
                algo);                                                                             \
  }
#define CUEMU_T void
#define CUEMU_I int
CUEMU_WITH_DATA_TYPE(cublasGemmEx, transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb,
                     beta, C, Ctype, ldc)
CUEMU_WITH_DATA_TYPE(cublasGemmBatchedEx, transa, transb, m, n, k, alpha, As, Atype, lda, Bs, Btype,
                     ldb, beta, Cs, Ctype, ldc, batchCount)
CUEMU_WITH_DATA_TYPE(cublasGemmStridedBatchedEx, transa, transb, m, n, k, alpha, A, Atype, lda,
                     strideA, B, Btype, ldb, strideB, beta, C, Ctype, ldc, strideC, batchCount)
#undef CUEMU_T
#undef CUEMU_I
#undef CUEMU_WITH_DATA_TYPE

#endif
