/* text.h: text files as people save them. The compiler and the tools use this too. */
#ifndef CUEMU_TEXT_H
#define CUEMU_TEXT_H
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char *bytes; /* with a NUL after them; NULL, with errno, on failure */
  size_t length;
  bool was_utf16;
} Text;

/* A file without its byte-order mark. If that mark says UTF-16, the text is converted to UTF-8.
 * Other encodings agree with ASCII, and stay as they are. */
Text text_load(const char *path);
/* The bytes of text_load. `length` may be NULL. */
char *text_read(const char *path, size_t *length);
/* The file's name for code that a --launch option stands for. Its path is the whole option. */
#define LAUNCH_FILE "--launch"
/* A copy of one line, counted from 1, without its end. NULL if there is none. */
char *text_line(const char *text, long long number);
/* The same for the text of a file. Every line of a --launch option is that option's text. */
char *text_read_line(const char *path, long long number);
/* A copy that is valid UTF-8, as JSON needs: a text that is not is read as Latin-1. */
char *text_as_utf8(const char *text);
/* For files of settings: text_read in UTF-8, with plain line ends, spaces and quotes. */
char *text_read_plain(const char *path);

#endif
