/* flags.h: nvcc's command line. */
#ifndef CUEMU_FLAGS_H
#define CUEMU_FLAGS_H
#include "compiler/host/host.h"

typedef struct {
  GPtrArray *inputs;
  GPtrArray *both_sides, *host_side, *device_side; /* for clang */
  GPtrArray *include_folders;
  GPtrArray *linker;
  GPtrArray *run_arguments;
  const char *output, *language, *standard;
  const char *read_files; /* where to list every file that the result depends on */
  unsigned architecture;  /* 90 for sm_90 */
  bool compile_only, run, shared;
  DeviceOptions device;
  HostOptions host;
} Invocation;

Invocation parse_flags(char **words);

#endif
