#include "tools/diff/views.h"
#include "base/util.h"
#include "tools/diff/parameters.h"
#include "tools/recording/fields.h"

enum {
  MOST_VIEWS = 32,
  POINTER_BYTES = 8,
  /* How far before its buffer a pointer may point, as for indices that start at 1. */
  LONGEST_REACH = 1 << 16
};

/* From `offset` on, the buffer is an array of `type`, or one variable of it. */
typedef struct {
  int64_t offset;
  const Type *type;
  char *name;
  bool is_const, is_variable;
} View;

typedef struct {
  const Recording *recording;
  GQueue to_follow; /* buffers whose own pointers have yet to be followed */
} Search;

static void clear_view(void *view) { g_free(((View *)view)->name); }

/* Ranks views of the same bytes. A pointer to non-const beats a pointer to const, and any other
 * type beats bytes. */
static int worth(const View *view) {
  bool is_vague = view->type == &unknown_word || view->type->size == 1;
  return 4 * view->is_variable + 2 * !view->is_const + !is_vague;
}

/* Consumes the view's name. */
static void add_view(Search *search, Buffer *buffer, View view) {
  if (!buffer->views) {
    buffer->views = g_array_new(false, false, sizeof(View));
    g_array_set_clear_func(buffer->views, clear_view);
  }
  if (buffer->viewed_in != search->recording->launch_count) {
    buffer->viewed_in = search->recording->launch_count;
    g_queue_push_tail(&search->to_follow, buffer);
    if (view.type != &unknown_word) g_array_set_size(buffer->views, 0);
  }
  View *rival = NULL;
  for (guint i = 0; i < buffer->views->len; i++) {
    View *other = &g_array_index(buffer->views, View, i);
    if (other->offset == view.offset || other->is_variable) rival = other;
  }
  if (rival && rival->offset == view.offset && worth(&view) > worth(rival)) {
    clear_view(rival);
    *rival = view;
  } else if (rival || buffer->views->len == MOST_VIEWS) {
    clear_view(&view);
  } else {
    g_array_append_val(buffer->views, view);
  }
}

static Buffer *target_of(const Recording *recording, uint64_t address) {
  Buffer *buffer = buffer_at(recording, address);
  if (buffer) return address < buffer->address + buffer->size ? buffer : NULL;
  buffer = buffer_after(recording, address);
  return buffer && buffer->address - address <= LONGEST_REACH ? buffer : NULL;
}

static uint64_t pointer_at(const guint8 *bytes) {
  uint64_t address;
  memcpy(&address, bytes, sizeof address);
  return address;
}

/* `pointer` may be NULL. Consumes `name`. */
static void follow(Search *search, Buffer *target, uint64_t address, const Type *pointer,
                   GString *name) {
  add_view(search, target,
           (View){(int64_t)(address - target->address),
                  pointer && pointer->of ? pointer->of : &unknown_word, g_string_free(name, false),
                  pointer && pointer->points_to_const, false});
}

static void follow_parameter(Search *search, const json_t *kernel, size_t number) {
  const Type *type = parameter_type(search->recording->types, kernel, number);
  g_autoptr(GByteArray) value = parameter_bytes(kernel, number);
  const guint8 *bytes = value->data;
  for (uint64_t at = 0; at + POINTER_BYTES <= value->len; at += POINTER_BYTES) {
    Buffer *target = target_of(search->recording, pointer_at(bytes + at));
    if (!target) continue;
    GString *name = g_string_new(parameter_name(kernel, number));
    const Type *scalar = type ? scalar_at(type, &(uint64_t){at}, name) : NULL;
    follow(search, target, pointer_at(bytes + at),
           scalar && scalar->kind == TYPE_POINTER ? scalar : NULL, name);
  }
}

/* Follows the pointers that a buffer holds. Only the first ones are read, which in nearly all
 * programs is enough to find each buffer's type. */
static void follow_buffer(Search *search, const Buffer *buffer) {
  static guint8 bytes[RECORD_CHUNK];
  bool has_pointers = false;
  for (guint i = 0; i < buffer->views->len; i++)
    has_pointers |= holds_pointers(g_array_index(buffer->views, View, i).type);
  if (!has_pointers) return;
  spool_get(buffer_chunk(buffer, 0)->now, bytes, sizeof bytes);
  for (uint64_t at = 0; at + POINTER_BYTES <= smaller(buffer->size, sizeof bytes);
       at += POINTER_BYTES) {
    Buffer *target = target_of(search->recording, pointer_at(bytes + at));
    if (!target || target->viewed_in == search->recording->launch_count) continue;
    GString *name = g_string_new("");
    Scalar scalar = scalar_in(buffer, at, name);
    if (scalar.type && scalar.type->kind == TYPE_POINTER)
      follow(search, target, pointer_at(bytes + at), scalar.type, name);
    else
      g_string_free(name, true);
  }
}

static gboolean view_variable(void *id, void *item, void *context) {
  (void)id;
  Search *search = context;
  Buffer *buffer = item;
  if (!field_is(buffer->record, "kind", "variable")) return false;
  const Type *type = variable_type(search->recording->types, text_field(buffer->record, "symbol"));
  bool is_known = type && type->size == buffer->size;
  add_view(search, buffer,
           (View){0, is_known ? type : &unknown_word, g_strdup(text_field(buffer->record, "name")),
                  false, is_known});
  return false;
}

void find_views(const Recording *recording) {
  Search search = {recording, G_QUEUE_INIT};
  g_tree_foreach(recording->buffers, view_variable, &search);
  size_t i;
  const json_t *kernel;
  json_array_foreach(recording->kernels, i, kernel) {
    for (size_t at = 0; at < parameter_count(kernel); at++) follow_parameter(&search, kernel, at);
  }
  for (const Buffer *buffer; (buffer = g_queue_pop_head(&search.to_follow));)
    follow_buffer(&search, buffer);
}

/* The last view that starts at or before `offset`, or else the first one after it. */
static const View *view_at(const Buffer *buffer, int64_t offset) {
  static const View nothing = {0, &unknown_word, "", false, false};
  const View *best = NULL;
  for (guint i = 0; buffer->views && i < buffer->views->len; i++) {
    const View *view = &g_array_index(buffer->views, View, i);
    if (!best || (best->offset > offset ? view->offset < best->offset
                                        : view->offset > best->offset && view->offset <= offset))
      best = view;
  }
  return best ? best : &nothing;
}

const char *buffer_name(const Buffer *buffer, uint64_t offset) {
  return view_at(buffer, (int64_t)offset)->name;
}

static int64_t divide_down(int64_t value, int64_t by) { return value / by - (value % by < 0); }

Scalar scalar_in(const Buffer *buffer, uint64_t offset, GString *name) {
  const View *view = view_at(buffer, (int64_t)offset);
  int64_t size = (int64_t)view->type->size;
  int64_t index = divide_down((int64_t)offset - view->offset, size);
  int64_t start = view->offset + index * size;
  if (name) g_string_append(name, *view->name ? view->name : "word");
  if (name && !view->is_variable) g_string_append_printf(name, "[%" G_GINT64_FORMAT "]", index);
  uint64_t within = offset - start, element_size = element_type(view->type)->size;
  const Type *type = scalar_at(view->type, &within, name);
  int64_t element_start = start + (int64_t)(within / element_size * element_size);
  return (Scalar){type, start + within, MAX(element_start, 0) / element_size};
}
