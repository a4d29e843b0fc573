#include "libraries/nvrtc/options.h"
#include "base/output.h"
#include <stdlib.h>
#include <string.h>

typedef enum { PASSED, MACRO, FOLDER, RELOCATABLE, DEFAULT_DEVICE, IGNORED } Meaning;

/* Without their dashes, and between spaces. Options of one letter may have their value attached. */
static const struct {
  Meaning meaning;
  const char *names;
} known[] = {
    {PASSED, " arch gpu-architecture std G device-debug lineinfo generate-line-info use_fast_math"
             " fmad ftz prec-div prec-sqrt maxrregcount include pre-include w disable-warnings"
             " U undefine-macro "},
    {MACRO, " D define-macro "},
    {FOLDER, " I include-path "},
    {RELOCATABLE, " dc device-c rdc relocatable-device-code dlto dlink-time-opt "},
    {DEFAULT_DEVICE, " default-device device-as-default-execution-space "},
    {IGNORED,
     " builtin-move-forward builtin-initializer-list no-source-include device-int128"
     " device-float128 minimal restrict dopt Ofc Ofast-compile ewp extensible-whole-program"
     " extra-device-vectorization modify-stack-limit gen-opt-lto split-compile no-cache"
     " Xptxas ptxas-options opt-info optimization-info err-no display-error-number"
     " no-err-no no-display-error-number diag-error diag-suppress diag-warn brief-diag"
     " brief-diagnostics version-ident dQ pch pch-dir pch-verbose pch-messages create-pch"
     " use-pch instantiate-templates-in-pch frandom-seed jump-table-density jtd time"
     " fdevice-time-trace device-stack-protector Wreorder Wno-deprecated-gpu-targets"
     " Wno-deprecated-declarations use-bundled-headers "},
};

/* nvcc reads these values as lists, and NVRTC does not. */
static void add_escaped(Compilation *compilation, const char *flag, const char *value) {
  ARRAY_OF(char) text = {0};
  for (const char *at = value; *at; at++) {
    if (strchr(",\\", *at)) ARRAY_APPEND(&text, '\\');
    ARRAY_APPEND(&text, *at);
  }
  compilation_add_word(compilation, "%s%.*s", flag, (int)text.count, text.count ? text.items : "");
  ARRAY_CLEAR(&text);
}

/* The compiler runs in another folder. */
void rtc_add_include_folder(Compilation *compilation, const char *folder) {
  char *path = absolute_path(folder);
  add_escaped(compilation, "-I", path);
  free(path);
}

static int meaning_of(const char *name, size_t length) {
  char *spaced = emu_format(" %.*s ", (int)length, name);
  size_t at = 0;
  while (at < COUNT_OF(known) && !strstr(known[at].names, spaced)) at++;
  free(spaced);
  return at < COUNT_OF(known) ? (int)known[at].meaning : -1;
}

/* Returns how many words it took; 0 if the option is unknown. */
static int take(Compilation *compilation, RtcOptions *options, const char *word, const char *next) {
  const char *name = word + strspn(word, "-");
  size_t length = name == word + 1 && *name && strchr("DUI", *name) ? 1 : strcspn(name, "= ");
  const char *value = name + length + strspn(name + length, "= ");
  int meaning = name == word ? -1 : meaning_of(name, length);
  bool takes_next = !*value && next && *next != '-';
  if (takes_next) value = next;
  switch (meaning) {
  case PASSED:
    compilation_add_word(compilation, "%.*s%s%s", (int)(name + length - word), word,
                         *value ? "=" : "", value);
    break;
  case MACRO: add_escaped(compilation, "-D", value); break;
  case FOLDER: rtc_add_include_folder(compilation, value); break;
  case RELOCATABLE: options->is_relocatable |= strcmp(value, "false") != 0; break;
  case DEFAULT_DEVICE: options->defaults_to_device = true; break;
  case IGNORED: break;
  default: return 0;
  }
  return 1 + takes_next;
}

bool rtc_take_options(Compilation *compilation, RtcOptions *options, int count,
                      const char *const *words) {
  for (int at = 0, taken; at < count; at += taken) {
    const char *word = words[at] ? words[at] + strspn(words[at], " ") : "";
    taken = *word ? take(compilation, options, word, at + 1 < count ? words[at + 1] : NULL) : 1;
    if (taken) continue;
    if (!compilation->log)
      compilation->log = emu_format("cuemu: error: NVRTC's option '%s' is not supported\n", word);
    return false;
  }
  return true;
}
