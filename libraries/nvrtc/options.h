/* options.h: NVRTC's options, as words for cuemu-nvcc. */
#ifndef CUEMU_LIBRARIES_NVRTC_OPTIONS_H
#define CUEMU_LIBRARIES_NVRTC_OPTIONS_H
#include "libraries/nvrtc/compilation.h"

typedef struct {
  bool is_relocatable;
  bool defaults_to_device; /* a function without a qualifier is a device function */
} RtcOptions;

/* False if an option is unknown, which the compilation's log then says. */
bool rtc_take_options(Compilation *compilation, RtcOptions *options, int count,
                      const char *const *words);
void rtc_add_include_folder(Compilation *compilation, const char *folder);

#endif
