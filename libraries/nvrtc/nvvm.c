/* libnvvm. What runs is the IR itself, wrapped as relocatable code, so its mistakes show at the
 * link. */
#include "abi/module_file.h"
#include "libraries/nvrtc/compilation.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RESULTS(X)                                                                                 \
  X(NVVM_SUCCESS)                                                                                  \
  X(NVVM_ERROR_OUT_OF_MEMORY)                                                                      \
  X(NVVM_ERROR_PROGRAM_CREATION_FAILURE)                                                           \
  X(NVVM_ERROR_IR_VERSION_MISMATCH)                                                                \
  X(NVVM_ERROR_INVALID_INPUT)                                                                      \
  X(NVVM_ERROR_INVALID_PROGRAM)                                                                    \
  X(NVVM_ERROR_INVALID_IR)                                                                         \
  X(NVVM_ERROR_INVALID_OPTION)                                                                     \
  X(NVVM_ERROR_NO_MODULE_IN_PROGRAM)
#define AS_CONSTANT(name) name,
#define AS_TEXT(name) #name,
typedef enum { RESULTS(AS_CONSTANT) } Result;

typedef struct {
  ARRAY_OF(char *) modules;
  char *code;
  const char *log;
} Program;

const char *nvvmGetErrorString(Result result) {
  static const char *const names[] = {RESULTS(AS_TEXT)};
  return (size_t)result < COUNT_OF(names) ? names[result] : "an unknown error";
}

/* Those of CUDA 13's libnvvm, which decide the IR that Numba writes. */
Result nvvmVersion(int *major, int *minor) {
  if (!major || !minor) return NVVM_ERROR_INVALID_INPUT;
  *major = 2, *minor = 0;
  return NVVM_SUCCESS;
}

Result nvvmIRVersion(int *major, int *minor, int *debug_major, int *debug_minor) {
  if (!debug_major || !debug_minor) return NVVM_ERROR_INVALID_INPUT;
  *debug_major = 3, *debug_minor = 2;
  return nvvmVersion(major, minor);
}

Result nvvmCreateProgram(Program **program) {
  if (!program) return NVVM_ERROR_INVALID_PROGRAM;
  *program = emu_alloc(sizeof **program);
  return NVVM_SUCCESS;
}

Result nvvmDestroyProgram(Program **program) {
  if (!program || !*program) return NVVM_ERROR_INVALID_PROGRAM;
  ARRAY_EACH(module, &(*program)->modules) free(*module);
  ARRAY_CLEAR(&(*program)->modules);
  free((*program)->code);
  free(*program);
  *program = NULL;
  return NVVM_SUCCESS;
}

static bool is_bitcode(const char *bytes, size_t size) {
  return size >= 4 &&
         (memcmp(bytes, "BC\xc0\xde", 4) == 0 || memcmp(bytes, "\xde\xc0\x17\x0b", 4) == 0);
}

Result nvvmAddModuleToProgram(Program *program, const char *bytes, size_t size, const char *name) {
  (void)name;
  if (!program) return NVVM_ERROR_INVALID_PROGRAM;
  if (!bytes) return NVVM_ERROR_INVALID_INPUT;
  if (is_bitcode(bytes, size)) {
    program->log = "cuemu: error: NVVM IR is supported only as text, not as bitcode\n";
    return NVVM_ERROR_INVALID_IR;
  }
  ARRAY_APPEND(&program->modules, memcpy(emu_alloc(size + 1), bytes, size));
  return NVVM_SUCCESS;
}

/* This is how libdevice is added, whose functions the link takes from cuemu's own math. Any other
 * function that was only in such bitcode is named there as undefined. */
Result nvvmLazyAddModuleToProgram(Program *program, const char *bytes, size_t size,
                                  const char *name) {
  if (program && bytes && is_bitcode(bytes, size)) return NVVM_SUCCESS;
  return nvvmAddModuleToProgram(program, bytes, size, name);
}

Result nvvmVerifyProgram(Program *program, int option_count, const char **options) {
  if (!program) return NVVM_ERROR_INVALID_PROGRAM;
  for (int i = 0; i < option_count; i++)
    if (!options || !options[i] || *options[i] != '-' || strchr(options[i], '\n'))
      return NVVM_ERROR_INVALID_OPTION;
  return program->modules.count ? NVVM_SUCCESS : NVVM_ERROR_NO_MODULE_IN_PROGRAM;
}

/* The kernel can run without PTX, so a failure only leaves a comment in its place. */
static char *with_ptx(const char *code) {
  Compilation compilation = compilation_open();
  compilation_write(&compilation, "code.ltoir", code);
  compilation_add_word(&compilation, "code.ltoir");
  compilation_add_word(&compilation, "-ptx");
  char *text = compilation_run(&compilation), *log = compilation_close(&compilation);
  if (!text)
    text = emu_format(RELOCATABLE_START "// No PTX could be made of it: %.*s\n%s",
                      (int)strcspn(log, "\n"), log, code + strlen(RELOCATABLE_START));
  free(log);
  return text;
}

static bool wants_ptx(int option_count, const char **options) {
  for (int i = 0; i < option_count; i++)
    if (strcmp(options[i], "-gen-lto") == 0) return false;
  return true;
}

Result nvvmCompileProgram(Program *program, int option_count, const char **options) {
  Result result = nvvmVerifyProgram(program, option_count, options);
  if (result) return result;
  free(program->code);
  size_t size;
  FILE *code = open_memstream(&program->code, &size);
  if (!code) return program->code = NULL, NVVM_ERROR_OUT_OF_MEMORY;
  fputs(RELOCATABLE_START, code);
  ARRAY_EACH(module, &program->modules) {
    fputs(RELOCATABLE_PART RELOCATABLE_NVVM, code);
    for (int i = 0; i < option_count; i++) fprintf(code, " %s", options[i]);
    fprintf(code, "\n%s\n", *module);
  }
  if (fclose(code)) return NVVM_ERROR_OUT_OF_MEMORY;
  if (!wants_ptx(option_count, options)) return NVVM_SUCCESS;
  char *relocatable = program->code;
  program->code = with_ptx(relocatable);
  free(relocatable);
  return NVVM_SUCCESS;
}

static Result outcome(bool has_succeeded) {
  return has_succeeded ? NVVM_SUCCESS : NVVM_ERROR_INVALID_PROGRAM;
}

Result nvvmGetCompiledResultSize(Program *program, size_t *size) {
  return outcome(program && text_give_size(program->code, size));
}
Result nvvmGetCompiledResult(Program *program, char *to) {
  return outcome(program && text_give(program->code, to));
}
Result nvvmGetProgramLogSize(Program *program, size_t *size) {
  return outcome(program && text_give_size(program->log, size));
}
Result nvvmGetProgramLog(Program *program, char *to) {
  return outcome(program && text_give(program->log, to));
}
