#include "emu/report/numba_words.h"
#include "base/array.h"
#include "base/formats/report_format.h"
#include <string.h>

/* The first that matches counts, so a phrase stands before its words. */
static const struct {
  const char *cxx, *numba;
} words[] = {
    {"the third value in <<<...>>>", "the fourth value in kernel[...]"},
    {"sizeof the element type", "the dtype's itemsize"},
    {"sizeof their type", "their dtype's itemsize"},
    {"declare it __shared__", "make it with cuda.shared.array"},
    {"extern __shared__ arrays", "shared arrays of length 0"},
    {"cudaEventRecord(event, its stream)", "event.record(its stream)"},
    {"cudaStreamWaitEvent(its stream, event)", "event.wait(its stream)"},
    {"cudaDeviceSynchronize", "cuda.synchronize"},
    {"cudaMallocManaged", "cuda.managed_array"},
    {"cudaMalloc", "cuda.device_array"},
    {"cudaMemset", "cuda.to_device"},
    {"cudaMemcpy", "copy_to_device"},
    {"__syncthreads", "cuda.syncthreads"},
    {"__syncwarp", "cuda.syncwarp"},
    {"__threadfence", "cuda.threadfence"},
    {"__activemask", "cuda.activemask"},
    {"__ballot_sync", "cuda.ballot_sync"},
    {"__shfl_", "cuda.shfl_"},
    {"atomicAdd", "cuda.atomic.add"},
    {"atomicAnd", "cuda.atomic.and_"},
    {"atomicCAS", "cuda.atomic.cas"},
    {"atomicExch", "cuda.atomic.exch"},
    {"atomicMax", "cuda.atomic.max"},
    {"atomicMin", "cuda.atomic.min"},
    {"atomicOr", "cuda.atomic.or_"},
    {"atomicXor", "cuda.atomic.xor"},
};

static bool has_python_kernel(const Finding *finding) {
  for (unsigned i = 0; i < finding->place_count; i++)
    if (finding->places[i].has_thread && place_site(&finding->places[i])->flags & SITE_PYTHON)
      return true;
  return false;
}

json_t *in_kernels_language(const Finding *finding, const char *text) {
  if (!text || !has_python_kernel(finding)) return json_text(text);
  ARRAY_OF(char) result = {0};
  for (const char *at = text; *at;) {
    size_t i = 0;
    while (i < COUNT_OF(words) && strncmp(at, words[i].cxx, strlen(words[i].cxx)) != 0) i++;
    if (i == COUNT_OF(words)) {
      ARRAY_APPEND(&result, *at);
      at++;
      continue;
    }
    for (const char *letter = words[i].numba; *letter; letter++) ARRAY_APPEND(&result, *letter);
    at += strlen(words[i].cxx);
  }
  ARRAY_APPEND(&result, '\0');
  json_t *json = json_text(result.items);
  ARRAY_CLEAR(&result);
  return json;
}
