/* A report in the style of a compiler's messages. */
#include "emu/report/report_format.h"
#include "emu/text.h"
#include "emu/util.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TAB_STOP = 8, SHOWN_CALLERS = 6 };

typedef struct {
  FILE *out;
  const char *bold, *error, *warning, *note, *caret, *plain;
} Printer;

static const char *text_at(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static long long number_at(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

/* Control characters in a user's text must not reach the terminal. */
static char printable(char byte) { return (unsigned char)byte < ' ' || byte == 0x7f ? '?' : byte; }

static void print_safely(const Printer *printer, const char *text) {
  for (; *text; text++) fputc(printable(*text), printer->out);
}

static char *source_line(const char *path, long long number) {
  char *text = number > 0 ? text_read(path, NULL) : NULL, *line = text;
  while (line && --number > 0) {
    line += strcspn(line, "\r\n");
    line = *line ? line + 1 + (line[0] == '\r' && line[1] == '\n') : NULL;
  }
  char *copy = line ? emu_format("%.*s", (int)strcspn(line, "\r\n"), line) : NULL;
  free(text);
  return copy;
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
  char *line = source_line(text_at(site, "path"), number_at(site, "line"));
  const char *label = text_at(site, "label");
  if (line) {
    fprintf(printer->out, "%5lld | ", number_at(site, "line"));
    int caret = print_code(printer, line, number_at(site, "column"));
    fprintf(printer->out, "\n      | %*s%s^%s", caret, "", printer->caret, *label ? " " : "");
  } else if (*label) {
    fputs("      | ", printer->out);
  }
  print_safely(printer, label);
  if (line || *label) fprintf(printer->out, "%s\n", printer->plain);
  free(line);
}

static void print_location(const Printer *printer, const json_t *site) {
  print_safely(printer, number_at(site, "line") ? text_at(site, "file") : "cuemu");
  if (number_at(site, "line")) fprintf(printer->out, ":%lld", number_at(site, "line"));
  if (number_at(site, "column")) fprintf(printer->out, ":%lld", number_at(site, "column"));
}

static void print_callers(const Printer *printer, const json_t *site) {
  const json_t *callers = json_object_get(site, "callers");
  for (size_t i = 0; i < smaller(json_array_size(callers), SHOWN_CALLERS); i++) {
    const json_t *caller = json_array_get(callers, i);
    fputs("      = in ", printer->out);
    print_safely(printer, text_at(site, "function"));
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

static void print_finding(const Printer *printer, const json_t *finding) {
  size_t i;
  const json_t *site;
  json_array_foreach(json_object_get(finding, "sites"), i, site) {
    if (i) {
      print_headline(printer, site, "note", text_at(site, "note"));
    } else {
      print_headline(printer, site, text_at(finding, "severity"), text_at(finding, "message"));
      fprintf(printer->out, " [%s]", text_at(finding, "kind"));
    }
    fputc('\n', printer->out);
    print_source(printer, site);
    print_callers(printer, site);
  }
  const char *kernel = text_at(finding, "kernel");
  long long count = number_at(finding, "count");
  if (*kernel || count > 1) {
    fprintf(printer->out, "%snote:%s seen %lld time%s%s", printer->note, printer->plain, count,
            count == 1 ? "" : "s", *kernel ? " in " : "");
    print_safely(printer, kernel);
    fputc('\n', printer->out);
  }
  if (*text_at(finding, "help")) {
    fprintf(printer->out, "%shelp:%s ", printer->note, printer->plain);
    print_safely(printer, text_at(finding, "help"));
    fputc('\n', printer->out);
  }
  fputc('\n', printer->out);
}

size_t report_count(const json_t *report, const char *severity) {
  size_t i, count = 0;
  const json_t *finding;
  json_array_foreach(json_object_get(report, "findings"), i, finding) {
    count += strcmp(text_at(finding, "severity"), severity) == 0;
  }
  return count;
}

static void print_summary(const json_t *report, FILE *out) {
  size_t errors = report_count(report, "error"), warnings = report_count(report, "warning");
  long long suppressed = number_at(report, "suppressed");
  if (!errors && !warnings && !suppressed) return;
  fprintf(out, "cuemu: %zu error%s, %zu warning%s", errors, errors == 1 ? "" : "s", warnings,
          warnings == 1 ? "" : "s");
  if (suppressed) fprintf(out, ", %lld suppressed", suppressed);
  const json_t *first = json_array_get(json_object_get(report, "findings"), 0);
  if (errors) fprintf(out, "; 'cuemu explain %s' tells more", text_at(first, "kind"));
  fputc('\n', out);
}

void report_print(const json_t *report, FILE *out) {
  /* Written in one piece, so that no other output lands within a line. */
  char *text = NULL;
  size_t size = 0, i;
  FILE *buffer = open_memstream(&text, &size);
  Printer printer = {NULL, "", "", "", "", "", ""};
  const char *terminal = getenv("TERM");
  if (isatty(fileno(out)) && !getenv("NO_COLOR") && terminal && strcmp(terminal, "dumb") != 0)
    printer = (Printer){NULL,         "\033[1m",    "\033[1;31m", "\033[1;35m",
                        "\033[1;36m", "\033[1;32m", "\033[0m"};
  printer.out = buffer ? buffer : out;
  const json_t *finding;
  json_array_foreach(json_object_get(report, "findings"), i, finding) {
    print_finding(&printer, finding);
  }
  print_summary(report, printer.out);
  if (buffer && fclose(buffer) == 0) fwrite(text, 1, size, out);
  free(text);
}
