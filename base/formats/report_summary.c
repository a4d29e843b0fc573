/* The end of a report: what was not checked, and the count of what was found. */
#include "base/formats/report_format.h"
#include "base/util.h"
#include <string.h>

enum { SHOWN_NAMES = 8 };

static const json_t *followed_by(const json_t *findings, const json_t *finding) {
  const json_t *id = json_object_get(finding, "follows"), *other;
  if (!json_is_string(id)) return NULL;
  size_t i;
  json_array_foreach(findings, i, other) {
    if (json_equal(json_object_get(other, "id"), id)) return other;
  }
  return NULL;
}

/* Merged reports can hold chains. A circle can only come from an edited file, and is ignored. */
const json_t *report_cause_of(const json_t *findings, const json_t *finding) {
  const json_t *cause = NULL;
  for (size_t steps = 0; steps < json_array_size(findings); steps++) {
    const json_t *next = followed_by(findings, cause ? cause : finding);
    if (!next) return cause;
    cause = next;
  }
  return NULL;
}

static bool is_counted(const json_t *findings, const json_t *finding, const char *severity) {
  return strcmp(report_string(finding, "severity"), severity) == 0 &&
         !report_cause_of(findings, finding);
}

bool report_is_mere_leak(const json_t *finding) {
  return strcmp(report_string(finding, "kind"), "leak") == 0 &&
         strcmp(report_string(finding, "severity"), "warning") == 0;
}

size_t report_count(const json_t *report, const char *severity) {
  size_t i, count = 0;
  const json_t *findings = json_object_get(report, "findings"), *finding;
  bool has_leak = false;
  json_array_foreach(findings, i, finding) {
    if (is_counted(findings, finding, severity))
      count += !(report_is_mere_leak(finding) && has_leak);
    has_leak |= report_is_mere_leak(finding);
  }
  return count;
}

bool report_is_interrupted(const json_t *report) {
  return json_is_false(json_object_get(report, "complete"));
}

bool report_has_every_check(const json_t *report) {
  const json_t *sampled = json_object_get(report, "sampled");
  return json_is_true(json_object_get(report, "checked")) && !json_object_get(report, "disabled") &&
         !json_object_get(report, "never_run") &&
         !json_array_size(json_object_get(json_object_get(report, "kernels"), "skipped")) &&
         report_number(sampled, "checked_blocks") == report_number(sampled, "blocks");
}

static void print_names(const json_t *names, FILE *out) {
  size_t count = json_array_size(names);
  for (size_t i = 0; i < smaller(count, SHOWN_NAMES); i++)
    fprintf(out, "%s%s", i ? ", " : "", json_string_value(json_array_get(names, i)));
  if (count > SHOWN_NAMES) fprintf(out, " and %zu more", count - SHOWN_NAMES);
}

static void print_never_run(const json_t *never_run, FILE *out) {
  long long launches = report_number(never_run, "launches");
  if (launches)
    fprintf(out,
            "cuemu: note: %lld blocks of %lld launch%s were never run, since nothing read their "
            "results; faults in them were not looked for, and the program's own clocks leave them "
            "out\nhelp: CUEMU_OPTIONS=--every-block runs and checks them all, which takes long\n",
            report_number(never_run, "blocks"), launches, launches == 1 ? "" : "es");
}

static void print_gaps(const json_t *report, FILE *out) {
  const json_t *disabled = json_object_get(report, "disabled"),
               *skipped = json_object_get(json_object_get(report, "kernels"), "skipped"),
               *sampled = json_object_get(report, "sampled");
  if (json_array_size(disabled)) {
    fputs("cuemu: note: --disable turned off ", out);
    print_names(disabled, out);
    fputc('\n', out);
  }
  if (json_array_size(skipped) && !json_is_false(json_object_get(report, "checked"))) {
    fputs("cuemu: note: --kernels left unchecked ", out);
    print_names(skipped, out);
    fputs("; reads of unwritten global memory were not looked for\n", out);
  }
  if (report_number(sampled, "checked_blocks") < report_number(sampled, "blocks"))
    fprintf(out,
            "cuemu: note: --sample-blocks checked %lld of %lld blocks; faults in the others, and "
            "reads of unwritten global memory, were not looked for\n",
            report_number(sampled, "checked_blocks"), report_number(sampled, "blocks"));
  print_never_run(json_object_get(report, "never_run"), out);
  if (report_is_interrupted(report))
    fputs("cuemu: note: the run was interrupted, so this report is incomplete\n", out);
}

static bool has_name(const json_t *names, const json_t *name) {
  for (size_t i = 0; i < json_array_size(names); i++)
    if (json_equal(json_array_get(names, i), name)) return true;
  return false;
}

bool report_check_patterns(const json_t *report, FILE *out) {
  const json_t *kernels = json_object_get(report, "kernels"), *pattern,
               *skipped = json_object_get(kernels, "skipped");
  /* An interrupted run may not have got as far as the kernel. */
  bool is_error = !report_is_interrupted(report), all_match = true;
  size_t i;
  json_array_foreach(json_object_get(kernels, "patterns"), i, pattern) {
    if (has_name(json_object_get(kernels, "matched"), pattern)) continue;
    all_match = false;
    fprintf(out, "cuemu: %s: --kernels: '%s' matches no kernel that was launched%s",
            is_error ? "error" : "note", json_string_value(pattern),
            json_array_size(skipped) ? ", such as " : "");
    print_names(skipped, out);
    fputc('\n', out);
  }
  return all_match || !is_error;
}

void report_print_summary(const json_t *report, FILE *out) {
  print_gaps(report, out);
  size_t errors = report_count(report, "error"), warnings = report_count(report, "warning");
  long long suppressed = report_number(report, "suppressed");
  if (!errors && !warnings && !suppressed) return;
  fprintf(out, "cuemu: %zu error%s, %zu warning%s", errors, errors == 1 ? "" : "s", warnings,
          warnings == 1 ? "" : "s");
  if (suppressed) fprintf(out, ", %lld suppressed", suppressed);
  const json_t *findings = json_object_get(report, "findings"),
               *first = json_array_get(findings, 0), *cause = report_cause_of(findings, first);
  if (errors)
    fprintf(out, "; 'cuemu explain %s' tells more", report_string(cause ? cause : first, "kind"));
  fputc('\n', out);
}

void report_print(const json_t *report, FILE *out) {
  report_print_findings(json_object_get(report, "findings"), COUNT_FINAL, out);
  report_print_summary(report, out);
}
