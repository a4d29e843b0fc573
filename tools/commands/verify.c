/* cuemu verify */
#include "tools/verify/verification.h"
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: cuemu verify [options] PROGRAM [-- ARGUMENTS]\n\n"
    "Answers for all schedules on this input. The exit status is 0 if none has an error,\n"
    "66 if one has, and 3 if not all of them were covered.\n\n"
    "  --seconds=N     processor time for all runs together (default: 10)\n"
    "  --input=FILE    standard input for every run\n";

enum { DEFAULT_SECONDS = 10 };

typedef struct {
  Verification verification;
  char *input;
} Settings;

static int own_option(char **words, void *context) {
  Settings *settings = context;
  char *value;
  int taken;
  if ((taken = take_option(words, "--seconds", &value)))
    settings->verification.seconds = parse_number("--seconds", value, 1, INT32_MAX);
  else if ((taken = take_option(words, "--seed", &value)))
    settings->verification.first_seed = parse_number("--seed", value, 0, INT64_MAX / 2);
  else if ((taken = take_option(words, "--input", &value)))
    settings->input = value;
  else if ((taken = take_option(words, "--schedule", &value)))
    fputs("cuemu: note: verify chooses its own schedules, so --schedule has no effect\n", stderr);
  return taken;
}

static const char *plural(uint64_t count, const char *ending) { return count == 1 ? "" : ending; }

static uint64_t launches_of(const Verification *verification) {
  return report_number(json_object_get(verification->report, "schedules"), "launches");
}

static void print_proof(const Verification *verification) {
  unsigned long long launches = launches_of(verification);
  size_t outputs = json_array_size(verification->outputs);
  fprintf(stderr, "cuemu: proved: on this input, no schedule of the %llu launch%s has an error\n",
          launches, plural(launches, "es"));
  if (verification->has_searched)
    fprintf(stderr, "note: the atomics can come in %u order%s, and each was run\n",
            verification->orders, plural(verification->orders, "s"));
  else
    fputs("note: every schedule makes the same accesses, so one run is the proof\n", stderr);
  if (outputs > 1) fprintf(stderr, "note: the runs printed %zu different outputs\n", outputs);
}

static void print_gaps(const Verification *verification) {
  fputs("cuemu: incomplete: no error was found, but not every schedule was covered\n", stderr);
  EACH_JSON(gap, verification->gaps) fprintf(stderr, "note: %s\n", json_string_value(gap));
  fputs("note: the runs were the default schedule", stderr);
  if (verification->orders)
    fprintf(stderr, ", %u order%s of the atomics", verification->orders,
            plural(verification->orders, "s"));
  fprintf(stderr, " and %u random schedule%s\n", verification->seeds,
          plural(verification->seeds, "s"));
  if (verification->is_out_of_time)
    fputs("help: use fewer threads or a smaller input, or allow more time with --seconds=N\n",
          stderr);
}

static void save(const Verification *verification, const char *verdict, const char *replay,
                 const Options *options) {
  static const char *const private_keys[] = {"atomics", "contended", "order_followed"};
  json_t *report = verification->report;
  for (size_t i = 0; i < COUNT_OF(private_keys); i++) json_object_del(report, private_keys[i]);
  json_object_update_new(report, json_pack("{ss so s{sI sI sO sO}}", "verdict", verdict, "replay",
                                           json_text(replay), "covered", "orders",
                                           (json_int_t)verification->orders, "seeds",
                                           (json_int_t)verification->seeds, "gaps",
                                           verification->gaps, "outputs", verification->outputs));
  if (options->json) file_save_json(options->json, report);
  if (options->sarif) file_save_json(options->sarif, report_as_sarif(report));
}

static int conclude(Verification *verification, const Options *options) {
  if (!verification->report)
    verification->report = json_pack("{si s[]}", "format", REPORT_FORMAT, "findings");
  fwrite(verification->output->str, 1, verification->output->len, stdout);
  fflush(stdout);
  report_print(verification->report, stderr);
  if (verification->error) {
    g_autofree char *replay =
        g_strdup_printf("cuemu run %s %s", verification->replay, verification->reruns->line);
    fprintf(stderr, "cuemu: not proved: %s\n  replay: %s\n", verification->error, replay);
    json_array_clear(verification->gaps);
    save(verification, "error", replay, options);
    return EXIT_FINDINGS;
  }
  bool is_proved = !json_array_size(verification->gaps);
  (is_proved ? print_proof : print_gaps)(verification);
  save(verification, is_proved ? "proved" : "incomplete", NULL, options);
  return is_proved ? 0 : EXIT_INCOMPLETE;
}

static void note_lost_input(const Reruns *reruns) {
  struct stat input;
  if (!reruns->input && fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode))
    fputs("cuemu: note: a pipe cannot be read again, so the runs get no input; use --input=FILE\n",
          stderr);
}

COMMAND(verify, "proves that no schedule has an error, or finds one that has") {
  Settings settings = {.verification = {.seconds = DEFAULT_SECONDS, .first_seed = 1}};
  Request request = parse_request(words, usage, own_option, &settings);
  Options options = options_in_effect(request.run_options);
  if (options.fast) fail("verify needs the checks; leave out --fast");
  if (options.order || options.trace)
    fail("verify makes many runs; give %s to the 'cuemu run' that it prints",
         options.order ? "--order" : "--trace");
  Reruns reruns = reruns_begin(&request, settings.input);
  note_lost_input(&reruns);
  /* `cuemu run` joins the reports of all processes, so that none escapes the verdict. */
  g_ptr_array_insert(reruns.command, 1, "--");
  g_ptr_array_insert(reruns.command, 0, "run");
  g_ptr_array_insert(reruns.command, 0, installed_path("bin/cuemu"));
  settings.verification.reruns = &reruns;
  verification_run(&settings.verification);
  reruns_end(&reruns);
  if (settings.verification.failure) fail("%s", settings.verification.failure);
  return conclude(&settings.verification, &options);
}
