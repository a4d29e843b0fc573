#include "compiler/launch/outline.h"
#include "compiler/compat/checks/preprocessed.h"
#include "compiler/compat/libraries.h"
#include "compiler/ir/ir.h"
#include "compiler/system.h"

#define QUALIFIER                                                                                  \
  "^(const|volatile|struct|enum|union|typedef|register|mutable|"                                   \
  "__restrict(__)?)$"
#define ATTRIBUTE "^(__attribute__|alignas)$"
#define KEYWORD_OF_TYPE "^(void|bool|char|short|int|long|unsigned|signed|float|double)$"

static bool token_matches(Token token, const char *pattern) {
  return text_matches(span_text(span_of(token)), pattern);
}

static const char *joined(const char *first, const char *second) {
  g_autofree char *text = g_strconcat(first, second, NULL);
  return g_intern_string(text);
}

/* Moves the last word of the type to the name, if it is one. */
static void split_off_name(Declarator *declarator) {
  const char *name = text_capture(declarator->type, "[\\w>] (\\w+)$");
  if (!name || text_matches(name, KEYWORD_OF_TYPE)) return;
  declarator->name = name;
  declarator->type = text_capture(declarator->type, "^(.*) \\w+$");
}

Declarator declarator_in(Span span) {
  Token equals = find_outer(span, "=");
  Declarator found = {span_text(span), "", "", "", "", .has_default = equals.length};
  span.end = equals.start;
  bool is_parenthesised = false, in_attribute = false;
  EACH_OUTER_TOKEN(token, span) {
    const char *text = span_text((Span){token.start, end_of(last_of_group(token, span.end))});
    bool is_skipped = in_attribute || text_matches(text, QUALIFIER "|^[&{]");
    in_attribute = text_matches(text, ATTRIBUTE);
    if (is_skipped || in_attribute) continue;
    if (is(token, "*")) {
      found.stars++;
    } else if (is(token, "[")) {
      found.extents = joined(found.extents, text);
    } else if (is(token, "(")) {
      found.is_function |= is_parenthesised || !strchr(text, '*');
      if (!is_parenthesised) found.type = joined(found.type, " ");
      if (!is_parenthesised) found.type = joined(found.type, text_capture(text, "(\\w*) ?\\)$"));
      is_parenthesised = true;
    } else {
      bool needs_space = is_word(token) && text_matches(found.type, "[\\w>]$");
      found.type = joined(joined(found.type, needs_space ? " " : ""), text);
    }
  }
  split_off_name(&found);
  if (*found.extents)
    found.rows = is_parenthesised ? found.extents : strchr(found.extents, ']') + 1;
  return found;
}

static void add_declarators(GPtrArray *list, Span span, bool share_type) {
  g_autoptr(GArray) parts = span_split(span, ",");
  const char *type = NULL;
  EACH_SPAN(each, parts) {
    g_autofree char *text = g_strconcat(type ? type : "", " ", span_text(*each), NULL);
    Declarator declarator = declarator_in((Span){text, text + strlen(text)});
    if (strcmp(declarator.text, "void") == 0) continue;
    if (share_type) type = declarator.type;
    g_ptr_array_add(list, g_memdup2(&declarator, sizeof declarator));
  }
}

/* NULL for what is no kernel, and for a template's specialisation or instantiation. */
static KernelText *read_kernel(Declaration declaration, const char *scope) {
  Span head = declaration.head;
  if (!text_matches(span_text(head), "__attribute__\\(\\(global\\)\\)")) return NULL;
  KernelText kernel = {NULL, span_text(head),   span_text(declaration.body),
                       {0},  g_ptr_array_new(), g_ptr_array_new()};
  Token previous = {head.start, 0};
  EACH_OUTER_TOKEN(token, head) {
    if (is(token, "<") && !is(previous, "template")) return NULL;
    if (is(token, "<")) add_declarators(kernel.template_parameters, inside(token, head.end), false);
    if (is(token, "(") && is_name(previous) && !token_matches(previous, ATTRIBUTE)) {
      kernel.name = joined(scope, span_text(span_of(previous)));
      add_declarators(kernel.parameters, inside(token, head.end), false);
      return g_memdup2(&kernel, sizeof kernel);
    }
    previous = token;
  }
  return NULL;
}

static void read_members(NamedType *type, const char *name, Span body) {
  g_autofree char *text = g_strndup(body.start, body.end - body.start),
                  *constructor = g_strdup_printf("(^|[^~\\w])%s ?\\(", name);
  type->members = g_ptr_array_new();
  EACH_DECLARATION(member, text) {
    const char *head = span_text(member.head);
    if (text_matches(head, "^(public|private|protected) ?:"))
      member.head.start = strchr(member.head.start, ':') + 1;
    type->has_constructor |= text_matches(head, constructor);
    if (!text_matches(head, "^[^=\\[]*\\((?! ?\\*)|\\b(static|using|typedef|friend|enum)\\b"))
      add_declarators(type->members, member.head, true);
  }
}

static NamedType *read_type(Declaration declaration, const char *scope) {
  const char *head = span_text(declaration.head), *name = text_capture(head, "^using (\\w+) ?=");
  NamedType type = {.form = TYPE_ALIAS};
  if (name) {
    type.meaning =
        declarator_in((Span){strchr(declaration.head.start, '=') + 1, declaration.head.end});
  } else if (declaration.body.start && text_matches(head, "^(typedef )?(struct|class|enum)\\b")) {
    name = *head == 't' ? text_capture(span_text(declaration.whole), "\\} ?(\\w+)[^}]*$")
                        : text_capture(head, "(\\w+)( ?:.*)?$");
    type.form = text_matches(head, "\\benum\\b") ? TYPE_ENUM : TYPE_STRUCT;
    if (name && type.form == TYPE_STRUCT) read_members(&type, name, declaration.body);
  } else if (g_str_has_prefix(head, "typedef ")) {
    type.meaning = declarator_in(declaration.head);
    name = type.meaning.name;
  }
  if (!name || !*name) return NULL;
  type.name = joined(scope, name);
  return g_memdup2(&type, sizeof type);
}

static void add_kernel(Outline *outline, KernelText *kernel) {
  EACH_ITEM(KernelText *, known, outline->kernels) {
    bool is_same = known->name == kernel->name && known->parameters->len == kernel->parameters->len;
    if (!is_same || (*known->body && *kernel->body)) continue;
    if (*kernel->body) *known = *kernel;
    return;
  }
  g_ptr_array_add(outline->kernels, kernel);
}

static Place place_at(const GArray *places, const char *text, const char *at) {
  unsigned line = 0;
  for (; text < at; text++) line += *text == '\n';
  return g_array_index(places, Place, line);
}

static void read_declarations(Outline *outline, char *text, const GArray *places) {
  g_autoptr(GPtrArray) scopes = g_ptr_array_new();
  g_ptr_array_add(scopes, "");
  EACH_DECLARATION(each, text) {
    const char *scope = scopes->pdata[scopes->len - 1];
    if (each.closes_scope && scopes->len > 1) g_ptr_array_remove_index(scopes, scopes->len - 1);
    if (each.opens_scope) {
      const char *name = text_capture(span_text(each.head), "namespace ([\\w:]+)");
      g_ptr_array_add(scopes, (char *)(name ? joined(joined(scope, name), "::") : scope));
    }
    if (each.opens_scope || each.closes_scope) continue;
    KernelText *kernel = read_kernel(each, scope);
    NamedType *type = kernel ? NULL : read_type(each, scope);
    if (type) g_ptr_array_add(outline->types, type);
    if (!kernel) continue;
    kernel->place = place_at(places, text, each.head.start);
    add_kernel(outline, kernel);
  }
}

Outline outline_read(char *preprocessed) {
  Outline outline = {g_ptr_array_new(), g_ptr_array_new(), ""};
  if (!preprocessed) return outline;
  g_autofree char *own = support_path("include");
  g_autoptr(GArray) lines = preprocessed_lines(preprocessed, own);
  g_autoptr(GArray) places = g_array_new(false, false, sizeof(Place));
  g_autoptr(GString) text = g_string_new("");
  const char *file = NULL;
  bool is_library = false;
  for (guint i = 0; i < lines->len; i++) {
    const Line *line = &g_array_index(lines, Line, i);
    if (*line->text == '#' || !line->place.file) continue;
    /* The file decides, since a system header's macro marks even the user's line as the system's.
     */
    if (line->place.file != file) is_library = is_library_file(file = line->place.file);
    if (is_library) continue;
    g_string_append_printf(text, "%s\n", line->text);
    g_array_append_val(places, line->place);
  }
  read_declarations(&outline, text->str, places);
  outline.text = g_strdup(text->str);
  return outline;
}

static bool is_named(const char *qualified, const char *name) {
  if (g_str_has_prefix(name, "::")) name += 2;
  return strcmp(qualified, name) == 0 || g_str_has_suffix(qualified, joined("::", name));
}

GPtrArray *outline_kernels_named(const Outline *outline, const char *name) {
  GPtrArray *found = g_ptr_array_new();
  g_autofree char *bare = g_strstrip(g_strndup(name, strcspn(name, "<")));
  EACH_ITEM(KernelText *, kernel, outline->kernels) {
    if (is_named(kernel->name, bare)) g_ptr_array_add(found, kernel);
  }
  return found;
}

const NamedType *outline_type(const Outline *outline, const char *name) {
  EACH_ITEM(const NamedType *, type, outline->types) {
    /* `typedef struct Node Node` says nothing new. */
    bool is_circular = type->form == TYPE_ALIAS && is_named(type->name, type->meaning.type);
    if (is_named(type->name, name) && !is_circular) return type;
  }
  return NULL;
}

static void append_list(GString *text, const GPtrArray *declarators) {
  EACH_ITEM(const Declarator *, each, declarators)
  g_string_append_printf(text, "%s%s", each_at ? ", " : "", each->text);
}

const char *kernel_signature(const KernelText *kernel) {
  bool is_template = kernel->template_parameters->len;
  g_autoptr(GString) text = g_string_new(is_template ? "template <" : "");
  append_list(text, kernel->template_parameters);
  g_string_append_printf(text, "%s%s(", is_template ? "> " : "", kernel->name);
  append_list(text, kernel->parameters);
  return joined(text->str, ")");
}
