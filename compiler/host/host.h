/* host.h: the passes over the host's side of a file. */
#ifndef CUEMU_COMPILER_HOST_H
#define CUEMU_COMPILER_HOST_H
#include "compiler/ir/program.h"

typedef struct {
  char optimisation; /* the character after -O */
  bool debug;        /* -g */
  bool openmp;
} HostOptions;

/* `unit` is the symbol of the CuemuUnit to register, or NULL for a file that is not CUDA. `device`
 * defines it and is linked in, or is NULL. */
void compile_host_code(Module module, const char *unit, Module device, HostOptions options);

/* registration.c */
void connect_to_device_code(Module module, const char *unit);
/* callbacks.c */
void label_non_signalling_callbacks(Module module);
/* threads.c */
void instrument_host_threads(Module module);
/* buffers.c. `shadows` starts empty, and serves all calls of a module. */
void describe_host_buffers(Value call, Value site, GHashTable *shadows);
/* For any other call: a function of another file may copy an array that it is passed. */
void pass_host_buffers(Value call, GHashTable *shadows);
/* scalars.c */
void describe_untyped_scalars(Value call, Value site);
/* host_checks.c */
Value add_host_site(Value instruction, AccessKind access, unsigned flags);
void instrument_api_calls(Module module);
void check_host_accesses(Module module);

#endif
