/* patch.h: a finished revision as a diff, as data, and in the user's files. */
#ifndef CUEMU_FIX_PATCH_H
#define CUEMU_FIX_PATCH_H
#include "tools/fix/source/revision.h"
#include <jansson.h>
#include <stdio.h>

/* A unified diff for `patch -p1` and `git apply` in the current folder. */
void patch_print(const Revision *revision, FILE *out);
/* The `files` of a finding's `fix`; see docs/fixing.md. */
json_t *patch_as_json(const Revision *revision);
/* The number that a line had before the edits, or that of the line which it was added after. */
int patch_original_line(const Source *source, int line);
/* Changes all the files, or none and fails. */
void patch_write(const Revision *revision);

/* Relative to the current folder, if it is below that. */
const char *shown_path(const char *path);
/* The file's byte-order mark, or "". */
const char *byte_order_mark(const char *path);

#endif
