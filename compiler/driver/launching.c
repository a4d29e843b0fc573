#include "compiler/driver/launching.h"
#include "base/text.h"
#include "compiler/compat/declarations.h"
#include "compiler/compat/dialect.h"
#include "compiler/system.h"
#include <stdio.h>
#include <stdlib.h>

struct Launches {
  Sources *sources;
  const char *path;
  Outline outline;
  GPtrArray *statements, *defaults, *headers;
  Omissions omissions;
};

typedef struct {
  const Job *job;
  Sources *sources;
  const char *path;
} CudaSource;

static const Invocation *command;
static GPtrArray *cuda_sources;

/* The score grows with each launched kernel that the file names, and more if it defines it. */
static unsigned score_of(const char *path, const GPtrArray *statements) {
  g_autofree char *text = text_read(path, NULL);
  unsigned score = 1;
  EACH_ITEM(const Statement *, statement, statements) {
    const char *name = text_capture(span_text(statement->name), "^[\\w:]*?(\\w+) ?(?:<|$)");
    if (!text || !name) continue;
    g_autofree char *use = g_strdup_printf("\\b%s\\b", name),
                    *definition = g_strdup_printf("__global__[^;{]*\\b%s\\s*\\([^;{]*\\{", name);
    score += text_matches(text, use) + 2 * text_matches(text, definition);
  }
  return score;
}

void prepare_launches(Invocation *invocation) {
  if (!invocation->launches->len) {
    if (invocation->printed->len)
      fail("--print shows the buffers of a --launch, and there is none");
    return;
  }
  if (invocation->goal != GOAL_PROGRAM || invocation->shared)
    fail("--launch makes a program, and cannot go with -c, -shared or the like");
  const GPtrArray *statements = parse_launch_lines(invocation->launches);
  unsigned best = 0;
  EACH_ITEM(const char *, path, invocation->inputs) {
    bool is_cuda =
        g_strcmp0(invocation->language, "cu") == 0 || text_matches(path, "(?i)\\.(cu|cuh|h|hpp)$");
    unsigned score = is_cuda ? score_of(path, statements) : 0;
    if (score > best) invocation->launch_source = path;
    best = MAX(best, score);
  }
  if (!best)
    fail("--launch needs the .cu file that has the kernel; for another kind of name, add -x cu");
}

/* Headers that cannot be found are left out on the way. */
static Outline read_outline(const Job *job, Sources *sources, Omissions *omissions) {
  for (;;) {
    g_autofree char *messages = NULL, *text = preprocess_host_side(job, &messages);
    if (text || !messages || !sources_leave_out(sources, omissions, messages))
      return outline_read(text);
  }
}

Launches *launches_add(const Invocation *invocation, const Job *job, Sources *sources) {
  Launches *launches = g_new0(Launches, 1);
  launches->sources = sources;
  launches->path = invocation->launch_source;
  launches->outline = read_outline(job, sources, &launches->omissions);
  launches->statements = parse_launch_lines(invocation->launches);
  Generated generated =
      generate_launches(launches->statements, invocation->printed, &launches->outline);
  launches->defaults = generated.defaults;
  launches->headers = g_ptr_array_new();
  add_words(launches->headers, LAUNCH_HEADER, NULL);
  sources_append(sources, generated.code);
  return launches;
}

void launches_add_flags(const Launches *launches, GPtrArray *clang) {
  EACH_ITEM(char *, header, launches->headers) add_words(clang, "-include", header, NULL);
}

bool launches_complete(Launches *launches, const char *messages) {
  guint before = launches->headers->len;
  add_missing_headers(launches->headers, messages);
  return launches->headers->len > before ||
         sources_leave_out(launches->sources, &launches->omissions, messages);
}

void launches_conclude(const Launches *launches, const char *failure) {
  tell_omissions(&launches->omissions);
  if (!failure) note_unsuitable_defaults(launches->defaults);
  if (failure &&
      explain_launch_mistake(failure, launches->statements, &launches->outline, launches->path))
    exit(EXIT_CUEMU_FAILURE);
}

void remember_cuda_source(const Invocation *invocation, const Job *job, Sources *sources,
                          const char *path) {
  if (!cuda_sources) cuda_sources = g_ptr_array_new();
  command = invocation;
  g_ptr_array_add(cuda_sources, g_memdup2(&(CudaSource){job, sources, path}, sizeof(CudaSource)));
}

/* This command line as one for `cuemu run`, with a space at its end. */
static char *run_command(void) {
  GString *line = g_string_new("cuemu run ");
  for (char **word = command->words; *word; word++) {
    if (text_matches(*word, "^(-o|--output-file|--cuemu-read-files)$") && word[1]) {
      word++;
      continue;
    }
    if (text_matches(*word, "^(-o=?[^dp]|--output-file=|--cuemu-engines=|--cuemu-locals|--?run$)"))
      continue;
    g_autofree char *quoted = g_shell_quote(*word);
    g_string_append_printf(line, "%s ",
                           text_matches(*word, "\\A[-\\w=./,:+]+\\z") ? *word : quoted);
  }
  return g_string_free(line, false);
}

static bool suggest(const char *level) {
  bool has_kernels = false;
  if (!cuda_sources || command->launches->len) return false;
  g_autofree char *start = run_command();
  EACH_ITEM(const CudaSource *, source, cuda_sources) {
    Outline outline = read_outline(source->job, source->sources, &(Omissions){0});
    if (!outline.kernels->len) continue;
    fprintf(stderr,
            "cuemu-nvcc: %s: '%s' has kernels, but there is no 'main'; --launch runs a kernel "
            "without one\n",
            level, source->path);
    suggest_launches(&outline, start);
    has_kernels = true;
  }
  if (has_kernels)
    fputs("help: TYPE[N] is a buffer. The sizes are guesses, so put in those of your program; one "
          "block cannot show faults between blocks\n",
          stderr);
  return has_kernels;
}

bool explain_missing_main(void) { return suggest("error"); }

void explain_fragment(void) {
  if (!cuda_sources || command->goal != GOAL_PROGRAM || command->shared || command->inputs->len > 1)
    return;
  g_autoptr(GPtrArray) texts = source_texts(((CudaSource *)cuda_sources->pdata[0])->job);
  if (!any_text_matches(texts, "\\b(main|" UNTYPED_MAIN ")\\s*\\(")) suggest("note");
}
