/* nvToolsExt.h: NVTX's marks and ranges, which do nothing, as when no profiler is attached. */
#ifndef CUEMU_NVTX_H
#define CUEMU_NVTX_H
#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING ((int)-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

struct CUctx_st;
struct CUevent_st;
struct CUstream_st;
typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char *ascii;
  const wchar_t *unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define CUEMU_EVENT const nvtxEventAttributes_t *event
#define CUEMU_DOMAIN nvtxDomainHandle_t domain
static __inline__ void nvtxMarkA(const char *text) {}
static __inline__ void nvtxMarkW(const wchar_t *text) {}
static __inline__ void nvtxMarkEx(CUEMU_EVENT) {}
static __inline__ void nvtxDomainMarkEx(CUEMU_DOMAIN, CUEMU_EVENT) {}
static __inline__ int nvtxRangePushA(const char *text) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ int nvtxRangePushW(const wchar_t *text) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ int nvtxRangePushEx(CUEMU_EVENT) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ int nvtxDomainRangePushEx(CUEMU_DOMAIN, CUEMU_EVENT) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ nvtxRangeId_t nvtxRangeStartA(const char *text) { return 0; }
static __inline__ nvtxRangeId_t nvtxRangeStartW(const wchar_t *text) { return 0; }
static __inline__ nvtxRangeId_t nvtxRangeStartEx(CUEMU_EVENT) { return 0; }
static __inline__ nvtxRangeId_t nvtxDomainRangeStartEx(CUEMU_DOMAIN, CUEMU_EVENT) { return 0; }
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ int nvtxDomainRangePop(CUEMU_DOMAIN) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range) {}
static __inline__ void nvtxDomainRangeEnd(CUEMU_DOMAIN, nvtxRangeId_t range) {}
static __inline__ void nvtxInitialize(const void *reserved) {}
static __inline__ nvtxDomainHandle_t nvtxDomainCreateA(const char *text) { return NULL; }
static __inline__ void nvtxDomainDestroy(CUEMU_DOMAIN) {}
static __inline__ nvtxStringHandle_t nvtxDomainRegisterStringA(CUEMU_DOMAIN, const char *text) {
  return NULL;
}
static __inline__ void nvtxNameCategoryA(uint32_t category, const char *text) {}
static __inline__ void nvtxDomainNameCategoryA(CUEMU_DOMAIN, uint32_t category, const char *text) {}
static __inline__ void nvtxNameOsThreadA(uint32_t thread, const char *text) {}
static __inline__ void nvtxNameCudaDeviceA(int device, const char *text) {}
static __inline__ void nvtxNameCudaStreamA(struct CUstream_st *stream, const char *text) {}
static __inline__ void nvtxNameCudaEventA(struct CUevent_st *event, const char *text) {}
static __inline__ void nvtxNameCuDeviceA(int device, const char *text) {}
static __inline__ void nvtxNameCuContextA(struct CUctx_st *context, const char *text) {}
static __inline__ void nvtxNameCuStreamA(struct CUstream_st *stream, const char *text) {}
#undef CUEMU_EVENT
#undef CUEMU_DOMAIN
#pragma GCC diagnostic pop

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCudaStream nvtxNameCudaStreamA

#endif
