/* fragments.h: making a file that was cut from a program compile, as far as its kernels go. Every
 * change keeps each token at its line and column, and none touches device code. */
#ifndef CUEMU_LAUNCH_FRAGMENTS_H
#define CUEMU_LAUNCH_FRAGMENTS_H
#include <glib.h>
#include <stdbool.h>

/* Adds to `headers` those of CUDA and C++ that clang's `messages` show to be missing. */
void add_missing_headers(GPtrArray *headers, const char *messages);

typedef struct {
  GString *headers;                                   /* their names, with commas between them */
  char *first_header, *first_host_code, *first_error; /* the places are "FILE:LINE" */
} Omissions;

/* For an error at `at` in `text`, which is at `place`: blanks the #include that was not found, or
 * the host function that does not compile. Returns false if the error is anywhere else. */
bool leave_out(Omissions *omissions, GString *text, char *at, const char *place, const char *error);
void tell_omissions(const Omissions *omissions);

#endif
