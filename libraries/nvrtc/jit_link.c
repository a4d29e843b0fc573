/* nvJitLink. Its options only tune code for a GPU, so none of them matters. */
#include "base/run_options.h"
#include "base/text.h"
#include "libraries/nvrtc/compilation.h"
#include "nvJitLink.h"
#include "runtime/driver/linker.h"
#include <errno.h>
#include <string.h>

struct nvJitLink {
  Link link;
  bool is_complete, has_failed;
};

static char *compile_relocatable(const char *code, char **log) {
  Compilation compilation = compilation_open();
  compilation_write(&compilation, "code.ltoir", code);
  compilation_add_word(&compilation, "code.ltoir");
  compilation_add_word(&compilation, "-cubin");
  /* Numba links each kernel anew, so building only this run's engines halves the wait. */
  if (emu_options.fast || !(emu_options.kernels || emu_options.sample_blocks))
    compilation_add_word(&compilation, "--cuemu-engines=%s",
                         emu_options.fast ? "unchecked" : "checked");
  char *module = compilation_run(&compilation);
  *log = compilation_close(&compilation);
  return module;
}

__attribute__((constructor)) static void offer_linker(void) {
  relocatable_linker = compile_relocatable;
}

nvJitLinkResult nvJitLinkVersion(unsigned *major, unsigned *minor) {
  if (!major || !minor) return NVJITLINK_ERROR_NULL_INPUT;
  *major = CUDA_VERSION / 1000;
  *minor = CUDA_VERSION % 1000 / 10;
  return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle *link, uint32_t option_count,
                                const char **options) {
  if (!link || (option_count && !options)) return NVJITLINK_ERROR_NULL_INPUT;
  *link = emu_alloc(sizeof **link);
  return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle *link) {
  if (!link || !*link) return NVJITLINK_ERROR_NULL_INPUT;
  link_clear(&(*link)->link);
  free(*link);
  *link = NULL;
  return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle link, nvJitLinkInputType type, const void *data,
                                 size_t size, const char *name) {
  if (!link || !data) return NVJITLINK_ERROR_NULL_INPUT;
  link->has_failed = type == NVJITLINK_INPUT_NONE || !link_add(&link->link, data, size, name);
  return link->has_failed ? NVJITLINK_ERROR_INVALID_INPUT : NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkAddFile(nvJitLinkHandle link, nvJitLinkInputType type, const char *path) {
  if (!link || !path) return NVJITLINK_ERROR_NULL_INPUT;
  size_t size;
  char *data = text_read(path, &size);
  if (!data) {
    char *log = emu_format("cuemu: error: cannot read '%s': %s\n", path, strerror(errno));
    free(link->link.log);
    link->link.log = log;
    link->has_failed = true;
    return NVJITLINK_ERROR_INVALID_INPUT;
  }
  nvJitLinkResult result = nvJitLinkAddData(link, type, data, size, path);
  free(data);
  return result;
}

nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle link) {
  if (!link) return NVJITLINK_ERROR_NULL_INPUT;
  link->is_complete = link_complete(&link->link);
  link->has_failed = !link->is_complete;
  return link->is_complete ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_NVVM_COMPILE;
}

/* Defines nvJitLinkGetNAME and nvJitLinkGetNAMESize. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define GETTERS(name, Buffer, is_ready, text)                                                      \
  nvJitLinkResult nvJitLinkGet##name##Size(nvJitLinkHandle link, size_t *size) {                   \
    if (link && !(is_ready)) return NVJITLINK_ERROR_INVALID_INPUT;                                 \
    return link && text_give_size(text, size) ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_NULL_INPUT;    \
  }                                                                                                \
  nvJitLinkResult nvJitLinkGet##name(nvJitLinkHandle link, Buffer *to) {                           \
    if (link && !(is_ready)) return NVJITLINK_ERROR_INVALID_INPUT;                                 \
    return link && text_give(text, to) ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_NULL_INPUT;           \
  }
/* NOLINTEND(bugprone-macro-parentheses) */
GETTERS(LinkedCubin, void, link->is_complete, link->link.code)
GETTERS(LinkedPtx, char, link->is_complete, link->link.code)
GETTERS(ErrorLog, char, true, link->has_failed ? link->link.log : NULL)
GETTERS(InfoLog, char, true, link->has_failed ? NULL : link->link.log)
