// One small kernel for each rule by which a GPU's compiler merges, reuses or drops accesses.
#define CASES(X)                                                                                   \
  X(first_three_words, out[t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2])                            \
  X(last_three_words, out[t] = s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3])                         \
  X(words_apart, out[t] = s[4 * t] + s[4 * t + 2])                                                 \
  X(misaligned_pair, out[t] = s[4 * t + 1] + s[4 * t + 2])                                         \
  X(unproven_pair, out[t] = s[n * t] + s[n * t + 1])                                               \
  X(three_stores, s[4 * t] = n, s[4 * t + 1] = 1, s[4 * t + 2] = t)                                \
  X(first_three_members, out[t] = in[t].x + in[t].y + in[t].z)                                     \
  X(last_three_members, out[t] = in[t].y + in[t].z + in[t].w)                                      \
  X(two_members_of_a_copy, float4 v = in[t]; out[t] = v.x + v.z)                                   \
  X(guarded, FOR(8) if (i < n) sum += s[8 * t + i])                                                \
  X(before_a_branch, FOR(8) if (s[8 * t + i] > sum) sum = s[8 * t + i])                            \
  X(unknown_length, FOR(n) sum += s[i])                                                            \
  X(two_passes, FOR(n) sum += s[i]; FOR(n) sum *= s[i])                                            \
  X(rolled, _Pragma("unroll 1") FOR(8) sum += s[8 * t + i])                                        \
  X(equal_by_chance, FOR(4) sum += s[2 * t + (int)in[i].x])                                        \
  X(either_branch, if (n > 1) out[t] = s[2 * t]; if (n > 2) out[t + 32] = s[2 * t])                \
  X(accumulates_in_shared, FOR(n) s[t] += in[i].x)                                                 \
  X(accumulates_past_an_alias, FOR(4) out[t] += in[i].x)                                           \
  X(loads_between_stores, FOR(4) s[4 * t + i] *= 2)                                                \
  X(running_sum, FOR(3) s[4 * t + i + 1] += s[4 * t + i])                                          \
  X(after_a_store, sum = s[2 * t]; s[128 + n * t] = 1; sum += s[2 * t])                            \
  X(across_syncwarp, sum = s[2 * t]; __syncwarp(); sum += s[2 * t] + s[2 * t + 1])                 \
  X(across_a_shuffle, sum = __shfl_xor_sync(~0U, s[2 * t], 1); sum += s[2 * t] + s[2 * t + 1])

#define FOR(count) for (int i = 0; i < count; i++)
#define DEFINE(name, ...)                                                                          \
  __global__ void name(const float4 *in, float *out, int n) {                                      \
    __shared__ float s[512];                                                                       \
    int t = threadIdx.x;                                                                           \
    float sum = 0;                                                                                 \
    FOR(16) s[32 * i + t] = i + t;                                                                 \
    __syncthreads();                                                                               \
    __VA_ARGS__;                                                                                   \
    __syncthreads();                                                                               \
    out[64 + t] = sum + s[n];                                                                      \
  }
#define LAUNCH(name, ...) name<<<1, 32>>>(data, (float *)(data + 32), 8);

CASES(DEFINE)

int main() {
  float4 *data;
  cudaMalloc(&data, 1024);
  cudaMemset(data, 0, 1024);
  CASES(LAUNCH)
  return cudaFree(data);
}
