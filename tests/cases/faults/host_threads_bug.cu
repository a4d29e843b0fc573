// Host threads that share device memory, with nothing to order them.
#include <cstdio>
#include <future>
#include <mutex>
#include <pthread.h>
#include <thread>
#include <unistd.h>

constexpr int N = 32;
int *data, *out, *managed;
cudaStream_t streams[2];

// A plain variable is no synchronisation. It only makes every run take the same course.
int step;
void at_step(int wanted) { while (step != wanted) usleep(100); }

template <class Work> void in_turn(Work work) {
    step = 0;
    auto turn = [=](int id) { at_step(id), work(id), step++; };
    std::thread first(turn, 0), second(turn, 1);
    first.join();
    second.join();
    cudaDeviceSynchronize();
}

__global__ void produce(int *to, int id) { to[threadIdx.x] = id + 1; }  // <- stream-race
__global__ void consume(const int *from, int *to) { to[threadIdx.x] = from[threadIdx.x]; }  // <- stream-race
void scratch_between_kernels(int id) {
    produce<<<1, N>>>(data, id);
    consume<<<1, N>>>(data, out + id * N);
}

__global__ void count(int *sum) { atomicAdd(sum, 1); }
void one_sum(int) {
    int sum;
    cudaMemset(data, 0, sizeof sum);  // <- stream-race
    count<<<1, N>>>(data);
    cudaMemcpy(&sum, data, sizeof sum, cudaMemcpyDeviceToHost);
}

__global__ void spread(const int *from, int *to) { to[threadIdx.x] = *from; }  // <- stream-race
void lock_around_upload_only(int id) {
    static std::mutex lock;
    {
        std::lock_guard<std::mutex> hold(lock);
        cudaMemcpy(data, &id, sizeof id, cudaMemcpyHostToDevice);  // <- stream-race
    }
    spread<<<1, N>>>(data, out + id * N);
}

__global__ void number(int *to) { to[threadIdx.x] += threadIdx.x; }  // <- stream-race
void each_waits_for_its_own_stream(int id) {
    number<<<1, N, 0, streams[id]>>>(out);
    cudaStreamSynchronize(streams[id]);
}

__global__ void answer(int *to) { *to = 42; }  // <- stream-race
void reads_what_the_other_waited_for(int id) {
    if (id == 0) answer<<<1, 1>>>(managed), cudaDeviceSynchronize();
    else printf("%d\n", *managed);  // <- stream-race
}

// The second upload comes between the first and its use.
__global__ void late(const int *from, int *to) { to[threadIdx.x] = *from; }  // <- stream-race
void *intrude(void *) {
    int value = 8;
    at_step(1);
    cudaMemcpy(data, &value, sizeof value, cudaMemcpyHostToDevice);  // <- stream-race
    step++;
    return nullptr;
}
void overwritten_before_use() {
    int value = 7;
    pthread_t thread;
    step = 0;
    pthread_create(&thread, nullptr, intrude, nullptr);
    at_step(0);
    cudaMemcpy(data, &value, sizeof value, cudaMemcpyHostToDevice);
    step++;
    at_step(2);
    late<<<1, N>>>(data, out);
    pthread_join(thread, nullptr);
    cudaDeviceSynchronize();
}

__global__ void promised(int *to) { to[threadIdx.x]++; }  // <- stream-race
void promise_kept_too_early() {
    std::promise<void> done;
    std::future<void> future = done.get_future();
    in_turn([&](int id) {
        id == 0 ? done.set_value() : future.wait();
        promised<<<1, N, 0, streams[id]>>>(out);
        cudaStreamSynchronize(streams[id]);
    });
}

// The threads share only one word, at the end of a large launch and of a large fill.
constexpr int LARGE = 1 << 15;
int *large;
__global__ void produce_far(int *to, int id) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    to[id ? 2 * LARGE - 2 - at : at] = id + 1;  // <- stream-race
}
__global__ void consume_far(const int *from, int *to) { *to = *from; }  // <- stream-race
void far_into_a_launch(int id) {
    produce_far<<<LARGE / 256, 256>>>(large, id);
    consume_far<<<1, 1>>>(large + LARGE - 1, out + id);
}
__global__ void read_far(const int *from, int *to) { *to = *from; }  // <- stream-race
void far_into_a_fill(int id) {
    for (int i = 0; id == 0 && i < LARGE; i++) large[i] = i * i % 7;  // <- stream-race
    if (id == 1) read_far<<<1, 1>>>(large + LARGE - 1, out);
}

int main() {
    cudaMalloc(&data, N * sizeof(int));
    cudaMalloc(&out, 2 * N * sizeof(int));
    cudaMallocManaged(&managed, sizeof(int));
    for (auto &stream : streams) cudaStreamCreate(&stream);
    in_turn(scratch_between_kernels);
    in_turn(one_sum);
    in_turn(lock_around_upload_only);
    in_turn(each_waits_for_its_own_stream);
    in_turn(reads_what_the_other_waited_for);
    cudaMallocManaged(&large, 2 * LARGE * sizeof(int));
    in_turn(far_into_a_launch);
    in_turn(far_into_a_fill);
    overwritten_before_use();
    promise_kept_too_early();
    for (auto &stream : streams) cudaStreamDestroy(stream);
    cudaFree(data), cudaFree(out), cudaFree(managed), cudaFree(large);
}
