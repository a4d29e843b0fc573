#include "tools/profile/table.h"
#include <math.h>
#include <string.h>

Table *table_new(const char *header) {
  Table *table = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_auto(GStrv) cells = g_strsplit(header, "|", -1);
  table_row(table);
  for (char **cell = cells; *cell; cell++) table_add(table, "%s", *cell);
  return table;
}

void table_row(Table *table) { g_ptr_array_add(table, g_ptr_array_new_with_free_func(g_free)); }

void table_take(Table *table, char *text) { g_ptr_array_add(table->pdata[table->len - 1], text); }

void table_add(Table *table, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  table_take(table, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

static int width_of(const char *cell) { return (int)g_utf8_strlen(cell, -1); }

static GArray *column_widths(const Table *table, const int *least) {
  GArray *widths = g_array_new(false, true, sizeof(int));
  for (; least && *least; least++) g_array_append_val(widths, *least);
  for (guint i = 0; i < table->len; i++) {
    const GPtrArray *row = table->pdata[i];
    if (row->len > widths->len) g_array_set_size(widths, row->len);
    for (guint column = 0; column < row->len; column++) {
      int *width = &g_array_index(widths, int, column);
      *width = MAX(*width, width_of(row->pdata[column]));
    }
  }
  return widths;
}

static void print_rule(const GArray *widths, const TableStyle *style, FILE *out) {
  for (guint column = 0; column < widths->len; column++) {
    g_autofree char *dashes = g_strnfill(g_array_index(widths, int, column), '-');
    fprintf(out, "%*s%s", column ? style->gap : style->indent, "", dashes);
  }
  fputc('\n', out);
}

static void print_row(const GPtrArray *row, const GArray *widths, const TableStyle *style,
                      bool is_centred, FILE *out) {
  int blanks = style->indent;
  for (guint column = 0; column < row->len; column++) {
    int room = g_array_index(widths, int, column) - width_of(row->pdata[column]);
    char side = style->sides[MIN(column, strlen(style->sides) - 1)];
    int before = is_centred ? room / 2 : side == 'r' ? room : 0;
    fprintf(out, "%*s%s", blanks + before, "", (char *)row->pdata[column]);
    blanks = room - before + style->gap;
  }
  fputc('\n', out);
}

void table_print(const Table *table, const TableStyle *style, FILE *out) {
  g_autoptr(GArray) widths = column_widths(table, style->least_widths);
  if (style->has_frame) print_rule(widths, style, out);
  for (guint i = 0; i < table->len; i++) {
    print_row(table->pdata[i], widths, style, !i && style->centres_header, out);
    if (!i && style->has_rule) print_rule(widths, style, out);
  }
  if (style->has_frame) print_rule(widths, style, out);
}

static bool needs_quotes(const char *cell, Quoting quoting, char separator) {
  if (quoting == QUOTE_TEXT) return cell[strspn(cell, G_CSET_DIGITS ".%")];
  return quoting == QUOTE_ALL || strchr(cell, separator) || strpbrk(cell, "\"\r\n");
}

void table_print_csv(const Table *table, Quoting quoting, char separator, FILE *out) {
  for (guint i = 0; i < table->len; i++) {
    const GPtrArray *row = table->pdata[i];
    for (guint column = 0; column < row->len; column++) {
      g_autoptr(GString) cell = g_string_new(row->pdata[column]);
      const char *quote = needs_quotes(cell->str, quoting, separator) ? "\"" : "";
      g_string_replace(cell, "\"", "\"\"", 0);
      if (column) fputc(separator, out);
      fprintf(out, "%s%s%s", quote, cell->str, quote);
    }
    fputc('\n', out);
  }
}

char *with_commas(double number, int decimals) {
  if (!isfinite(number)) return g_strdup("n/a");
  GString *text = g_string_new("");
  g_string_printf(text, "%.*f", decimals, number);
  for (gssize at = (gssize)strcspn(text->str, ".") - 3; at > (number < 0); at -= 3)
    g_string_insert_c(text, at, ',');
  return g_string_free(text, false);
}
