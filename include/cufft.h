/* cufft.h: cuFFT. */
#ifndef _CUFFT_H_
#define _CUFFT_H_
#include "cuComplex.h"
#include "cuemu/api_common.h"
#include "driver_types.h"
#include "library_types.h"

#define CUFFTAPI
#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VER_BUILD 61
#define CUFFT_VERSION 12000

#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1
#define CUFFT_PLAN_NULL (-1)
#define MAX_CUFFT_ERROR 0x15

typedef enum cufftResult_t {
  CUFFT_SUCCESS,
  CUFFT_INVALID_PLAN,
  CUFFT_ALLOC_FAILED,
  CUFFT_INVALID_TYPE,
  CUFFT_INVALID_VALUE,
  CUFFT_INTERNAL_ERROR,
  CUFFT_EXEC_FAILED,
  CUFFT_SETUP_FAILED,
  CUFFT_INVALID_SIZE,
  CUFFT_UNALIGNED_DATA,
  CUFFT_INVALID_DEVICE = 11,
  CUFFT_NO_WORKSPACE = 13,
  CUFFT_NOT_IMPLEMENTED,
  CUFFT_NOT_SUPPORTED = 16,
  CUFFT_MISSING_DEPENDENCY,
  CUFFT_NVRTC_FAILURE,
  CUFFT_NVJITLINK_FAILURE,
  CUFFT_NVSHMEM_FAILURE
} cufftResult;

/* CUDA 12 had these too. As macros, they do not make a switch over today's results incomplete. */
#define CUFFT_INCOMPLETE_PARAMETER_LIST ((cufftResult)10)
#define CUFFT_PARSE_ERROR ((cufftResult)12)
#define CUFFT_LICENSE_ERROR ((cufftResult)15)

typedef enum cufftType_t {
  CUFFT_C2C = 0x29,
  CUFFT_R2C = 0x2a,
  CUFFT_C2R = 0x2c,
  CUFFT_Z2Z = 0x69,
  CUFFT_D2Z = 0x6a,
  CUFFT_Z2D = 0x6c
} cufftType;

typedef enum cufftCompatibility_t { CUFFT_COMPATIBILITY_FFTW_PADDING = 1 } cufftCompatibility;
#define CUFFT_COMPATIBILITY_DEFAULT CUFFT_COMPATIBILITY_FFTW_PADDING

typedef enum cufftProperty_t {
  NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT = 1,
  NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS
} cufftProperty;

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

/* The parameters that describe a transform, in the five ways that cuFFT has for that. */
#define CUEMU_FFT_1D int nx, cufftType type, int batch
#define CUEMU_FFT_2D int nx, int ny, cufftType type
#define CUEMU_FFT_3D int nx, int ny, int nz, cufftType type
#define CUEMU_FFT_MANY(Int)                                                                        \
  int rank, Int *n, Int *inembed, Int istride, Int idist, Int *onembed, Int ostride, Int odist,    \
      cufftType type, Int batch

CUEMU_BEGIN_C
cufftResult cufftGetVersion(int *version);
cufftResult cufftGetProperty(libraryPropertyType type, int *value);

cufftResult cufftPlan1d(cufftHandle *plan, CUEMU_FFT_1D);
cufftResult cufftPlan2d(cufftHandle *plan, CUEMU_FFT_2D);
cufftResult cufftPlan3d(cufftHandle *plan, CUEMU_FFT_3D);
cufftResult cufftPlanMany(cufftHandle *plan, CUEMU_FFT_MANY(int));

cufftResult cufftCreate(cufftHandle *plan);
cufftResult cufftMakePlan1d(cufftHandle plan, CUEMU_FFT_1D, size_t *workSize);
cufftResult cufftMakePlan2d(cufftHandle plan, CUEMU_FFT_2D, size_t *workSize);
cufftResult cufftMakePlan3d(cufftHandle plan, CUEMU_FFT_3D, size_t *workSize);
cufftResult cufftMakePlanMany(cufftHandle plan, CUEMU_FFT_MANY(int), size_t *workSize);
cufftResult cufftMakePlanMany64(cufftHandle plan, CUEMU_FFT_MANY(long long), size_t *workSize);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftDestroy(cufftHandle plan);

cufftResult cufftEstimate1d(CUEMU_FFT_1D, size_t *workSize);
cufftResult cufftEstimate2d(CUEMU_FFT_2D, size_t *workSize);
cufftResult cufftEstimate3d(CUEMU_FFT_3D, size_t *workSize);
cufftResult cufftEstimateMany(CUEMU_FFT_MANY(int), size_t *workSize);
cufftResult cufftGetSize1d(cufftHandle plan, CUEMU_FFT_1D, size_t *workSize);
cufftResult cufftGetSize2d(cufftHandle plan, CUEMU_FFT_2D, size_t *workSize);
cufftResult cufftGetSize3d(cufftHandle plan, CUEMU_FFT_3D, size_t *workSize);
cufftResult cufftGetSizeMany(cufftHandle plan, CUEMU_FFT_MANY(int), size_t *workSize);
cufftResult cufftGetSizeMany64(cufftHandle plan, CUEMU_FFT_MANY(long long), size_t *workSize);
cufftResult cufftGetSize(cufftHandle plan, size_t *workSize);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate);
cufftResult cufftSetWorkArea(cufftHandle plan, void *workArea);

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *idata, cufftComplex *odata, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal *idata, cufftComplex *odata);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *idata, cufftReal *odata);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleComplex *odata,
                         int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *idata, cufftDoubleComplex *odata);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleReal *odata);

cufftResult CUEMU_LACKING(cufftSetPlanPropertyInt64, "the properties of a plan");
cufftResult CUEMU_LACKING(cufftGetPlanPropertyInt64, "the properties of a plan");
cufftResult CUEMU_LACKING(cufftResetPlanProperty, "the properties of a plan");
CUEMU_END_C

#endif
