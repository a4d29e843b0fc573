/* cuemu mps: what the stand-in for nvidia-cuda-mps-control runs. There is no daemon, only a file
 * that tells the profilers how to model processes that share the GPU. */
#include "tools/common/tool.h"
#include "tools/profile/sharing.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: nvidia-cuda-mps-control -d\n"
    "       echo quit | nvidia-cuda-mps-control\n\n"
    "The first makes nsys and nvprof model processes that share the GPU as clients of MPS. The\n"
    "second undoes that. No daemon runs, and programs run as before.\n";

static int start(const char *marker) {
  g_autofree char *folder = g_path_get_dirname(marker);
  int file = g_mkdir_with_parents(folder, 0700)
                 ? -1
                 : open(marker, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0 && errno == EEXIST) {
    fputs("An instance of this daemon is already running\n", stderr);
    return 1;
  }
  if (file < 0) fail("cannot write '%s': %s", marker, g_strerror(errno));
  close(file);
  fputs("cuemu: note: nsys and nvprof now model MPS; no daemon runs, and the times that a program "
        "takes by itself do not change\n",
        stderr);
  return 0;
}

static int obey(const char *marker) {
  if (!g_file_test(marker, G_FILE_TEST_EXISTS)) {
    fputs("Cannot find MPS control daemon process\n", stderr);
    return 1;
  }
  for (char line[1024]; fgets(line, sizeof line, stdin);) {
    line[strcspn(g_strstrip(line), " \t")] = 0;
    if (!*line) continue;
    if (strcmp(line, "quit") != 0) fail("cuemu does not support MPS's command '%s'", line);
    if (unlink(marker) != 0) fail("cannot remove '%s': %s", marker, g_strerror(errno));
    break;
  }
  return 0;
}

COMMAND(mps, "turns the profilers' model of MPS on or off, as nvidia-cuda-mps-control would") {
  g_autofree char *marker = sharing_mps_marker();
  if (!*words) return obey(marker);
  if (strcmp(*words, "-h") == 0 || strcmp(*words, "--help") == 0) return fputs(usage, stdout) < 0;
  const char *unknown = strcmp(*words, "-d") == 0 ? words[1] : *words;
  if (unknown) fail("cuemu does not support 'nvidia-cuda-mps-control %s'", unknown);
  return start(marker);
}
