/* nvToolsExt.h: NVTX's marks and ranges, which only the stand-ins for profilers see. */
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

typedef enum {
  CUEMU_NVTX_PUSH,
  CUEMU_NVTX_POP,
  CUEMU_NVTX_START,
  CUEMU_NVTX_END,
  CUEMU_NVTX_REGISTER /* returns a lasting copy of the text, which serves as a handle */
} CuemuNvtxAction;

/* Like NVIDIA's, this header needs no library, so the runtime's function may be missing. `what` is
 * a message of the given type, or the range to end. */
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((weak)) intptr_t
    cuemu_nvtx(CuemuNvtxAction action, nvtxDomainHandle_t domain, int type, const void *what);

/* What each action returns when no profiler is attached. */
static __inline__ intptr_t cuemu_nvtx_unheard(CuemuNvtxAction action) {
  return action == CUEMU_NVTX_PUSH || action == CUEMU_NVTX_POP ? NVTX_NO_PUSH_POP_TRACKING : 0;
}

#define CUEMU_TELL(Result, action, domain, type, what)                                             \
  return (Result)(cuemu_nvtx ? cuemu_nvtx(CUEMU_NVTX_##action, domain, type, what)                 \
                             : cuemu_nvtx_unheard(CUEMU_NVTX_##action))
#define CUEMU_EVENT const nvtxEventAttributes_t *event
#define CUEMU_DOMAIN nvtxDomainHandle_t domain
static __inline__ int nvtxRangePushA(const char *text) {
  CUEMU_TELL(int, PUSH, NULL, NVTX_MESSAGE_TYPE_ASCII, text);
}
static __inline__ int nvtxRangePushW(const wchar_t *text) {
  CUEMU_TELL(int, PUSH, NULL, NVTX_MESSAGE_TYPE_UNICODE, text);
}
static __inline__ int nvtxDomainRangePushEx(CUEMU_DOMAIN, CUEMU_EVENT) {
  CUEMU_TELL(int, PUSH, domain, event ? event->messageType : 0,
             event ? event->message.ascii : NULL);
}
static __inline__ int nvtxRangePushEx(CUEMU_EVENT) { return nvtxDomainRangePushEx(NULL, event); }
static __inline__ int nvtxDomainRangePop(CUEMU_DOMAIN) { CUEMU_TELL(int, POP, domain, 0, NULL); }
static __inline__ int nvtxRangePop(void) { return nvtxDomainRangePop(NULL); }

static __inline__ nvtxRangeId_t nvtxRangeStartA(const char *text) {
  CUEMU_TELL(nvtxRangeId_t, START, NULL, NVTX_MESSAGE_TYPE_ASCII, text);
}
static __inline__ nvtxRangeId_t nvtxRangeStartW(const wchar_t *text) {
  CUEMU_TELL(nvtxRangeId_t, START, NULL, NVTX_MESSAGE_TYPE_UNICODE, text);
}
static __inline__ nvtxRangeId_t nvtxDomainRangeStartEx(CUEMU_DOMAIN, CUEMU_EVENT) {
  CUEMU_TELL(nvtxRangeId_t, START, domain, event ? event->messageType : 0,
             event ? event->message.ascii : NULL);
}
static __inline__ nvtxRangeId_t nvtxRangeStartEx(CUEMU_EVENT) {
  return nvtxDomainRangeStartEx(NULL, event);
}
static __inline__ void nvtxDomainRangeEnd(CUEMU_DOMAIN, nvtxRangeId_t range) {
  if (cuemu_nvtx) cuemu_nvtx(CUEMU_NVTX_END, domain, 0, &range);
}
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range) { nvtxDomainRangeEnd(NULL, range); }

static __inline__ nvtxDomainHandle_t nvtxDomainCreateA(const char *text) {
  CUEMU_TELL(nvtxDomainHandle_t, REGISTER, NULL, NVTX_MESSAGE_TYPE_ASCII, text);
}
static __inline__ nvtxStringHandle_t nvtxDomainRegisterStringA(CUEMU_DOMAIN, const char *text) {
  CUEMU_TELL(nvtxStringHandle_t, REGISTER, domain, NVTX_MESSAGE_TYPE_ASCII, text);
}
#undef CUEMU_TELL

/* Marks and names are not shown. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
static __inline__ void nvtxMarkA(const char *text) {}
static __inline__ void nvtxMarkW(const wchar_t *text) {}
static __inline__ void nvtxMarkEx(CUEMU_EVENT) {}
static __inline__ void nvtxDomainMarkEx(CUEMU_DOMAIN, CUEMU_EVENT) {}
static __inline__ void nvtxInitialize(const void *reserved) {}
static __inline__ void nvtxDomainDestroy(CUEMU_DOMAIN) {}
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
