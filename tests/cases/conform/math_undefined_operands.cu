// Operands that C++ leaves undefined, in the forms for which nvcc gives one result with and without
// -G. CAST prints the result at run time, of a literal and after inlining; BINARY prints the first two.
// flags: -O2
#include <climits>
#include <cmath>
#include <cstdio>

#define BIT(n) (1u << (n))
#define LOW_BITS(n) (BIT(n) - 1)
#if LOW_BITS(3) != 7
#error
#endif
template <int Bits> __device__ constexpr unsigned low_bits() { return (1u << Bits) - 1; }
static_assert(sizeof(char[low_bits<3>()]) == 7, "");

template <class To, class From> __device__ long long convert(From x) { return (To)x; }
template <class T> __device__ __noinline__ T at_run_time(T x) { return *(volatile T *)&x; }

#define CAST(T, x)                                                                                 \
  printf(" %s %lld %lld %lld;", #T, (long long)(T)at_run_time(x), (long long)(T)x, convert<T>(x));
#define CASTS(x)                                                                                   \
  printf("%s:", #x);                                                                               \
  CAST(bool, x) CAST(signed char, x) CAST(unsigned char, x) CAST(short, x) CAST(unsigned short, x) \
  CAST(int, x) CAST(unsigned, x) CAST(long long, x) CAST(unsigned long long, x) printf("\n");
#define BINARY(a, op, b)                                                                           \
  printf("%s %s %s: %lld %lld\n", #a, #op, #b, (long long)(at_run_time(a) op at_run_time(b)),      \
         (long long)(a op b));
#define SHOW(x) printf("%s: %lld\n", #x, (long long)(x));
#define PTX(T, constraint, text)                                                                   \
  { T result; asm(text : constraint(result)); printf("%s %lld\n", text, (long long)result); }

__global__ void casts() {
  CASTS(300.5f) CASTS(-70000.0) CASTS(3e9f) CASTS(1e30) CASTS(-INFINITY) CASTS(NAN) CASTS((double)NAN)
  const int largest = INFINITY;
  int in_array[] = {(int)1e10, (int)-1e10};
  SHOW(largest) SHOW(in_array[at_run_time(1)])
}

__global__ void shifts() {
  BINARY(5, <<, 32) BINARY(5u, <<, 33) BINARY(-5, >>, 40) BINARY(~0u, >>, 32)
  BINARY(5ll, <<, 64) BINARY(-5ll, >>, 257) BINARY(~0ull, >>, 64)
  const int folded = 5 << 30 + 4 - 1;
  SHOW(folded) SHOW(LOW_BITS(32)) SHOW(LOW_BITS(31)) SHOW(low_bits<32>()) SHOW(1 << 32 ? 1 : 2)
  SHOW(at_run_time(5ll) << at_run_time(0x100000001ll)) SHOW(at_run_time(5) << at_run_time(-1))
  PTX(int, "=r", "shl.b32 %0, 5, 32;") PTX(int, "=r", "shr.s32 %0, -5, 99;")
}

__global__ void divisions() {
  SHOW(at_run_time(INT_MIN) / at_run_time(-1)) SHOW(at_run_time(LLONG_MIN) / -1)
  BINARY(INT_MIN, %, -1) BINARY(LLONG_MIN, %, -1ll) SHOW(7 / 0)
  PTX(int, "=r", "div.s32 %0, 7, 0;") PTX(int, "=r", "rem.u32 %0, 7, 0;")
  PTX(int, "=r", "div.s32 %0, -2147483648, -1;") PTX(short, "=h", "div.s16 %0, -32768, -1;")
  PTX(long long, "=l", "rem.u64 %0, 7, 0;")
  SHOW(at_run_time(7) / at_run_time(0)) SHOW(at_run_time(-7) % at_run_time(0))
  SHOW(at_run_time(7u) / at_run_time(0u)) SHOW(at_run_time(-7ll) / at_run_time(0ll))
}

__global__ void others(const bool *flag) {
  SHOW(at_run_time(abs(at_run_time(INT_MIN)))) SHOW(at_run_time(-at_run_time(INT_MIN)))
  SHOW(at_run_time(at_run_time(INT_MAX) + 1)) SHOW(__clz(0)) SHOW(__clzll(0)) SHOW(__ffs(0))
  SHOW(__float2int_rn(1e30f)) SHOW(llrint(-1e300)) SHOW(ilogbf(0.0f)) SHOW(*flag ? 5 : 9)
}

__host__ __device__ int least(int count) {
  int best = INFINITY;
  for (int i = 0; i < count; i++) best = i + 5 < best ? i + 5 : best;
  return best;
}

int main(int argc, char **) {
  printf("on the host: %d %d\n", least(argc + 2), least(argc - 1));
  bool *flag;
  cudaMalloc(&flag, 1);
  cudaMemset(flag, 2, 1);
  casts<<<1, 1>>>();
  shifts<<<1, 1>>>();
  divisions<<<1, 1>>>();
  others<<<1, 1>>>(flag);
  cudaFree(flag);
}
