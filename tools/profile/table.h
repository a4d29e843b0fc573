/* table.h: cells of text, printed in columns or as CSV. The first row is the header. */
#ifndef CUEMU_PROFILE_TABLE_H
#define CUEMU_PROFILE_TABLE_H
#include "base/util.h"
#include <glib.h>
#include <stdio.h>

/* An array of rows, each an array of texts. */
typedef GPtrArray Table;

/* `header` has the first row's cells, separated by "|". */
Table *table_new(const char *header);
void table_row(Table *table);
/* These add a cell to the last row. table_take frees the text along with the table. */
void table_add(Table *table, const char *format, ...) PRINTF_LIKE(2);
void table_take(Table *table, char *text);

typedef struct {
  int indent, gap;
  /* For each column, 'l' or 'r' says to which side its cells keep. The last letter repeats. */
  const char *sides;
  const int *least_widths; /* ends with 0; may be NULL */
  bool centres_header;
  bool has_rule, has_frame; /* dashes under the header; above it and at the end too */
} TableStyle;

void table_print(const Table *table, const TableStyle *style, FILE *out);

typedef enum { QUOTE_ALL, QUOTE_TEXT /* all but numbers */, QUOTE_IF_NEEDED } Quoting;
void table_print_csv(const Table *table, Quoting quoting, char separator, FILE *out);

/* Such as "1,234.50", or "n/a" if the number is not finite. */
char *with_commas(double number, int decimals);

#endif
