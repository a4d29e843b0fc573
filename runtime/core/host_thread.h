/* host_thread.h: what CUDA keeps for each thread of the host.
 *
 * It is on the heap, because a library that is loaded with dlopen has room for very little
 * thread-local data. It is made on first use, and freed when the thread ends. */
#ifndef CUEMU_RUNTIME_HOST_THREAD_H
#define CUEMU_RUNTIME_HOST_THREAD_H
#include "abi/abi.h"
#include "cuda_runtime_api.h"
#include <stdbool.h>

typedef struct {
  const char *name;
  const CuemuSite *site; /* NULL if cuemu-nvcc did not compile the caller */
  bool is_launch;
  bool is_driver;     /* a driver call's failure does not become the runtime's last error */
  bool is_per_thread; /* stream 0 means the per-thread default stream, not the legacy one */
  const struct FailedCall *failure; /* once it has failed, unless it has no site */
  bool has_work;                    /* a library's call that gives work to a stream */
  bool keeps_status; /* a library's call that returns no status, but keeps it for a later call */
  const char *library_status; /* the name of the status with which a library's call fails */
} ApiCall;

/* What stands between <<< and >>>. */
typedef struct {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
  CuemuSite *site;
} CallConfiguration;

/* Launches nest when evaluating a kernel's arguments launches another kernel. */
enum { MAX_NESTED_LAUNCHES = 16, MAX_CONTEXT_DEPTH = 64 };

typedef struct {
  ApiCall call;
  bool is_in_call;
  cudaError_t last_error;

  CallConfiguration configurations[MAX_NESTED_LAUNCHES];
  unsigned configuration_count;
  bool lacks_configuration; /* a kernel has just been called without <<< >>> */

  struct CUctx_st *contexts[MAX_CONTEXT_DEPTH]; /* a stack, with the current context on top */
  unsigned context_depth;

  cudaStreamCaptureMode capture_mode;
  cudaGraphEdgeData *capture_edges; /* what cudaStreamGetCaptureInfo last returned */

  struct {
    unsigned thread; /* its number, from 1 */
    uint64_t correlation;
    double start;
    bool has_submitted;
  } logged; /* about the current call; see timeline/call_log.h */

  bool is_ending;
} HostThread;

extern _Thread_local HostThread *own_host_thread;
/* The entry points for per-thread default streams set this; see driver/entry_points.c. */
extern _Thread_local bool cuemu_next_call_is_per_thread __attribute__((tls_model("initial-exec")));

HostThread *host_thread_start(void);

static inline HostThread *host_thread(void) {
  return own_host_thread ? own_host_thread : host_thread_start();
}

#endif
