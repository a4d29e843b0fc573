/* parameters.h: the type of each parameter that routines.def names.
 *
 * CUEMU_BLAS_EACH(F, names...) expands, for each name, to one of
 *
 *   F_PLAIN(type, name)    what every interface takes in the same way
 *   F_SCALAR(type, name)   a pointer to one number, or in cublas.h the number itself
 *   F_CHOICE(type, name)   an enum, or in cublas.h a letter
 *
 * CUEMU_T is the routine's type of element, CUEMU_R its real part, and CUEMU_I that of sizes. */
#ifndef CUEMU_BLAS_PARAMETERS_H
#define CUEMU_BLAS_PARAMETERS_H

/* clang-format off */
#define CUEMU_BLAS_EACH(F, ...) CUEMU_BLAS_PADDED(F, __VA_ARGS__, , , , , , , , , , , , , , , , , , , , , , , , )
#define CUEMU_BLAS_PADDED(F, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, ...) \
  CUEMU_BLAS_SIX(F, a, b, c, d, e, f) CUEMU_BLAS_SIX(F, g, h, i, j, k, l) \
  CUEMU_BLAS_SIX(F, m, n, o, p, q, r) CUEMU_BLAS_SIX(F, s, t, u, v, w, x)
#define CUEMU_BLAS_SIX(F, a, b, c, d, e, f) \
  CUEMU_BLAS_##a(F) CUEMU_BLAS_##b(F) CUEMU_BLAS_##c(F) CUEMU_BLAS_##d(F) CUEMU_BLAS_##e(F) CUEMU_BLAS_##f(F)
/* clang-format on */
#define CUEMU_BLAS_(F)

/* Shapes */
#define CUEMU_BLAS_trans(F) F##_CHOICE(cublasOperation_t, trans)
#define CUEMU_BLAS_transa(F) F##_CHOICE(cublasOperation_t, transa)
#define CUEMU_BLAS_transb(F) F##_CHOICE(cublasOperation_t, transb)
#define CUEMU_BLAS_uplo(F) F##_CHOICE(cublasFillMode_t, uplo)
#define CUEMU_BLAS_side(F) F##_CHOICE(cublasSideMode_t, side)
#define CUEMU_BLAS_diag(F) F##_CHOICE(cublasDiagType_t, diag)
#define CUEMU_BLAS_m(F) F##_PLAIN(CUEMU_I, m)
#define CUEMU_BLAS_n(F) F##_PLAIN(CUEMU_I, n)
#define CUEMU_BLAS_k(F) F##_PLAIN(CUEMU_I, k)
#define CUEMU_BLAS_nrhs(F) F##_PLAIN(CUEMU_I, nrhs)
#define CUEMU_BLAS_lda(F) F##_PLAIN(CUEMU_I, lda)
#define CUEMU_BLAS_ldb(F) F##_PLAIN(CUEMU_I, ldb)
#define CUEMU_BLAS_ldc(F) F##_PLAIN(CUEMU_I, ldc)
#define CUEMU_BLAS_incx(F) F##_PLAIN(CUEMU_I, incx)
#define CUEMU_BLAS_incy(F) F##_PLAIN(CUEMU_I, incy)
#define CUEMU_BLAS_batchCount(F) F##_PLAIN(CUEMU_I, batchCount)
#define CUEMU_BLAS_strideA(F) F##_PLAIN(long long, strideA)
#define CUEMU_BLAS_strideB(F) F##_PLAIN(long long, strideB)
#define CUEMU_BLAS_strideC(F) F##_PLAIN(long long, strideC)
#define CUEMU_BLAS_stridex(F) F##_PLAIN(long long, stridex)
#define CUEMU_BLAS_stridey(F) F##_PLAIN(long long, stridey)

/* Scalars */
#define CUEMU_BLAS_alpha(F) F##_SCALAR(CUEMU_T, alpha)
#define CUEMU_BLAS_beta(F) F##_SCALAR(CUEMU_T, beta)
#define CUEMU_BLAS_s(F) F##_SCALAR(CUEMU_T, s)
#define CUEMU_BLAS_real_alpha(F) F##_SCALAR(CUEMU_R, alpha)
#define CUEMU_BLAS_real_beta(F) F##_SCALAR(CUEMU_R, beta)
#define CUEMU_BLAS_real_s(F) F##_SCALAR(CUEMU_R, s)
#define CUEMU_BLAS_real_c(F) F##_SCALAR(CUEMU_R, c)
#define CUEMU_BLAS_a_out(F) F##_PLAIN(CUEMU_T *, a)
#define CUEMU_BLAS_b_out(F) F##_PLAIN(CUEMU_T *, b)
#define CUEMU_BLAS_c_out(F) F##_PLAIN(CUEMU_T *, cosine)
#define CUEMU_BLAS_s_out(F) F##_PLAIN(CUEMU_T *, sine)
#define CUEMU_BLAS_result(F) F##_PLAIN(CUEMU_T *, result)

/* Vectors and matrices */
#define CUEMU_BLAS_x(F) F##_PLAIN(const CUEMU_T *, x)
#define CUEMU_BLAS_y(F) F##_PLAIN(const CUEMU_T *, y)
#define CUEMU_BLAS_A(F) F##_PLAIN(const CUEMU_T *, A)
#define CUEMU_BLAS_B(F) F##_PLAIN(const CUEMU_T *, B)
#define CUEMU_BLAS_x_out(F) F##_PLAIN(CUEMU_T *, x)
#define CUEMU_BLAS_y_out(F) F##_PLAIN(CUEMU_T *, y)
#define CUEMU_BLAS_A_out(F) F##_PLAIN(CUEMU_T *, A)
#define CUEMU_BLAS_B_out(F) F##_PLAIN(CUEMU_T *, B)
#define CUEMU_BLAS_C(F) F##_PLAIN(CUEMU_T *, C)
#define CUEMU_BLAS_xs(F) F##_PLAIN(const CUEMU_T *const *, x)
#define CUEMU_BLAS_As(F) F##_PLAIN(const CUEMU_T *const *, A)
#define CUEMU_BLAS_Bs(F) F##_PLAIN(const CUEMU_T *const *, B)
#define CUEMU_BLAS_ys_out(F) F##_PLAIN(CUEMU_T *const *, y)
#define CUEMU_BLAS_As_out(F) F##_PLAIN(CUEMU_T *const *, A)
#define CUEMU_BLAS_Bs_out(F) F##_PLAIN(CUEMU_T *const *, B)
#define CUEMU_BLAS_Cs(F) F##_PLAIN(CUEMU_T *const *, C)
#define CUEMU_BLAS_pivots(F) F##_PLAIN(const int *, pivots)
#define CUEMU_BLAS_pivots_out(F) F##_PLAIN(int *, pivots)
#define CUEMU_BLAS_info(F) F##_PLAIN(int *, info)

/* For routines of mixed types */
#define CUEMU_BLAS_any_A(F) F##_PLAIN(const void *, A)
#define CUEMU_BLAS_any_B(F) F##_PLAIN(const void *, B)
#define CUEMU_BLAS_any_C(F) F##_PLAIN(void *, C)
#define CUEMU_BLAS_Atype(F) F##_PLAIN(cudaDataType, Atype)
#define CUEMU_BLAS_Btype(F) F##_PLAIN(cudaDataType, Btype)
#define CUEMU_BLAS_Ctype(F) F##_PLAIN(cudaDataType, Ctype)
#define CUEMU_BLAS_xType(F) F##_PLAIN(cudaDataType, xType)
#define CUEMU_BLAS_yType(F) F##_PLAIN(cudaDataType, yType)
#define CUEMU_BLAS_alphaType(F) F##_PLAIN(cudaDataType, alphaType)
#define CUEMU_BLAS_resultType(F) F##_PLAIN(cudaDataType, resultType)
#define CUEMU_BLAS_executionType(F) F##_PLAIN(cudaDataType, executionType)
#define CUEMU_BLAS_computeType(F) F##_PLAIN(cublasComputeType_t, computeType)
#define CUEMU_BLAS_algo(F) F##_PLAIN(cublasGemmAlgo_t, algo)

#endif
