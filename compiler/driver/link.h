/* link.h: what is made from objects. */
#ifndef CUEMU_LINK_H
#define CUEMU_LINK_H
#include "compiler/driver/options/flags.h"

/* Emits an object that the user may link. All its references to cuemu's runtime become weak except
 * one, so that a link against NVIDIA's runtime fails with a single message, which names the fix. */
void emit_linkable_object(Module module, const char *path);
/* `objects` may hold archives and shared libraries too. */
void link_program(const Invocation *invocation, const GPtrArray *objects, const char *output);
void link_archive(const GPtrArray *objects, const char *output);
void link_device_object(const Invocation *invocation, const GPtrArray *objects, const char *output);
/* A file for cuModuleLoad, from compiled device code. */
void link_module(Module device, const char *output);
/* The first lines of nvcc -v, from which build systems learn where the toolkit is. */
void describe_toolkit(const Invocation *invocation);

#endif
