/* nvrtc.h: compiles device code while the program runs. cuemu-nvcc does the work, so what these
 * calls name PTX or a cubin is a module for the CPU, which cuModuleLoadData takes. */
#ifndef CUEMU_NVRTC_H
#define CUEMU_NVRTC_H
#include "cuemu/qualifiers.h"
#include <stdlib.h>

#define CUEMU_NVRTC_RESULTS(X)                                                                     \
  X(NVRTC_SUCCESS)                                                                                 \
  X(NVRTC_ERROR_OUT_OF_MEMORY)                                                                     \
  X(NVRTC_ERROR_PROGRAM_CREATION_FAILURE)                                                          \
  X(NVRTC_ERROR_INVALID_INPUT)                                                                     \
  X(NVRTC_ERROR_INVALID_PROGRAM)                                                                   \
  X(NVRTC_ERROR_INVALID_OPTION)                                                                    \
  X(NVRTC_ERROR_COMPILATION)                                                                       \
  X(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE)                                                         \
  X(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION)                                             \
  X(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION)                                               \
  X(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID)                                                         \
  X(NVRTC_ERROR_INTERNAL_ERROR)

#define CUEMU_AS_CONSTANT(name) name,
typedef enum { CUEMU_NVRTC_RESULTS(CUEMU_AS_CONSTANT) } nvrtcResult;
#undef CUEMU_AS_CONSTANT

typedef struct _nvrtcProgram *nvrtcProgram;

CUEMU_BEGIN_C
const char *nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int *major, int *minor);
nvrtcResult nvrtcGetNumSupportedArchs(int *count);
nvrtcResult nvrtcGetSupportedArchs(int *architectures);

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program);
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char *const *options);

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **symbol);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *code);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *code);
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char *code);
CUEMU_END_C

#endif
