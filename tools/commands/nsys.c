/* cuemu nsys: what the stand-in for nsys runs. */
#include "tools/profile/nsys/nsys.h"
#include "tools/common/tool.h"
#include "tools/stand_in/flags.h"
#include <string.h>

const char nsys_usage[] =
    "usage: nsys profile [options] PROGRAM [ARGUMENTS]\n"
    "       nsys stats [options] REPORT\n\n"
    "Runs a program from cuemu-nvcc with every check on, and saves the timeline of its calls, "
    "copies,\n"
    "kernels and NVTX ranges. The times are modelled for an H100.\n\n"
    "For profile:\n"
    "  --stats=true              prints summaries in place of a chart of the timeline\n"
    "  -o, --output FILE         the report's name (default: report1.nsys-rep, and so on)\n"
    "  -f, --force-overwrite true\n"
    "                            replaces an earlier report\n"
    "  -t, --trace cuda,nvtx     says what to keep\n"
    "  -c, --capture-range cudaProfilerApi\n"
    "                            keeps only what lies between cudaProfilerStart and "
    "cudaProfilerStop\n\n"
    "For stats:\n"
    "  -r, --report NAME,...     nvtx_sum, cuda_api_sum, cuda_gpu_kern_sum, "
    "cuda_gpu_mem_time_sum,\n"
    "                            cuda_gpu_mem_size_sum, um_total_sum, cuda_gpu_trace or "
    "cuda_api_trace\n"
    "  -f, --format NAME         column, csv or tsv\n"
    "  -o, --output NAME         writes each table to a file whose name starts with this\n"
    "  -q, --quiet               prints only the tables\n";

COMMAND(nsys,
        "prints the timeline of a program's calls, copies and kernels, as Nsight Systems would") {
  static const Flag flags[] = {{"help", SWITCH, HELP, NULL, "h"},
                               {"version", SWITCH, VERSION, NULL, "v"}};
  static const Syntax syntax = {"nsys", nsys_usage, flags, COUNT_OF(flags)};
  words = flags_parse(&syntax, words, NULL, NULL);
  if (*words && strcmp(*words, "profile") == 0) return nsys_profile(words + 1);
  if (*words && strcmp(*words, "stats") == 0) return nsys_stats(words + 1);
  if (*words && strcmp(*words, "nvprof") == 0) return find_command("nvprof")->run(words + 1);
  if (flag_is_among(*words,
                    "analyze|cancel|export|launch|recipe|sessions|shutdown|start|status|stop"))
    fail("cuemu does not support 'nsys %s'; it has 'nsys profile' and 'nsys stats'", *words);
  /* NVIDIA's tool also runs a program that is named without a subcommand. */
  return nsys_profile(words);
}
