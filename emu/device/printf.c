/* printf in device code. Its arguments lie in one buffer, each aligned to its own size. */
#include "base/util.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/tasks/observer.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
  Block *block;
  uint32_t site;
  const char *arguments;
  size_t offset;
  int count;
  PrintBuffer line; /* other threads may print while this one reads its arguments */
} Call;

static void load(Call *call, void *to, const char *from, const char *origin, uint32_t size) {
  if (!call->block->grid->checked) {
    memcpy(to, from, size);
    return;
  }
  cuemu_read(from, origin, size, call->site);
  memcpy(to, cuemu_now.read.bytes, size);
  Taint taint = larger(cuemu_now.read.taints[0], cuemu_now.read.taints[(size - 1) / 4]);
  if (taint) cuemu_taint_used(taint, USE_PRINT, call->site);
  if (taint && size == 1) *(char *)to = '\0'; /* or a bad string would never end */
}

static uint64_t take(Call *call, uint32_t size) {
  uint64_t bits = 0;
  call->offset = round_up(call->offset, size);
  if (call->arguments) load(call, &bits, call->arguments + call->offset, call->arguments, size);
  call->offset += size;
  call->count++;
  return bits;
}

static char *load_string(Call *call, const char *start, size_t longest) {
  PrintBuffer copy = {0};
  for (char byte = 1; byte;) {
    byte = '\0';
    if (copy.count < longest) load(call, &byte, start + copy.count, start, 1);
    print_append(&copy, &byte, 1);
  }
  return copy.items;
}

/* Moves `*at` past a width or a precision, and returns it; `otherwise` if there is none. */
static int take_number(Call *call, const char **at, int otherwise) {
  if (**at == '*') {
    ++*at;
    return (int)take(call, 4);
  }
  return **at >= '0' && **at <= '9' ? (int)strtol(*at, (char **)at, 10) : otherwise;
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* `at` is just past a '%'. Returns the end of the conversion. */
static const char *convert(Call *call, const char *at) {
  const char *start = at;
  int flags = (int)strspn(at, "-+ #0");
  at += flags;
  int width = take_number(call, &at, 0), precision = -1;
  if (*at == '.') {
    at++;
    precision = take_number(call, &at, 0);
  }
  int modifiers = (int)strspn(at, "hlLzjt");
  bool is_long = modifiers && *at != 'h';
  const char *modifier = is_long ? "ll" : modifiers == 1 ? "h" : modifiers ? "hh" : "";
  char type = at[modifiers], *text;
  bool is_integer = type && strchr("diouxX", type);
  char *format = emu_format("%%%.*s*.*%s%c", flags, start, is_integer ? modifier : "", type);
  at += modifiers + (type != '\0');
  if (is_integer && is_long) {
    text = emu_format(format, width, precision, (long long)take(call, 8));
  } else if (is_integer || type == 'c') {
    text = emu_format(format, width, precision, (int)take(call, 4));
  } else if (type && strchr("fFeEgGaA", type)) {
    union {
      uint64_t bits;
      double value;
    } number = {take(call, 8)};
    text = emu_format(format, width, precision, number.value);
  } else if (type == 'p') {
    text = emu_format(format, width, precision, (void *)(uintptr_t)take(call, 8));
  } else if (type == 's') {
    const char *address = (const char *)(uintptr_t)take(call, 8);
    char *string =
        address ? load_string(call, address, precision < 0 ? SIZE_MAX : (size_t)precision) : NULL;
    text = emu_format(format, width, precision, string ? string : "(null)");
    free(string);
  } else {
    text = type == '%' ? emu_format("%%") : emu_format("%%%.*s", (int)(at - start), start);
  }
  print_append(&call->line, text, strlen(text));
  free(text);
  free(format);
  return at;
}

int __cuemu_vprintf(const char *format, const void *arguments) {
  if (!format) return -1;
  Call call = {.block = current_block, .site = cuemu_now.site, .arguments = arguments};
  for (const char *at = format; *at;) {
    size_t plain = strcspn(at, "%");
    print_append(&call.line, at, plain);
    at += plain;
    if (*at) at = convert(&call, at + 1);
  }
  print_append(&call.block->printed, call.line.items, call.line.count);
  NOTIFY(printed, &call.line);
  free(call.line.items);
  return call.count;
}
