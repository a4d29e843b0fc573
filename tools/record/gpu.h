/* gpu.h: recording a real GPU, here or elsewhere. Both ways run lib/cuemu/recorder/record.sh. */
#ifndef CUEMU_RECORD_GPU_H
#define CUEMU_RECORD_GPU_H
#include "tools/common/tool.h"

/* These exit on failure. */
void record_on_gpu(const Request *request, const char *path);
/* `recording` is the name that the script gives its recording, unless it is told another. */
void write_bundle(const Request *request, const char *path, const char *recording);

/* Exits unless the program is named by its sources. */
void require_sources(const Request *request, const char *why);

#endif
