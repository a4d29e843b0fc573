/* The life of a descriptor, which has one allocation on each GPU of a plan. */
#include "libraries/fft/descriptors.h"
#include "runtime/core/handle.h"

typedef struct {
  cudaLibXtDesc given;
  cudaXtDesc parts;
} Descriptor;

const char *descriptor_format_name(int format) {
#define NAME(name) [CUFFT_XT_FORMAT_##name] = "CUFFT_XT_FORMAT_" #name
  static const char *const names[] = {NAME(INPUT),
                                      NAME(OUTPUT),
                                      NAME(INPLACE),
                                      NAME(INPLACE_SHUFFLED),
                                      NAME(1D_INPUT_SHUFFLED),
                                      NAME(DISTRIBUTED_INPUT),
                                      NAME(DISTRIBUTED_OUTPUT)};
#undef NAME
  return (size_t)format < COUNT_OF(names) ? names[format] : "CUFFT_FORMAT_UNDEFINED";
}

cufftResult descriptor_find_plan(cufftHandle handle, Plan **plan) {
  TRY(plan_find_made(handle, plan));
  if (!(*plan)->gpus.count) library_unsupported("descriptors for a plan without cufftXtSetGPUs");
  return CUFFT_SUCCESS;
}

static cufftResult check_alive(const char *name, const cudaLibXtDesc *descriptor) {
  LIBRARY_REQUIRE(handle_is_alive(HANDLE_FFT_DESCRIPTOR, descriptor), CUFFT_INTERNAL_ERROR,
                  "'%s' is not a descriptor from cufftXtMalloc, or has been freed", name);
  return CUFFT_SUCCESS;
}

cufftResult descriptor_check(const Plan *plan, const char *name, const cudaLibXtDesc *descriptor) {
  TRY(check_alive(name, descriptor));
  LIBRARY_REQUIRE(descriptor->descriptor->nGPUs == plan->gpus.count, CUFFT_INTERNAL_ERROR,
                  "'%s' has parts for %d GPUs, and the plan has %d", name,
                  descriptor->descriptor->nGPUs, plan->gpus.count);
  return CUFFT_SUCCESS;
}

cufftResult descriptor_check_format(const Plan *plan, Side side, const char *name,
                                    const cudaLibXtDesc *descriptor) {
  if (spread_allows(&plan->spread, side, descriptor->subFormat)) return CUFFT_SUCCESS;
  bool is_line = plan->spread.kind == SPREAD_LINE;
  library_fail(is_line ? "CUFFT_INVALID_TYPE" : "CUFFT_INTERNAL_ERROR",
               "'%s' is in %s, which the %s of this plan cannot be%s", name,
               descriptor_format_name(descriptor->subFormat), side == INPUT ? "input" : "output",
               is_line && descriptor->subFormat == CUFFT_XT_FORMAT_INPLACE_SHUFFLED
                   ? "; first restore natural order, with a cufftXtMemcpy to another descriptor"
                   : "");
  return is_line ? CUFFT_INVALID_TYPE : CUFFT_INTERNAL_ERROR;
}

static cufftResult check_new_format(const Spread *spread, int format) {
  bool is_for_line = format == CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED;
  LIBRARY_REQUIRE(!is_for_line || spread->kind == SPREAD_LINE, CUFFT_INVALID_PLAN,
                  "%s is only for one transform in one dimension", descriptor_format_name(format));
  int last =
      spread->kind == SPREAD_LINE ? CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED : CUFFT_XT_FORMAT_INPLACE;
  LIBRARY_REQUIRE(spread->kind == SPREAD_SLABS || (format >= 0 && format <= last),
                  CUFFT_INVALID_VALUE, "this plan has no data in %s",
                  descriptor_format_name(format));
  return CUFFT_SUCCESS;
}

/* For slabs, cuFFT accepts any format, but allocates only for those that the input can have. */
static bool gets_memory(const Spread *spread, int format) {
  if (spread->kind != SPREAD_SLABS || spread_allows(spread, INPUT, format)) return true;
  library_warn("the transform works in place, so give the format of its input: that is "
               "CUFFT_XT_FORMAT_INPLACE, or CUFFT_XT_FORMAT_INPLACE_SHUFFLED for a complex-to-real "
               "transform in two dimensions",
               "cufftXtMalloc succeeds, but allocates nothing for %s with this plan",
               descriptor_format_name(format));
  return false;
}

static cudaError_t free_descriptor(cudaLibXtDesc *descriptor) {
  const cudaXtDesc *parts = &((Descriptor *)descriptor)->parts;
  cudaError_t failure = cudaSuccess;
  handle_forget(HANDLE_FFT_DESCRIPTOR, descriptor);
  for (int gpu = 0; gpu < MAX_GPUS; gpu++)
    if (parts->data[gpu] && !failure) failure = cudaFree(parts->data[gpu]);
  free(descriptor);
  return failure;
}

static cudaError_t allocate_parts(const Plan *plan, int format, cudaXtDesc *parts) {
  bool has_memory = gets_memory(&plan->spread, format);
  parts->nGPUs = plan->gpus.count;
  for (int gpu = 0; gpu < parts->nGPUs; gpu++) {
    parts->GPUs[gpu] = plan->gpus.ids[gpu];
    parts->size[gpu] = has_memory ? spread_part_size(&plan->spread, format, gpu) : 0;
    TRY(gpus_allocate(&plan->gpus, gpu, &parts->data[gpu], parts->size[gpu]));
  }
  return cudaSuccess;
}

cufftResult cufftXtMalloc(cufftHandle plan, cudaLibXtDesc **descriptor, cufftXtSubFormat format) {
  LIBRARY_SCOPE(__func__);
  Plan *found;
  TRY(descriptor_find_plan(plan, &found));
  LIBRARY_REQUIRE(descriptor, CUFFT_INVALID_VALUE, "'descriptor' is null");
  TRY(check_new_format(&found->spread, format));
  Descriptor *made = handle_new(HANDLE_FFT_DESCRIPTOR, sizeof *made);
  made->given = (cudaLibXtDesc){0, &made->parts, LIB_FORMAT_CUFFT, format, made};
  if (allocate_parts(found, format, &made->parts)) {
    free_descriptor(&made->given);
    return CUFFT_ALLOC_FAILED;
  }
  *descriptor = &made->given;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtFree(cudaLibXtDesc *descriptor) {
  LIBRARY_SCOPE(__func__);
  if (!descriptor) return CUFFT_SUCCESS;
  TRY(check_alive("descriptor", descriptor));
  return free_descriptor(descriptor) ? CUFFT_INTERNAL_ERROR : CUFFT_SUCCESS;
}
