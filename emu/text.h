/* text.h: text files as people save them. The compiler and the tools use this too. */
#ifndef CUEMU_TEXT_H
#define CUEMU_TEXT_H
#include <stddef.h>

/* The file's bytes with a NUL after them, without a byte-order mark, and UTF-16 as UTF-8. Other
 * encodings stay as they are. NULL, with errno, on failure. `length` may be NULL. */
char *text_read(const char *path, size_t *length);
/* One line of text_read, counted from 1, without its end. NULL if there is none. */
char *text_read_line(const char *path, long long number);
/* A copy in which bytes that are not UTF-8 are taken as Latin-1. */
char *text_as_utf8(const char *text);
/* For files of settings: text_read in UTF-8, with plain line ends, spaces and quotes. */
char *text_read_plain(const char *path);

#endif
