#include "base/text.h"
#include "base/array.h"
#include "base/util.h"
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *read_bytes(const char *path, size_t *length) {
  FILE *file = fopen(path, "rbe");
  if (!file) return NULL;
  ARRAY_OF(char) text = {0};
  do {
    ARRAY_RESERVE(&text, BUFSIZ);
    text.count += fread(text.items + text.count, 1, text.capacity - text.count - 1, file);
  } while (!feof(file) && !ferror(file));
  char *bytes = text.items;
  *length = text.count;
  bytes[*length] = '\0';
  int error = ferror(file) ? errno : 0;
  fclose(file);
  if (!error) return bytes;
  free(bytes);
  errno = error;
  return NULL;
}

/* All decoding happens here. Returns UTF-8 with a NUL after it, or NULL with errno if the bytes are
 * not in that encoding. `*length` is that of the bytes, and then that of the result. */
static char *decode(const char *encoding, const char *bytes, size_t *length) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1) return NULL;
  size_t room = 2 * *length;
  char *text = emu_alloc(room + 1), *in = (char *)bytes, *out = text;
  bool decoded = iconv(converter, &in, length, &out, &room) != (size_t)-1;
  iconv_close(converter);
  *length = out - text;
  if (decoded) return text;
  free(text);
  errno = EILSEQ;
  return NULL;
}

static bool starts_with(const char *bytes, const char *start) {
  return strncmp(bytes, start, strlen(start)) == 0;
}

Text text_load(const char *path) {
  Text text = {0};
  char *bytes = text.bytes = read_bytes(path, &text.length);
  text.was_utf16 = bytes && (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff"));
  if (text.was_utf16) {
    text.bytes = decode("UTF-16", bytes, &text.length);
    free(bytes);
  } else if (bytes && starts_with(bytes, "\xef\xbb\xbf")) {
    memmove(bytes, bytes + 3, (text.length -= 3) + 1);
  }
  return text;
}

char *text_read(const char *path, size_t *length) {
  Text text = text_load(path);
  if (length) *length = text.length;
  return text.bytes;
}

char *text_as_utf8(const char *text) {
  char *copy = decode("UTF-8", text, &(size_t){strlen(text)});
  return copy ? copy : decode("ISO-8859-1", text, &(size_t){strlen(text)});
}

char *text_read_plain(const char *path) {
  static const struct {
    const char *written;
    char plain;
  } typographic[] = {{"\r\n", '\n'},   {"\r", '\n'},    {"\u00a0", ' '}, {"\u2018", '\''},
                     {"\u2019", '\''}, {"\u201c", '"'}, {"\u201d", '"'}};
  char *raw = text_read(path, NULL);
  if (!raw) return NULL;
  char *text = text_as_utf8(raw), *out = text;
  free(raw);
  for (const char *in = text; *in;) {
    size_t i = 0;
    while (i < COUNT_OF(typographic) &&
           strncmp(in, typographic[i].written, strlen(typographic[i].written)) != 0)
      i++;
    *out++ = i < COUNT_OF(typographic) ? typographic[i].plain : *in;
    in += i < COUNT_OF(typographic) ? strlen(typographic[i].written) : 1;
  }
  *out = '\0';
  return text;
}

char *text_line(const char *text, long long number) {
  const char *line = number > 0 ? text : NULL;
  while (line && --number > 0) {
    line += strcspn(line, "\r\n");
    line = *line ? line + 1 + (line[0] == '\r' && line[1] == '\n') : NULL;
  }
  return line ? emu_format("%.*s", (int)strcspn(line, "\r\n"), line) : NULL;
}

char *text_read_line(const char *path, long long number) {
  if (strncmp(path, LAUNCH_FILE "=", sizeof LAUNCH_FILE) == 0)
    return emu_format("%s", path + sizeof LAUNCH_FILE);
  char *text = number > 0 ? text_read(path, NULL) : NULL, *line = text_line(text, number);
  free(text);
  return line;
}
