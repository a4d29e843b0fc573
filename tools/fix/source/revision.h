/* revision.h: the program's sources with some repairs made, in memory.
 *
 * A revision never changes; an edit makes a new one. Its texts are as text_load gives them, and its
 * paths have no links in them. The command is short-lived, so revisions and their strings are not
 * freed. */
#ifndef CUEMU_REVISION_H
#define CUEMU_REVISION_H
#include <glib.h>
#include <stdbool.h>

/* From the path of each edited file to its text. */
typedef GTree Revision;

/* One file of a revision. */
typedef struct {
  const Revision *revision;
  const char *path, *text;
} Source;

Revision *revision_new(void);
/* NULL if the file cannot be read as text. */
const Source *revision_source(const Revision *revision, const char *path);
const Source *source_replace(const Source *source, size_t begin, size_t end, const char *text);
/* The edited files, as Source, sorted by path. */
GPtrArray *revision_sources(const Revision *revision);
/* The text that the file had when it was first read. */
const char *original_text(const char *path);
/* Writes the edited files for cuemu-nvcc's --cuemu-overlay. */
void revision_save_overlay(const Revision *revision, const char *folder);

/* Marks a statement that is to stay only if it proves to be needed. The mark is a comment in it. */
char *optional_statement(const char *statement);
/* The same for code that replaces `former`. */
char *optional_code(const char *code, const char *former);
/* A position in the first such statement whose mark is at `from` or later. */
size_t next_optional(const char *text, size_t from);
unsigned revision_count_optional(const Revision *revision);
const Revision *revision_without_optional(const Revision *revision, unsigned index);
char *text_without_marks(const char *text);
const Revision *revision_without_marks(const Revision *revision);

#endif
