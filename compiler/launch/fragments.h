/* fragments.h: making a file that was cut from a program compile, as far as its kernels go. Every
 * change keeps each token at its line and column, and none touches device code. */
#ifndef CUEMU_LAUNCH_FRAGMENTS_H
#define CUEMU_LAUNCH_FRAGMENTS_H
#include <glib.h>
#include <stdbool.h>

/* Adds to `headers` those of CUDA and C++ that clang's `messages` show to be missing. */
void add_missing_headers(GPtrArray *headers, const char *messages);
/* For an error at `at` in the text of `path`: blanks the #include that was not found, or the host
 * function that does not compile, and says so. Returns false if the error is anywhere else. */
bool leave_out(GString *text, const char *path, unsigned line, char *at, const char *message);

#endif
