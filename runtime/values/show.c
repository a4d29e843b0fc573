/* Printing a buffer of --launch. Each line says where it starts, so that the lines in which two
 * runs differ make sense alone. */
#include "runtime/values/values.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCALARS_PER_LINE = 8, LINES_OF_A_SUMMARY = 128, SHORT_DIGITS = 6, MOST_DIGITS = 21 };

/* With as few digits as tell it from every other value of its type. */
static void print_real(const Scalar *scalar, long double value) {
  char text[48];
  Scalar alone = {.bytes = scalar->bytes, .kind = scalar->kind};
  for (int digits = SHORT_DIGITS; digits <= MOST_DIGITS; digits++) {
    unsigned char again[sizeof value];
    snprintf(text, sizeof text, "%.*Lg", digits, value);
    scalar_store(&alone, again, strtold(text, NULL));
    if (scalar_load(&alone, again) == value) break;
  }
  fputs(text, stdout);
}

static void print_element(const Values *values, const unsigned char *element) {
  bool has_braces = values->scalars.count != 1 || values->has_bit_fields;
  fputs(has_braces ? " {" : " ", stdout);
  for (size_t i = 0; i < values->scalars.count; i++) {
    const Scalar *scalar = &values->scalars.items[i];
    long double value = scalar_load(scalar, element);
    if (i) fputs(", ", stdout);
    if (is_real(scalar))
      print_real(scalar, value);
    else if (scalar->kind == CUEMU_SCALAR_POINTER)
      fputs(value ? "pointer" : "null", stdout);
    else
      printf("%.0Lf", value);
  }
  if (values->has_bit_fields) fputs(values->scalars.count ? "; bytes " : "bytes ", stdout);
  for (size_t i = 0; values->has_bit_fields && i < values->element_bytes; i++)
    printf("%02x", element[i]);
  if (has_braces) putchar('}');
}

/* Padding does not count, and nor do addresses, which differ from run to run. */
static uint64_t checksum_from(const Values *values, size_t first) {
  uint64_t sum = 0;
  for (size_t i = first; i < values->length; i++) {
    const unsigned char *element = values->results + i * values->element_bytes;
    for (size_t at = 0; values->has_bit_fields && at < values->element_bytes; at++)
      sum = mix_bits(sum + element[at] + 1);
    for (const Scalar *each = values->scalars.items;
         each < values->scalars.items + values->scalars.count; each++)
      for (size_t at = 0; each->kind != CUEMU_SCALAR_POINTER && at < each->bytes; at++)
        sum = mix_bits(sum + element[each->offset + at] + 1);
  }
  return sum;
}

static bool has_changed(const Values *values) {
  return !values->start ||
         memcmp(values->start, values->results, values->length * values->element_bytes) != 0;
}

void cuemu_values_show(const Values *values, enum CuemuShowing showing) {
  if (showing == CUEMU_SHOW_NOTHING || (showing == CUEMU_SHOW_IF_CHANGED && !has_changed(values)))
    return;
  size_t per_line = larger(SCALARS_PER_LINE / larger(values->scalars.count, 1), 1);
  size_t shown = showing == CUEMU_SHOW_WHOLE
                     ? values->length
                     : smaller(values->length, per_line * LINES_OF_A_SUMMARY);
  for (size_t i = 0; i < shown; i++) {
    if (i % per_line == 0) printf("%s[%zu]:", values->label, i);
    print_element(values, values->results + i * values->element_bytes);
    if ((i + 1) % per_line == 0 || i + 1 == shown) putchar('\n');
  }
  if (shown < values->length)
    printf("%s[%zu]: %zu more, with checksum %016llx\n", values->label, shown,
           values->length - shown, (unsigned long long)checksum_from(values, shown));
}
