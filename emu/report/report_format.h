/* report_format.h: a report as JSON, saved or printed. The tools use this too. */
#ifndef CUEMU_REPORT_FORMAT_H
#define CUEMU_REPORT_FORMAT_H
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum { REPORT_FORMAT = 1 };

/* A string for any bytes at all; null for NULL. */
json_t *json_text(const char *text);
/* The same for bytes that may hold NULs, which become U+2400. */
json_t *json_bytes(const char *bytes, size_t length);

/* These return false with errno. A file is replaced whole or not at all. */
bool report_can_be_saved(const char *path);
bool report_save(const json_t *report, const char *path);

json_t *report_as_sarif(const json_t *report);
size_t report_count(const json_t *report, const char *severity);
/* Prints nothing if nothing was found. */
void report_print(const json_t *report, FILE *out);

#endif
