// Runs a cuBLAS routine on small numbers whose sums are exact, and prints a digest of all memory.
#include <cstdio>
#include <cublas_v2.h>
#include <initializer_list>
#include <type_traits>
#include <utility>

constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T, H = CUBLAS_OP_C;
constexpr auto UPPER = CUBLAS_FILL_MODE_UPPER, LOWER = CUBLAS_FILL_MODE_LOWER;
constexpr auto LEFT = CUBLAS_SIDE_LEFT, RIGHT = CUBLAS_SIDE_RIGHT;
constexpr auto UNIT = CUBLAS_DIAG_UNIT, STORED = CUBLAS_DIAG_NON_UNIT;
constexpr int LENGTH = 160, BATCH = 3, STRIDE = 52;

static cublasHandle_t handle;
static cudaStream_t stream;
static bool is_verbose;

template <class E> void set(E &to, float x, float) { to = E(x); }
static void set(cuComplex &to, float x, float y) { to = {x, y}; }
static void set(cuDoubleComplex &to, float x, float y) { to = {x, y}; }
template <class E> double digest(E value) { return (double)value; }
static double digest(cuComplex value) { return value.x + 3. * value.y; }
static double digest(cuDoubleComplex value) { return value.x + 3 * value.y; }

// What lies where the pointer mode says.
template <class E, class Real> struct Scalars {
  E alpha, beta, zero, result;
  Real real[4];
  int64_t wide_index;
  int index;

  double sum() const {
    return digest(result) + digest(real[0]) + 2 * digest(real[1]) + 3 * digest(real[2]) +
           5 * digest(real[3]) + wide_index + index;
  }
};

// In is the type of A and B, and Out that of C.
template <class In, class Out = In, class Scale = Out, class Real = Scale> struct Trials {
  struct Memory {
    alignas(16) In a[LENGTH], b[LENGTH];
    Out c[LENGTH];
    In *as[BATCH], *bs[BATCH];
    Out *cs[BATCH];
    int pivots[16], info[BATCH];
    Scalars<Scale, Real> scalars;
  };
  Memory start = {}, *device;
  Scalars<Scale, Real> host;
  const char *label;
  int digits = 12;

  // Any element may be a divisor, so each is 1, 2, i or 2i, with either sign.
  explicit Trials(const char *label) : label(label) {
    cudaMalloc(&device, sizeof start);
    unsigned state = 1;
    auto fill = [&](auto &element) {
      state = state * 1664525 + 1013904223;
      float value = (state >> 20 & 1 ? 1 : 2) * (state >> 24 & 1 ? 1 : -1);
      bool is_imaginary = sizeof(Scale) > sizeof(Real) && state >> 28 & 1;
      set(element, is_imaginary ? 0 : value, is_imaginary ? value : 0);
    };
    for (int i = 0; i < LENGTH; i++) fill(start.a[i]), fill(start.b[i]), fill(start.c[i]);
    for (int i = 0; i < BATCH; i++) {
      start.as[i] = device->a + 48 * (2 - i);
      start.bs[i] = device->b + 16 * i;
      start.cs[i] = device->c + 48 * i;
    }
    set(start.scalars.alpha, 2, -1), set(start.scalars.beta, -3, 2),
        set(start.scalars.result, 9, 9);
    for (int i = 0; i < 4; i++) set(start.scalars.real[i], 3 + i, 0);
    start.scalars.index = 77;
  }
  ~Trials() { cudaFree(device); }

  void begin() {
    host = start.scalars;
    cudaMemcpyAsync(device, &start, sizeof start, cudaMemcpyHostToDevice, stream);
  }

  double end(bool on_device) {
    static Memory now;
    cudaMemcpyAsync(&now, device, sizeof now, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    double sum = (on_device ? now.scalars : host).sum() - start.scalars.sum();
    for (int i = 0; i < LENGTH; i++)
      sum += (i + 1) * (digest(now.a[i]) - digest(start.a[i])) +
             (i + 200) * (digest(now.b[i]) - digest(start.b[i])) +
             (i + 400) * (digest(now.c[i]) - digest(start.c[i]));
    for (int i = 0; i < 16; i++) sum += (i + 1) * 100 * (now.pivots[i] - start.pivots[i]);
    return sum + 1000 * (now.info[0] + 2 * now.info[1] + 3 * now.info[2]);
  }

  // An int or an enum becomes `value`; a pointer to a scalar moves to the device if asked.
  struct Change {
    int at, value;
    bool on_device, is_made;
  };
  template <class P> P changed(P given, int at, Change &change) {
    if constexpr (std::is_pointer_v<P>) {
      size_t offset = (uintptr_t)given - (uintptr_t)&host;
      if (change.on_device && offset < sizeof host) return (P)((char *)&device->scalars + offset);
    } else if constexpr (sizeof(P) == sizeof(int) && !std::is_same_v<P, cudaDataType> &&
                         !std::is_same_v<P, cublasComputeType_t> &&
                         !std::is_same_v<P, cublasGemmAlgo_t>) {
      if (at == change.at) return change.is_made = true, (P)change.value;
    }
    return given;
  }

  template <class Call> double in_graph(Call call) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    Change change = {-1, 0, true};
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    call(change);
    cudaStreamEndCapture(stream, &graph);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphDestroy(graph);
    begin();
    cudaGraphLaunch(exec, stream);
    double sum = end(true);
    cudaGraphExecDestroy(exec);
    return sum;
  }

  // Prints the result of the call as given, and in a graph with its scalars on the device. Then it
  // sets each int and enum in turn to each of `values`, and prints the statuses and one digest.
  template <class Call> void run(const char *name, const char *values, int count, Call call) {
    Change none = {-1};
    begin();
    int status = call(none);
    printf("%s %s: %x %.*g", label, name, status, digits, end(false));
    if (!status) printf(" %.*g", digits, in_graph(call));
    double sum = 0;
    for (int at = 0; at < count; at++)
      for (const char *value = values; *value; value++) {
        Change change = {at, *value == '-' ? -1 : *value - '0'};
        begin();
        status = call(change);
        double result = end(false);
        if (!change.is_made) break;
        printf("%s%x", value == values ? " " : "", status);
        if (is_verbose) printf("(%d=%d:%.*g)", at, change.value, digits, result);
        sum += (at + 1) * result;
      }
    printf(*values ? " %.*g\n" : "\n", digits, sum);
  }

  template <class... P, class... Given, size_t... At>
  cublasStatus_t call(cublasStatus_t (*routine)(cublasHandle_t, P...), Change &change,
                      std::index_sequence<At...>, Given... given) {
    return routine(handle, changed<P>((P)given, At, change)...);
  }

  template <class Routine, class... Given>
  void operator()(const char *name, const char *values, Routine routine, Given... given) {
    run(name, values, sizeof...(given), [&](Change &change) {
      return call(routine, change, std::index_sequence_for<Given...>(), given...);
    });
  }
};

static void begin_trials(int argument_count) {
  is_verbose = argument_count > 1;
  cudaStreamCreate(&stream);
  cublasCreate(&handle);
  cublasSetStream(handle, stream);
}

static void end_trials() {
  cublasDestroy(handle);
  cudaStreamDestroy(stream);
}
