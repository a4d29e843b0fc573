#include "runtime/driver/linker.h"
#include "abi/module_file.h"
#include "base/text.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define UNUSED __attribute__((unused))

char *(*relocatable_linker)(const char *code, char **log);

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool is_relocatable(const char *image) {
  return starts_with(image, RELOCATABLE_START) || starts_with(image, LISTING_START);
}

static bool refuse(Link *link, const char *name, const char *reason) {
  free(link->log);
  link->log = emu_format("cuemu: error: %s%s%s\n", name ? name : "", name ? ": " : "", reason);
  return false;
}

static const char *trouble_with(const Link *link, const char *text) {
  if (!is_relocatable(text) && !starts_with(text, MODULE_FILE_START))
    return "PTX text and NVIDIA's binaries are not supported; link the .cu file, or build it with "
           "cuemu-nvcc -ltoir";
  if (link->code && !(is_relocatable(link->code) && is_relocatable(text)))
    return "a finished module cannot be linked with more code; compile each part with NVRTC's "
           "-rdc=true, or with cuemu-nvcc -ltoir";
  return NULL;
}

bool link_add(Link *link, const void *image, size_t bytes, const char *name) {
  /* cuemu's runtime already contains the device runtime, so that library is not needed. */
  if (name && strstr(name, "libcudadevrt.a")) return true;
  char *text = memcpy(emu_alloc(bytes + 1), image, bytes), *earlier = link->code;
  const char *trouble = trouble_with(link, text);
  if (!trouble) {
    link->code = emu_format("%s%s\n", earlier ? earlier : "", text);
    free(earlier);
  }
  free(text);
  return !trouble || refuse(link, name, trouble);
}

bool link_complete(Link *link) {
  if (!link->code) return refuse(link, NULL, "nothing was added to this link");
  if (!is_relocatable(link->code)) return true;
  if (!relocatable_linker)
    return refuse(link, NULL, "relocatable code needs a program that is linked with -lnvJitLink");
  free(link->log);
  char *module = relocatable_linker(link->code, &link->log);
  if (!module) return false;
  free(link->code);
  link->code = module;
  return true;
}

void link_clear(Link *link) {
  free(link->code);
  free(link->log);
  *link = (Link){0};
}

void report_no_compilation(unsigned count, const CUjit_option *options, void **values) {
  for (unsigned i = 0; options && values && i < count; i++) {
    bool is_log = options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER;
    if (is_log && values[i]) *(char *)values[i] = '\0';
    if (options[i] == CU_JIT_WALL_TIME) values[i] = NULL;
  }
}

/* ---- The driver API. Its programs rarely show the log, so a failure ends the run. ---- */

struct CUlinkState_st {
  Link link;
};

static CUresult outcome(const Link *link, bool has_succeeded) {
  if (has_succeeded) return CUDA_SUCCESS;
  fputs(link->log, stderr);
  emu_fail("%s: the device code cannot be linked", api_call.name);
}

CUresult cuLinkCreate(unsigned option_count, CUjit_option *options, void **values,
                      CUlinkState *state) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(state);
  report_no_compilation(option_count, options, values);
  *state = emu_alloc(sizeof **state);
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState state, UNUSED CUjitInputType type, void *image, size_t bytes,
                       const char *name, unsigned option_count, CUjit_option *options,
                       void **values) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(state);
  REQUIRE_POINTER(image);
  report_no_compilation(option_count, options, values);
  return outcome(&state->link, link_add(&state->link, image, bytes, name));
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char *path,
                       unsigned option_count, CUjit_option *options, void **values) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(state);
  REQUIRE_POINTER(path);
  if (type == CU_JIT_INPUT_LIBRARY && strstr(path, "cudadevrt")) return CUDA_SUCCESS;
  size_t bytes;
  char *image = text_read(path, &bytes);
  REQUIRE(image, CUDA_ERROR_FILE_NOT_FOUND, "cannot read '%s': %s", path, strerror(errno));
  CUresult result = cuLinkAddData(state, type, image, bytes, path, option_count, options, values);
  free(image);
  return result;
}

CUresult cuLinkComplete(CUlinkState state, void **image, size_t *bytes) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(image);
  REQUIRE(state && state->link.code, CUDA_ERROR_INVALID_VALUE, "nothing was added to this link");
  TRY(outcome(&state->link, link_complete(&state->link)));
  *image = state->link.code;
  if (bytes) *bytes = strlen(state->link.code) + 1;
  return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState state) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(state);
  link_clear(&state->link);
  free(state);
  return CUDA_SUCCESS;
}

char *module_of_relocatable(const char *code) {
  Link link = {0};
  outcome(&link, link_add(&link, code, strlen(code), NULL) && link_complete(&link));
  free(link.log);
  return link.code;
}
