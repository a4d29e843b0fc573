/* A report in the style of a compiler's messages. */
#include "base/formats/report_format.h"
#include "base/text.h"
#include "base/util.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TAB_STOP = 8, SHOWN_CALLERS = 6, SHOWN_CONSEQUENCES = 6, SHOWN_LEAKS = 6 };

typedef struct {
  FILE *out;
  const char *bold, *error, *warning, *note, *caret, *plain;
} Printer;

/* Control characters in a user's text must not reach the terminal. */
static char printable(char byte) { return (unsigned char)byte < ' ' || byte == 0x7f ? '?' : byte; }

static void print_safely(const Printer *printer, const char *text) {
  for (; *text; text++) fputc(printable(*text), printer->out);
}

/* Returns how far from the left the byte at `column` came out. */
static int print_code(const Printer *printer, const char *line, long long column) {
  int width = 0, caret = 0;
  for (const char *at = line; *at; at++) {
    if (at - line + 1 == column) caret = width;
    if (*at == '\t') {
      width += fprintf(printer->out, "%*s", TAB_STOP - width % TAB_STOP, "");
    } else {
      fputc(printable(*at), printer->out);
      width += (*at & 0xc0) != 0x80;
    }
  }
  return caret;
}

static void print_source(const Printer *printer, const json_t *site) {
  char *line = *report_string(site, "source")
                   ? emu_format("%s", report_string(site, "source"))
                   : text_read_line(report_string(site, "path"), report_number(site, "line"));
  const char *label = report_string(site, "label");
  if (line) {
    fprintf(printer->out, "%5lld | ", report_number(site, "line"));
    int caret = print_code(printer, line, report_number(site, "column"));
    fprintf(printer->out, "\n      | %*s%s^%s", caret, "", printer->caret, *label ? " " : "");
  } else if (*label) {
    fputs("      | ", printer->out);
  }
  print_safely(printer, label);
  if (line || *label) fprintf(printer->out, "%s\n", printer->plain);
  free(line);
}

static void print_location(const Printer *printer, const json_t *site) {
  print_safely(printer, report_number(site, "line") ? report_string(site, "file") : "cuemu");
  if (report_number(site, "line")) fprintf(printer->out, ":%lld", report_number(site, "line"));
  if (report_number(site, "column")) fprintf(printer->out, ":%lld", report_number(site, "column"));
}

static void print_callers(const Printer *printer, const json_t *site) {
  const json_t *callers = json_object_get(site, "callers");
  for (size_t i = 0; i < smaller(json_array_size(callers), SHOWN_CALLERS); i++) {
    const json_t *caller = json_array_get(callers, i);
    /* A recursion would repeat one line. */
    if (i && json_equal(caller, site)) continue;
    fputs("      = in ", printer->out);
    print_safely(printer, report_string(site, "function"));
    fputs(", called at ", printer->out);
    print_location(printer, caller);
    fputc('\n', printer->out);
    site = caller;
  }
}

static void print_headline(const Printer *printer, const json_t *site, const char *level,
                           const char *message) {
  const char *colour = *level == 'e'   ? printer->error
                       : *level == 'w' ? printer->warning
                                       : printer->note;
  fputs(printer->bold, printer->out);
  print_location(printer, site);
  fprintf(printer->out, ": %s%s:%s %s", colour, level, printer->plain,
          *level == 'n' ? "" : printer->bold);
  print_safely(printer, message);
  fputs(printer->plain, printer->out);
}

static void print_remark(const Printer *printer, const char *label, const char *text) {
  if (!*text) return;
  fprintf(printer->out, "%s%s:%s ", printer->note, label, printer->plain);
  print_safely(printer, text);
  fputc('\n', printer->out);
}

/* One line, such as "k.cu:9:5: note: the same mistake causes: data race on ...". */
static void print_consequence(const Printer *printer, const json_t *finding, const char *link) {
  const json_t *sites = json_object_get(finding, "sites"), *other = json_array_get(sites, 1);
  char *message = emu_format("%s: %s", link, report_string(finding, "message"));
  print_headline(printer, json_array_get(sites, 0), "note", message);
  free(message);
  if (strstr(report_string(finding, "kind"), "-race") && report_number(other, "line") &&
      report_number(other, "line") != report_number(json_array_get(sites, 0), "line")) {
    fputs(", with ", printer->out);
    print_location(printer, other);
  }
  fprintf(printer->out, " [%s]\n", report_string(finding, "kind"));
}

static void print_consequences(const Printer *printer, const json_t *findings,
                               const json_t *cause) {
  size_t i, count = 0;
  const json_t *finding;
  json_array_foreach(findings, i, finding) {
    if (report_cause_of(findings, finding) == cause && count++ < SHOWN_CONSEQUENCES)
      print_consequence(printer, finding, "from the same mistake");
  }
  if (count > SHOWN_CONSEQUENCES)
    fprintf(printer->out, "%snote:%s and %zu more from the same mistake; --json lists them\n",
            printer->note, printer->plain, count - SHOWN_CONSEQUENCES);
}

static void print_sites(const Printer *printer, const json_t *finding) {
  size_t i;
  const json_t *site;
  json_array_foreach(json_object_get(finding, "sites"), i, site) {
    if (i) {
      print_headline(printer, site, "note", report_string(site, "note"));
      fputc('\n', printer->out);
    } else {
      print_headline(printer, site, report_string(finding, "severity"),
                     report_string(finding, "message"));
      fprintf(printer->out, " [%s]\n", report_string(finding, "kind"));
      print_remark(printer, "cause", report_string(finding, "explanation"));
    }
    print_source(printer, site);
    print_callers(printer, site);
  }
}

static const char *at_least(const json_t *finding) {
  bool is_limited = strcmp(report_string(finding, "kind"), "global-uninit") == 0 &&
                    report_number(finding, "count") >= MOST_COUNTED_UNWRITTEN;
  return is_limited ? "at least " : "";
}

static void print_finding(const Printer *printer, const json_t *findings, const json_t *finding,
                          CountWording wording) {
  print_sites(printer, finding);
  print_consequences(printer, findings, finding);
  const char *kernel = report_string(finding, "kernel");
  long long count = report_number(finding, "count");
  if (*kernel || count > 1) {
    fprintf(printer->out, "%snote:%s seen %s%lld time%s%s%s", printer->note, printer->plain,
            at_least(finding), count, count == 1 ? "" : "s",
            wording == COUNT_SO_FAR ? " so far" : "", *kernel ? " in " : "");
    print_safely(printer, kernel);
    fputc('\n', printer->out);
  }
  print_remark(printer, "help", report_string(finding, "help"));
  fputc('\n', printer->out);
}

static void print_total(const Printer *printer, const json_t *finding) {
  char *message =
      emu_format("seen %s%lld times in all", at_least(finding), report_number(finding, "count"));
  print_headline(printer, json_array_get(json_object_get(finding, "sites"), 0), "note", message);
  fprintf(printer->out, " (%s)\n", report_string(finding, "kind"));
  free(message);
}

static const json_t *first_site(const json_t *finding) {
  return json_array_get(json_object_get(finding, "sites"), 0);
}

static void print_leaks(const Printer *printer, const json_t *leaks) {
  const json_t *first = json_array_get(leaks, 0), *leak;
  long long count = 0;
  size_t i, places = json_array_size(leaks);
  json_array_foreach(leaks, i, leak) count += report_number(leak, "count");
  char *message = count > 1 ? emu_format("%lld allocations%s were never freed", count,
                                         places > 1 ? "" : " from this line")
                            : emu_format("%s", report_string(first, "message"));
  print_headline(printer, first_site(first), "warning", message);
  free(message);
  for (i = 1; i < smaller(places, SHOWN_LEAKS); i++) {
    fputs(i == 1 ? "; they were made here and at " : ", ", printer->out);
    print_location(printer, first_site(json_array_get(leaks, i)));
  }
  if (places > SHOWN_LEAKS) fprintf(printer->out, " and %zu more", places - SHOWN_LEAKS);
  fputs(" [leak]\n\n", printer->out);
}

static void print_late_consequences(const Printer *printer, const json_t *findings) {
  size_t i, count = 0;
  const json_t *finding;
  json_array_foreach(findings, i, finding) {
    if (!*report_string(finding, "follows") || report_cause_of(findings, finding)) continue;
    print_consequence(printer, finding, "from a mistake that is reported above");
    count++;
  }
  if (count) fputc('\n', printer->out);
}

static void print_findings(const Printer *printer, const json_t *findings, CountWording wording) {
  if (wording != COUNT_ONLY) print_late_consequences(printer, findings);
  size_t i;
  json_t *finding, *leaks = json_array();
  json_array_foreach(findings, i, finding) {
    if (*report_string(finding, "follows")) continue;
    if (report_is_mere_leak(finding))
      json_array_append(leaks, finding);
    else if (wording == COUNT_ONLY)
      print_total(printer, finding);
    else
      print_finding(printer, findings, finding, wording);
  }
  if (json_array_size(leaks)) print_leaks(printer, leaks);
  json_decref(leaks);
}

void report_print_findings(const json_t *findings, CountWording wording, FILE *out) {
  /* Written in one piece, so that no other output lands within a line. */
  char *text = NULL;
  size_t size = 0;
  FILE *buffer = open_memstream(&text, &size);
  Printer printer = {NULL, "", "", "", "", "", ""};
  const char *terminal = getenv("TERM");
  if (isatty(fileno(out)) && !getenv("NO_COLOR") && terminal && strcmp(terminal, "dumb") != 0)
    printer = (Printer){NULL,         "\033[1m",    "\033[1;31m", "\033[1;35m",
                        "\033[1;36m", "\033[1;32m", "\033[0m"};
  printer.out = buffer ? buffer : out;
  print_findings(&printer, findings, wording);
  if (buffer && fclose(buffer) == 0) fwrite(text, 1, size, out);
  free(text);
  fflush(out);
}
