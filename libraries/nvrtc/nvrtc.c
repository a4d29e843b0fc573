/* NVRTC, which has cuemu-nvcc compile the program as a .cu file. */
#include "nvrtc.h"
#include "abi/module_file.h"
#include "base/text.h"
#include "cuda.h"
#include "libraries/nvrtc/options.h"
#include <regex.h>
#include <string.h>

#define PREAMBLE "cuemu_nvrtc_preamble.h"

typedef struct {
  char *name, *text;
} Pair;

struct _nvrtcProgram { /* NOLINT(bugprone-reserved-identifier): NVIDIA's name */
  Pair source;
  ARRAY_OF(Pair) headers;
  ARRAY_OF(Pair) expressions; /* with their symbols, once they are known */
  char *code, *log;
};

static const int architectures[] = {75, 80, 86, 87, 89, 90};

const char *nvrtcGetErrorString(nvrtcResult result) {
#define AS_TEXT(name) #name,
  static const char *const names[] = {CUEMU_NVRTC_RESULTS(AS_TEXT)};
  return (size_t)result < COUNT_OF(names) ? names[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
  if (!major || !minor) return NVRTC_ERROR_INVALID_INPUT;
  *major = CUDA_VERSION / 1000;
  *minor = CUDA_VERSION % 1000 / 10;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
  if (count) *count = COUNT_OF(architectures);
  return count ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult nvrtcGetSupportedArchs(int *to) {
  if (to) memcpy(to, architectures, sizeof architectures);
  return to ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

static Pair pair_of(const char *name, const char *text) {
  return (Pair){emu_format("%s", name), text ? emu_format("%s", text) : NULL};
}

static void pair_clear(Pair *pair) {
  free(pair->name);
  free(pair->text);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!source || header_count < 0) return NVRTC_ERROR_INVALID_INPUT;
  for (int i = 0; i < header_count; i++)
    if (!headers || !header_names || !headers[i] || !header_names[i])
      return NVRTC_ERROR_INVALID_INPUT;
  *program = emu_alloc(sizeof **program);
  (*program)->source = pair_of(name && *name ? name : "default_program", source);
  for (int i = 0; i < header_count; i++)
    ARRAY_APPEND(&(*program)->headers, pair_of(header_names[i], headers[i]));
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *handle) {
  nvrtcProgram program = handle ? *handle : NULL;
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  pair_clear(&program->source);
  ARRAY_EACH(header, &program->headers) pair_clear(header);
  ARRAY_EACH(expression, &program->expressions) pair_clear(expression);
  ARRAY_CLEAR(&program->headers);
  ARRAY_CLEAR(&program->expressions);
  free(program->code);
  free(program->log);
  free(program);
  *handle = NULL;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!expression) return NVRTC_ERROR_INVALID_INPUT;
  if (program->log) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  ARRAY_APPEND(&program->expressions, pair_of(expression, NULL));
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **symbol) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!expression || !symbol) return NVRTC_ERROR_INVALID_INPUT;
  if (!program->code) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  ARRAY_EACH(known, &program->expressions) {
    if (known->text && strcmp(known->name, expression) == 0)
      return *symbol = known->text, NVRTC_SUCCESS;
  }
  return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

/* ---- Compiling ---- */

static void append(char **text, char *more) {
  char *longer = emu_format("%s%s", *text, more);
  free(*text);
  free(more);
  *text = longer;
}

static bool text_matches(const char *text, const char *pattern) {
  regex_t compiled;
  if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0) return false;
  bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
  regfree(&compiled);
  return matches;
}

static bool defines_type(nvrtcProgram program, const char *name) {
  char *pattern = emu_format("typedef[^;{}]* %s *;|using +%s *=", name, name);
  bool is_defined = text_matches(program->source.text, pattern);
  ARRAY_EACH(header, &program->headers) is_defined |= text_matches(header->text, pattern);
  free(pattern);
  return is_defined;
}

/* NVRTC has no <stdint.h>, so programs define its types, and not always as our headers have. */
static void write_preamble(Compilation *compilation, nvrtcProgram program, RtcOptions options) {
  static const char *const types[] = {"int8_t", "int64_t", "uint64_t", "intptr_t", "uintptr_t"};
  char *text = emu_format(
      "%s", options.defaults_to_device ? "#pragma clang force_cuda_host_device begin\n" : "");
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (defines_type(program, types[i]))
      append(&text, emu_format("#define %s nvrtc_%s\n", types[i], types[i]));
  compilation_write(compilation, PREAMBLE, text);
  compilation_add_word(compilation, "--pre-include=" PREAMBLE);
  free(text);
}

/* Headers are also looked for beside the source's name. */
static void write_source(Compilation *compilation, nvrtcProgram program) {
  const char *name = program->source.name, *slash = strrchr(name, '/');
  const char *base = !slash ? name : slash[1] ? slash + 1 : "default_program";
  char *text = emu_format("%s\n", program->source.text);
  for (size_t i = 0; i < program->expressions.count; i++)
    append(&text, emu_format("\n__device__ auto " NAME_EXPRESSION "%zu = %s;", i,
                             program->expressions.items[i].name));
  compilation_write(compilation, base, text);
  compilation_add_word(compilation, "./%s", base);
  char *folder = emu_format("%.*s.", slash ? (int)(slash + 1 - name) : 0, name);
  rtc_add_include_folder(compilation, folder);
  free(folder);
  free(text);
}

static void take_symbols(nvrtcProgram program, const char *printed) {
  for (size_t i = 0; i < program->expressions.count; i++) {
    free(program->expressions.items[i].text);
    program->expressions.items[i].text = text_line(printed, (long long)i + 1);
  }
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count,
                                const char *const *option_words) {
  static const char *const always[] = {"-x=cu", "-I.", "--extended-lambda",
                                       "--expt-relaxed-constexpr", "-Wno-deprecated-gpu-targets"};
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (option_count < 0 || (option_count && !option_words)) return NVRTC_ERROR_INVALID_INPUT;
  Compilation compilation = compilation_open();
  for (size_t i = 0; i < COUNT_OF(always); i++) compilation_add_word(&compilation, "%s", always[i]);
  RtcOptions options = {0};
  bool is_valid = rtc_take_options(&compilation, &options, option_count, option_words);
  compilation_add_word(&compilation, options.is_relocatable ? "-ltoir" : "-cubin");
  if (options.is_relocatable) compilation_add_word(&compilation, "-rdc=true");
  ARRAY_EACH(header, &program->headers) compilation_write(&compilation, header->name, header->text);
  write_preamble(&compilation, program, options);
  write_source(&compilation, program);
  free(program->code);
  free(program->log);
  program->code = compilation_run(&compilation);
  take_symbols(program, compilation.printed);
  program->log = compilation_close(&compilation);
  return program->code ? NVRTC_SUCCESS
         : is_valid    ? NVRTC_ERROR_COMPILATION
                       : NVRTC_ERROR_INVALID_OPTION;
}

/* Defines nvrtcGetNAME and nvrtcGetNAMESize. */
#define GETTERS(name, member)                                                                      \
  nvrtcResult nvrtcGet##name##Size(nvrtcProgram program, size_t *size) {                           \
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;                                              \
    return text_give_size(program->member, size) ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;      \
  }                                                                                                \
  nvrtcResult nvrtcGet##name(nvrtcProgram program, char *to) {                                     \
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;                                              \
    return text_give(program->member, to) ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;             \
  }
GETTERS(ProgramLog, log)
GETTERS(PTX, code)
GETTERS(CUBIN, code)
GETTERS(LTOIR, code)
