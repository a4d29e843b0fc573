/* reports.h: small reports for unit tests. */
#ifndef CUEMU_TESTS_REPORTS_H
#define CUEMU_TESTS_REPORTS_H
#include "base/formats/report_format.h"

static inline json_t *site_at(int line) {
  return json_pack("{ss ss si si}", "file", "a.cu", "path", "/project/a.cu", "line", line, "column",
                   1);
}

/* A race between two lines that was seen once. */
static inline json_t *race(int line, int other_line) {
  return json_pack("{ss ss ss ss si s[oo]}", "kind", "shared-race", "severity", "error", "message",
                   "data race", "variable", "tile", "count", 1, "sites", site_at(line),
                   site_at(other_line));
}

/* `finding` may be NULL. */
static inline json_t *report_with(json_t *finding) {
  return json_pack("{si s[o*]}", "format", REPORT_FORMAT, "findings", finding);
}

static inline json_t *findings_in(const json_t *report) {
  return json_object_get(report, "findings");
}

static inline json_t *site_in(const json_t *finding, size_t index) {
  return json_array_get(json_object_get(finding, "sites"), index);
}

#endif
