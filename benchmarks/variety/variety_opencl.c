/* The OpenCL twin of variety.cu. It has to run in this folder. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include "launches.h"
#include <CL/cl.h>

#define CHECK(status) check(status, __LINE__)

static const size_t bytes = WORDS * sizeof(float);

static void check(cl_int status, int line) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "%s:%d: OpenCL error %d\n", __FILE__, line, status);
  exit(1);
}

static cl_program build_program(cl_context context, cl_device_id device) {
  const char *source = "#include \"opencl_words.h\"\n";
  cl_int status;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  CHECK(status);
  if (clBuildProgram(program, 1, &device, "-cl-std=CL1.2 -I.", NULL, NULL) == CL_SUCCESS)
    return program;
  static char log[1 << 16];
  CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  fprintf(stderr, "kernels.h does not compile:\n%s\n", log);
  exit(1);
}

static void time_launch(cl_command_queue queue, cl_program program, const Launch *launch,
                        const cl_mem *buffers, float *host) {
  cl_int status;
  cl_kernel kernel = clCreateKernel(program, launch->name, &status);
  CHECK(status);
  size_t global[3], local[3];
  for (int i = 0; i < 3; i++) {
    CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    local[i] = launch->threads[i];
    global[i] = local[i] * launch->blocks[i];
  }
  CHECK(clSetKernelArg(kernel, 3, sizeof launch->n, &launch->n));
  memset(host, 0, bytes);
  CHECK(clEnqueueWriteBuffer(queue, buffers[2], CL_TRUE, 0, bytes, host, 0, NULL, NULL));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, global, local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, bytes, host, 0, NULL, NULL));
  bench_timer timer = bench_timer_new();
  while (bench_more(&timer)) {
    bench_start(&timer);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, global, local, 0, NULL, NULL));
    CHECK(clFinish(queue));
    bench_stop(&timer);
  }
  bench_report(launch->name, launch->n, &timer, bench_checksum_coarse(host, WORDS));
  CHECK(clReleaseKernel(kernel));
}

int main(int argc, char **argv) {
  cl_int status;
  cl_platform_id platform;
  cl_device_id device;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  CHECK(status);
  cl_program program = build_program(context, device);

  cl_mem buffers[3];
  for (int i = 0; i < 3; i++) {
    buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    CHECK(status);
  }
  float *host = bench_alloc(bytes);
  bench_fill_uint((unsigned *)host, WORDS, 1, 0xffffffff);
  CHECK(clEnqueueWriteBuffer(queue, buffers[0], CL_TRUE, 0, bytes, host, 0, NULL, NULL));
  bench_fill_float(host, WORDS, 2, 255);
  CHECK(clEnqueueWriteBuffer(queue, buffers[1], CL_TRUE, 0, bytes, host, 0, NULL, NULL));
  for (int i = 0; i < LAUNCH_COUNT; i++)
    if (is_wanted(&launches[i], argc, argv))
      time_launch(queue, program, &launches[i], buffers, host);
  free(host);
  return 0;
}
