#include "emu/text.h"
#include "emu/util.h"
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *read_bytes(const char *path, size_t *length) {
  FILE *file = fopen(path, "rbe");
  if (!file) return NULL;
  char *bytes = NULL;
  *length = 0;
  for (size_t capacity = 1 << 14;; capacity *= 2) {
    bytes = emu_resize(bytes, capacity + 1);
    *length += fread(bytes + *length, 1, capacity - *length, file);
    if (*length < capacity) break;
  }
  bytes[*length] = '\0';
  int error = ferror(file) ? errno : 0;
  fclose(file);
  if (!error) return bytes;
  free(bytes);
  errno = error;
  return NULL;
}

static const char *wide_encoding(const char *bytes, size_t length) {
  if (length < 2) return NULL;
  if (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1])) return "UTF-16LE";
  return memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

/* Appends as much as converts, and moves `*in` to where it stopped. */
static void convert(const char *encoding, char **in, size_t *in_left, char **out) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1) return;
  size_t room = 2 * *in_left;
  iconv(converter, in, in_left, out, &room);
  iconv_close(converter);
}

char *text_read(const char *path, size_t *length) {
  size_t size;
  char *bytes = read_bytes(path, &size);
  if (!bytes) return NULL;
  const char *encoding = wide_encoding(bytes, size);
  if (encoding) {
    char *narrow = emu_alloc(2 * size + 1), *in = bytes, *out = narrow;
    convert(encoding, &in, &size, &out);
    free(bytes);
    if (size) {
      free(narrow);
      errno = EILSEQ;
      return NULL;
    }
    bytes = narrow;
    size = out - narrow;
  }
  if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
    memmove(bytes, bytes + 3, (size -= 3) + 1);
  if (length) *length = size;
  return bytes;
}

char *text_as_utf8(const char *text) {
  size_t left = strlen(text);
  char *copy = emu_alloc(2 * left + 1), *in = (char *)text, *out = copy;
  while (convert("UTF-8", &in, &left, &out), left) {
    unsigned char byte = *in++;
    left--;
    if (byte >= 0x80) *out++ = (char)(0xc0 | byte >> 6);
    *out++ = (char)(byte >= 0x80 ? 0x80 | (byte & 0x3f) : byte);
  }
  return copy;
}

char *text_read_plain(const char *path) {
  static const struct {
    const char *bent;
    char plain;
  } marks[] = {{"\r\n", '\n'},   {"\r", '\n'},    {"\u00a0", ' '}, {"\u2018", '\''},
               {"\u2019", '\''}, {"\u201c", '"'}, {"\u201d", '"'}};
  char *raw = text_read(path, NULL);
  if (!raw) return NULL;
  char *text = text_as_utf8(raw), *out = text;
  free(raw);
  for (const char *in = text; *in;) {
    size_t mark = 0;
    while (mark < COUNT_OF(marks) && strncmp(in, marks[mark].bent, strlen(marks[mark].bent)) != 0)
      mark++;
    *out++ = mark < COUNT_OF(marks) ? marks[mark].plain : *in;
    in += mark < COUNT_OF(marks) ? strlen(marks[mark].bent) : 1;
  }
  *out = '\0';
  return text;
}

char *text_read_line(const char *path, long long number) {
  char *text = number > 0 ? text_read(path, NULL) : NULL, *line = text;
  while (line && --number > 0) {
    line += strcspn(line, "\r\n");
    line = *line ? line + 1 + (line[0] == '\r' && line[1] == '\n') : NULL;
  }
  char *copy = line ? emu_format("%.*s", (int)strcspn(line, "\r\n"), line) : NULL;
  free(text);
  return copy;
}
