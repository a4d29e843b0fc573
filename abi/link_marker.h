/* link_marker.h: the symbol that tells a user that an object was linked without cuemu's runtime.
 *
 * A linker can only print the names of the symbols that it misses, so the name is the message. It
 * is quoted for the assembler, and starts with cuemu_ so that executables export it. */
#ifndef CUEMU_LINK_MARKER_H
#define CUEMU_LINK_MARKER_H

#define LINK_MARKER                                                                                \
  "\"cuemu_runtime: cuemu built this object, so link it with cuemu-nvcc, or put "                  \
  "-L$CUDA_HOME/lib64 (as set by cuemu env) before the folder of NVIDIA's libcudart\""

#endif
