/* cuemu record */
#include "base/output.h"
#include "tools/record/emulation.h"
#include "tools/record/gpu.h"
#include <string.h>

static const char usage[] =
    "usage: cuemu record --gpu -o FILE SOURCES [-- ARGUMENTS]\n"
    "       cuemu record --cpu -o FILE [options] PROGRAM [-- ARGUMENTS]\n"
    "       cuemu record --bundle SCRIPT SOURCES [-- ARGUMENTS]\n\n"
    "Saves what each launch did, for 'cuemu compare'.\n\n"
    "  --gpu              builds with NVIDIA's nvcc, and runs on this machine's GPU\n"
    "  --cpu              runs in the emulator\n"
    "  --bundle=SCRIPT    writes a script that does --gpu on someone else's machine\n"
    "  -o, --output=FILE  the recording; for a bundle, its name (default: gpu.rec)\n";

typedef struct {
  bool gpu, cpu;
  char *bundle, *output;
} Choices;

static int take_choice(char **words, void *context) {
  Choices *choices = context;
  if (strcmp(*words, "--gpu") == 0) return choices->gpu = true;
  if (strcmp(*words, "--cpu") == 0) return choices->cpu = true;
  int taken = take_option(words, "--bundle", &choices->bundle);
  if (!taken) taken = take_option(words, "--output", &choices->output);
  return taken ? taken : take_option(words, "-o", &choices->output);
}

static bool is_recording(const char *path) {
  const char *problem = NULL;
  char start[sizeof RECORDING_MAGIC] = "";
  FILE *file = fopen(path, "rbe");
  if (!file) return false;
  file = container_read(file, &problem);
  bool has_magic = fgets(start, sizeof start, file) && strcmp(start, RECORDING_MAGIC) == 0;
  fclose(file);
  return has_magic;
}

static void protect_inputs(const Request *request, const Choices *choices) {
  const char *output = choices->bundle ? choices->bundle : choices->output;
  if (*output == '-') fail("'%s' is no name for the output; say ./%s if it is", output, output);
  check_not_an_input(request, output);
  if (choices->bundle)
    output_check(output, OUTPUT_BUNDLE);
  else if (output_has_contents(output) && !is_recording(output))
    output_refuse(output, "a recording of cuemu's");
}

static void record_on_cpu(const Request *request, const char *path) {
  g_autofree char *executable = program_executable(request->program),
                  *magic = g_strdup_printf(RECORDING_MAGIC "%d\n", RECORDING_FORMAT);
  Draft *draft = draft_new(path, true);
  draft_write(draft, magic, strlen(magic));
  Recording *recording =
      emulation_start((Run){.executable = executable, .request = request, .copy = draft});
  while (recording_next(recording)) continue;
  emulation_check(recording, executable);
  draft_finish(draft, 0666);
  recording_free(recording);
}

COMMAND(record, "saves what each launch did, on a GPU or in the emulator") {
  Choices choices = {0};
  Request request = parse_request(words, usage, take_choice, &choices);
  if (choices.cpu == (choices.gpu || choices.bundle))
    fail("say one of --gpu, --cpu and --bundle=SCRIPT; --help shows the usage");
  if (!choices.bundle && !choices.output) fail("name the recording with -o FILE");
  if (!choices.cpu && request.run_options->len)
    fail("'%s' is an option of the emulator, and needs --cpu",
         (char *)request.run_options->pdata[0]);
  protect_inputs(&request, &choices);
  if (!choices.cpu) require_sources(&request, "NVIDIA's nvcc has to build it for the GPU");
  if (choices.bundle)
    write_bundle(&request, choices.bundle, choices.output ? choices.output : "gpu.rec");
  else if (choices.gpu)
    record_on_gpu(&request, choices.output);
  else
    record_on_cpu(&request, choices.output);
  return 0;
}
