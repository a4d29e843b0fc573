/* host.h: the passes over the host's side of a file. */
#ifndef CUEMU_COMPILER_HOST_H
#define CUEMU_COMPILER_HOST_H
#include "compiler/program.h"

typedef struct {
  char optimisation; /* the character after -O */
  bool debug;        /* -g */
} HostOptions;

/* Links `device`, which is NULL for a file that is not CUDA, into `module`. */
void compile_host_code(Module module, Module device, HostOptions options);

/* registration.c */
void connect_to_device_code(Module module);
/* host_checks.c */
void mark_api_calls(Module module);
void check_host_accesses(Module module);

#endif
