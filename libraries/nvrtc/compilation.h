/* compilation.h: one run of cuemu-nvcc, in a temporary folder of its own. */
#ifndef CUEMU_LIBRARIES_NVRTC_COMPILATION_H
#define CUEMU_LIBRARIES_NVRTC_COMPILATION_H
#include "base/array.h"
#include "base/util.h"

typedef struct {
  char *folder;
  ARRAY_OF(char *) words;
  char *log;     /* the compiler's messages, or why it could not run */
  char *printed; /* its standard output */
} Compilation;

/* Each of these does nothing once `log` is set, so only the result of compilation_run needs a test.
 */
Compilation compilation_open(void);
/* `name` is relative to the folder, and may have subfolders. */
void compilation_write(Compilation *compilation, const char *name, const char *text);
void compilation_add_word(Compilation *compilation, const char *format, ...) PRINTF_LIKE(2);
/* Returns the text that the compiler made, or NULL. */
char *compilation_run(Compilation *compilation);
/* Removes the folder, and returns the log. */
char *compilation_close(Compilation *compilation);

/* The pairs of calls that hand out a text. A NULL `text` is empty. False if `to` is NULL. */
bool text_give_size(const char *text, size_t *to);
bool text_give(const char *text, void *to);

#endif
