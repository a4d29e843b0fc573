/* Comparing standard output. The host's lines must come in the same order. Lines from device code
 * may come in any order, and are recognised by the text around their numbers. */
#include "base/formats/report_format.h"
#include "tools/compare/groups.h"
#include "tools/recording/fields.h"

/* The output of one run. */
typedef struct {
  GPtrArray *lines;
  GPtrArray *ordered;    /* the host's */
  GHashTable *unordered; /* the others, in an array for each shape */
} Output;

typedef struct {
  OutputVerdict verdict;
  GHashTable *device_shapes; /* with their PRINTED_ flags */
  /* Nonzero if any line at all may come from device code; it then holds all their flags. */
  unsigned all_sources;
  Output *theirs, *ours;
  GPtrArray *trials;
} Judge;

static void find_device_shapes(Judge *judge) {
  const Comparison *comparison = judge->verdict.comparison;
  for (unsigned sources = 0; sources < G_N_ELEMENTS(comparison->printed); sources++) {
    const GString *text = comparison->printed[sources];
    if (!text) continue;
    if (comparison->printed_is_partial) judge->all_sources |= sources | PRINTED_BY_HOST;
    g_autoptr(GPtrArray) lines = lines_of(comparison, text->str, text->len);
    /* lines_of cannot tell one empty line from none. */
    if (strcmp(text->str, "\n") == 0) g_ptr_array_add(lines, line_new("", &comparison->sides));
    for (guint i = 0; i < lines->len; i++) {
      const char *shape = ((const Line *)lines->pdata[i])->shape;
      unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(judge->device_shapes, shape));
      g_hash_table_insert(judge->device_shapes, g_strdup(shape), GUINT_TO_POINTER(known | sources));
    }
  }
}

static GPtrArray *lines_with_shape(const Output *output, const char *shape) {
  GPtrArray *lines = g_hash_table_lookup(output->unordered, shape);
  if (!lines) g_hash_table_insert(output->unordered, (char *)shape, lines = g_ptr_array_new());
  return lines;
}

static GPtrArray *printed_lines(const Judge *judge, const Recording *recording) {
  gsize size;
  const char *bytes = g_bytes_get_data(recording->output, &size);
  return lines_of(judge->verdict.comparison, bytes, size);
}

/* Takes `lines` over. */
static Output *output_new(const Judge *judge, GPtrArray *lines) {
  Output *output = g_new(Output, 1);
  *output = (Output){
      lines, g_ptr_array_new(),
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref)};
  for (guint i = 0; i < lines->len; i++) {
    Line *line = lines->pdata[i];
    bool is_free = judge->all_sources || g_hash_table_contains(judge->device_shapes, line->shape);
    g_ptr_array_add(is_free ? lines_with_shape(output, line->shape) : output->ordered, line);
  }
  return output;
}

static void output_free(void *item) {
  Output *output = item;
  g_hash_table_unref(output->unordered);
  g_ptr_array_unref(output->ordered);
  g_ptr_array_unref(output->lines);
  g_free(output);
}

static Line *line_at(const GPtrArray *lines, guint at) {
  return at < lines->len ? lines->pdata[at] : NULL;
}

static bool have_one_shape(const Line *a, const Line *b) {
  return a && b && strcmp(a->shape, b->shape) == 0;
}

static GPtrArray *alone(Line *line) {
  GPtrArray *lines = g_ptr_array_new();
  g_ptr_array_add(lines, line);
  return lines;
}

static void judge_host_line(Judge *judge, guint at) {
  Line *theirs = line_at(judge->theirs->ordered, at), *ours = line_at(judge->ours->ordered, at);
  if (!have_one_shape(theirs, ours)) {
    judge->verdict.differs = true;
    judge->verdict.theirs = theirs;
    judge->verdict.ours = ours;
    return;
  }
  if (strcmp(theirs->masked, ours->masked) == 0) return;
  g_autoptr(GPtrArray) their_lines = alone(theirs);
  g_autoptr(GPtrArray) our_lines = alone(ours);
  g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < judge->trials->len; i++) {
    const GPtrArray *lines = ((const Output *)judge->trials->pdata[i])->ordered;
    if (lines->len == judge->ours->ordered->len && have_one_shape(line_at(lines, at), ours))
      g_ptr_array_add(trials, alone(line_at(lines, at)));
  }
  judge_group(&judge->verdict, &(Group){PRINTED_BY_HOST, their_lines, our_lines, trials});
}

static void judge_shape(Judge *judge, const char *shape) {
  g_autoptr(GPtrArray) trials = g_ptr_array_new();
  for (guint i = 0; i < judge->trials->len; i++)
    g_ptr_array_add(trials, lines_with_shape(judge->trials->pdata[i], shape));
  unsigned sources = GPOINTER_TO_UINT(g_hash_table_lookup(judge->device_shapes, shape));
  judge_group(&judge->verdict,
              &(Group){sources | judge->all_sources, lines_with_shape(judge->theirs, shape),
                       lines_with_shape(judge->ours, shape), trials});
}

static void judge_shapes_of(Judge *judge, const Output *output, GHashTable *done) {
  for (guint i = 0; i < output->lines->len && !judge->verdict.differs; i++) {
    char *shape = ((const Line *)output->lines->pdata[i])->shape;
    if (g_hash_table_contains(output->unordered, shape) && g_hash_table_add(done, shape))
      judge_shape(judge, shape);
  }
}

static void judge_lines(Judge *judge) {
  guint count = MAX(judge->theirs->ordered->len, judge->ours->ordered->len);
  for (guint i = 0; i < count && !judge->verdict.differs; i++) judge_host_line(judge, i);
  g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
  judge_shapes_of(judge, judge->ours, done);
  judge_shapes_of(judge, judge->theirs, done);
}

/* Makes each word a line of its own. Timings are left out, because without the words around them
 * they could not be recognised. */
static GPtrArray *words_of(const Output *output, const Sides *sides) {
  GPtrArray *words = g_ptr_array_new_with_free_func(line_free);
  for (guint i = 0; i < output->lines->len; i++) {
    const Line *line = output->lines->pdata[i];
    g_autofree char *text = g_strdup(line->masked);
    for (guint column = 0; column < line->numbers->len; column++) {
      const Number *number = number_at(line, column);
      if (wording_of(number) > COUNT_OR_RATE)
        memset(text + (number->text - line->masked), ' ', number->length);
    }
    g_auto(GStrv) parts = g_strsplit_set(text, " \t,;", -1);
    for (char **part = parts; *part; part++)
      if (**part) g_ptr_array_add(words, line_new(*part, sides));
  }
  return words;
}

/* Threads that print less than a line at a time mix their words. */
static void judge_words_instead(Judge *judge) {
  const Comparison *comparison = judge->verdict.comparison;
  g_autoptr(GPtrArray) no_trials = g_ptr_array_new();
  json_auto_t *excuses = json_object();
  Judge by_word = {.verdict = {.comparison = comparison, .excuses = excuses},
                   .device_shapes = judge->device_shapes,
                   .all_sources = PRINTED_BY_HOST,
                   .trials = no_trials};
  by_word.theirs = output_new(&by_word, words_of(judge->theirs, &comparison->sides));
  by_word.ours = output_new(&by_word, words_of(judge->ours, &comparison->sides));
  judge_lines(&by_word);
  if (!by_word.verdict.differs) {
    judge->verdict.differs = false;
    json_object_clear(judge->verdict.excuses);
    json_object_update(judge->verdict.excuses, excuses);
    excuse_output(&judge->verdict, NOT_COMPARABLE,
                  "threads printed parts of lines; apart from what looks like timings, the output "
                  "has the same words, but their order was not judged");
  }
  output_free(by_word.theirs);
  output_free(by_word.ours);
}

static bool is_in_same_order(const Output *one, const Output *other) {
  for (guint i = 0; i < one->lines->len; i++)
    if (!have_one_shape(line_at(one->lines, i), line_at(other->lines, i))) return false;
  return true;
}

static void conclude(Comparison *comparison, Judge *judge) {
  OutputVerdict *verdict = &judge->verdict;
  if (verdict->differs) {
    json_t *difference = add_difference(comparison, "output", g_strdup("the output differs"));
    set_field(difference, "values",
              json_pack("[oo]", json_text(verdict->theirs ? verdict->theirs->text : NULL),
                        json_text(verdict->ours ? verdict->ours->text : NULL)));
    set_field(difference, "may_vary", json_boolean(verdict->may_vary));
    set_field(difference, "uses_atomics", json_boolean(verdict->uses_atomics));
    return;
  }
  if (judge->all_sources && !is_in_same_order(judge->ours, judge->theirs))
    excuse_output(verdict, NOT_COMPARABLE,
                  "the output's lines come in another order, and the recording does not say which "
                  "of them device code printed");
  if (!json_object_size(verdict->excuses))
    excuse_output(verdict, TOLERATED,
                  "the output differs only in the order of the device's lines, the names of the "
                  "device and the program, rounding, or ignored lines");
  const char *reason;
  const json_t *kind;
  json_object_foreach(verdict->excuses, reason, kind)
      add_excuse(comparison, json_string_value(kind), "", reason);
}

static void compare_output(Comparison *comparison) {
  const Sides *sides = &comparison->sides;
  if (g_bytes_equal(sides->ours->output, sides->theirs->output)) return;
  json_auto_t *excuses = json_object();
  g_autoptr(GHashTable) shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func(output_free);
  Judge judge = {.verdict = {.comparison = comparison, .excuses = excuses},
                 .device_shapes = shapes,
                 .trials = trials};
  find_device_shapes(&judge);
  judge.theirs = output_new(&judge, printed_lines(&judge, sides->theirs));
  judge.ours = output_new(&judge, printed_lines(&judge, sides->ours));
  for (guint i = 0; comparison->trials && i < comparison->trials->outputs->len; i++)
    g_ptr_array_add(
        trials, output_new(&judge, printed_lines(&judge, comparison->trials->outputs->pdata[i])));
  judge_lines(&judge);
  if (judge.verdict.differs && sides->ours->device_prints_pieces) judge_words_instead(&judge);
  conclude(comparison, &judge);
  output_free(judge.theirs);
  output_free(judge.ours);
}

void compare_endings(Comparison *comparison) {
  const Sides *sides = &comparison->sides;
  if (json_array_size(comparison->differences)) return;
  compare_output(comparison);
  if (sides->ours->status != sides->theirs->status)
    add_difference(comparison, "exit",
                   g_strdup_printf("the exit status is %d for %s and %d for %s",
                                   sides->theirs->status, comparison->their_name,
                                   sides->ours->status, comparison->our_name));
}
