/* driver_unsupported.h: the parts of the driver API that cuemu lacks; see api_unsupported.h. */
#ifndef CUEMU_DRIVER_UNSUPPORTED_H
#define CUEMU_DRIVER_UNSUPPORTED_H
#include "driver_common.h"

typedef struct CUtexref_st *CUtexref;
typedef struct CUsurfref_st *CUsurfref;
typedef struct CUgraphicsResource_st *CUgraphicsResource;

typedef struct CUipcEventHandle_st {
  char reserved[64];
} CUipcEventHandle;

typedef struct CUipcMemHandle_st {
  char reserved[64];
} CUipcMemHandle;

typedef enum CUipcMem_flags_enum { CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1 } CUipcMem_flags;

typedef enum CUstreamWaitValue_flags_enum {
  CU_STREAM_WAIT_VALUE_GEQ,
  CU_STREAM_WAIT_VALUE_EQ,
  CU_STREAM_WAIT_VALUE_AND,
  CU_STREAM_WAIT_VALUE_NOR
} CUstreamWaitValue_flags;

CUEMU_BEGIN_C
#define CUEMU_UNSUPPORTED(name, feature) CUresult CUEMU_LACKING(name, feature);
#include "driver_unsupported.def"
#undef CUEMU_UNSUPPORTED
CUEMU_END_C

#endif
