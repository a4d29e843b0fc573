#include "tools/commands/sanitize.h"
#include "base/util.h"
#include "tools/stand_in/flags.h"

static const char usage[] =
    "usage: compute-sanitizer [options] PROGRAM [ARGUMENTS]\n\n"
    "Runs a program from cuemu-nvcc. Every check is on, whichever --tool is named.\n\n"
    "  --tool NAME               memcheck, racecheck, initcheck or synccheck\n"
    "  --error-exitcode N        the exit status if there are errors (default: 66)\n"
    "  --log-file FILE           takes the report in place of standard output; %p is the process\n"
    "                            number, %q{NAME} a variable, and %% a percent sign\n"
    "  --leak-check full         makes each leak an error\n"
    "  --report-api-errors no    keeps memcheck from counting each failed call as an error\n"
    "  --check-exit-code no      says nothing of the program's exit status\n"
    "  --require-cuda-init no    accepts a program that is not cuemu's\n"
    "  --prefix TEXT             starts the tool's own lines (default: =========)\n"
    "  -q, --quiet               prints nothing unless there is something to report\n\n"
    "The other options of compute-sanitizer and cuda-memcheck are accepted, and change nothing.\n";

#define AT(field) (int)offsetof(SanitizerOptions, field)
static const Flag flags[] = {
    {"tool", VALUE, AT(tool), "memcheck|racecheck|initcheck|synccheck", NULL},
    {"log-file", VALUE, AT(log_file), NULL, NULL},
    {"prefix", VALUE, AT(prefix), NULL, NULL},
    {"error-exitcode", VALUE, AT(error_exitcode), NULL, NULL},
    {"leak-check", VALUE, AT(leak_check), "full|no", NULL},
    {"report-api-errors", VALUE, AT(report_api_errors), "all|extended|explicit|no", NULL},
    {"check-exit-code", VALUE, AT(check_exit_code), YES "|" NO, NULL},
    {"require-cuda-init", VALUE, AT(require_cuda_init), YES "|" NO, NULL},
    {"quiet", SWITCH, AT(quiet), NULL, "q"},
    {"launch-count", VALUE, UNHEEDED, NULL, "c"},
    {"launch-skip", VALUE, UNHEEDED, NULL, "s"},
    {"help", SWITCH, HELP, NULL, "h"},
    {"version", SWITCH, VERSION, NULL, "v"},
    {"version", SWITCH, VERSION, NULL, "V"},
#define OPTION(name, form, use) {name, form, use, NULL, NULL},
#include "tools/commands/sanitize_options.def"
};

char **sanitizer_parse(SanitizerOptions *options, char **words) {
  *options = (SanitizerOptions){.tool = "memcheck",
                                .prefix = "=========",
                                .error_exitcode = "66",
                                .leak_check = "no",
                                .report_api_errors = "explicit",
                                .check_exit_code = "yes",
                                .require_cuda_init = "yes",
                                .quiet = "no",
                                .unheeded = g_ptr_array_new()};
  static const Syntax syntax = {"compute-sanitizer", usage, flags, COUNT_OF(flags)};
  return flags_parse(&syntax, words, options, options->unheeded);
}
