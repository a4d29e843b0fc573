/* linker.h: linking device code while the program runs, for cuLinkCreate and for nvJitLink. */
#ifndef CUEMU_RUNTIME_LINKER_H
#define CUEMU_RUNTIME_LINKER_H
#include "runtime/driver/driver.h"

/* Makes a module of relocatable code; see abi/module_file.h. Returns NULL on failure, and sets
 * `*log` either way. libraries/nvrtc/ sets this, since only it knows where the compiler is. */
extern char *(*relocatable_linker)(const char *code, char **log);

/* Zero is empty. */
typedef struct {
  char *code; /* one module, or any amount of relocatable code */
  char *log;  /* why the last call failed */
} Link;

bool is_relocatable(const char *image);
/* `name` is that of the input's file, or NULL. */
bool link_add(Link *link, const void *image, size_t bytes, const char *name);
/* Leaves a module in `code`. */
bool link_complete(Link *link);
void link_clear(Link *link);

/* For code that needs no other. Ends the run on failure. The caller frees the result. */
char *module_of_relocatable(const char *code);

/* Fills in the JIT options that are outputs, such as the logs, because programs print them. */
void report_no_compilation(unsigned count, const CUjit_option *options, void **values);

#endif
