/* epilogue.h: what cuBLASLt does to a product before it stores it. */
#ifndef CUEMU_BLAS_LT_EPILOGUE_H
#define CUEMU_BLAS_LT_EPILOGUE_H
#include "libraries/blas/job.h"

/* The bits that a cublasLtEpilogue_t is made of. */
enum {
  EPILOGUE_RELU = 2,
  EPILOGUE_BIAS = 4,
  EPILOGUE_RELU_GRADIENT = 8,
  EPILOGUE_SUM_OF_RESULT = 16,
  EPILOGUE_GELU = 32,
  EPILOGUE_GELU_GRADIENT = 64,
  EPILOGUE_AUX = 128,
  EPILOGUE_SUM_OF_A = 256,
  EPILOGUE_SUM_OF_B = 512,
  EPILOGUE_SUMS = EPILOGUE_SUM_OF_A | EPILOGUE_SUM_OF_B
};

/* As compute_product, and then the job's epilogue. Any sums of rows go to `bias`. */
void compute_with_epilogue(const Job *job);

#endif
