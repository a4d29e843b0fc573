/* Findings for a notebook or a test runner, which shows them itself. A text lasts until the
 * next call of its function. Python calls them under a lock. */
#include "emu/execute/tasks/queue.h"
#include "emu/report/report.h"
#include <stdlib.h>

/* Unlike cudaDeviceSynchronize, this orders nothing, so it hides no stream race. */
static void let_work_end(void) {
  Frontier everything = {0};
  device_frontier(&everything);
  frontier_await(&everything);
  frontier_clear(&everything);
}

/* The JSON of report_take_findings, once all work has ended. */
const char *cuemu_python_take_findings(void) {
  static char *text;
  let_work_end();
  json_t *findings = report_take_findings();
  free(text);
  text = json_dumps(findings, 0);
  json_decref(findings);
  return text;
}

void cuemu_python_keep_quiet(void) { report_keep_quiet(); }

const char *cuemu_python_describe(const char *json) {
  static char *text;
  static size_t size;
  free(text);
  FILE *out = open_memstream(&text, &size);
  if (!out) emu_fail("out of memory");
  json_t *findings = json_loads(json, JSON_ALLOW_NUL, NULL);
  report_print_findings(findings, COUNT_FINAL, out);
  json_decref(findings);
  fclose(out);
  return text;
}
