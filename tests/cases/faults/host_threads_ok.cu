// Every way for one host thread to hand device memory to another, and sharing that needs no order.
// flags: -std=c++20
#include <atomic>
#include <barrier>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <latch>
#include <mutex>
#include <semaphore.h>
#include <semaphore>
#include <shared_mutex>
#include <thread>
#include <unistd.h>

constexpr int N = 32;
int *managed, *data, *out;
cudaStream_t streams[2];
__constant__ int table[2];

__global__ void add_one(int *to) { to[threadIdx.x]++; }
__global__ void look_up(int *to) { to[threadIdx.x] = table[threadIdx.x % 2]; }
__global__ void copy(const int *from, int *to) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void through_scratch(int *scratch, int *to, int id) {
    scratch[threadIdx.x] = id + 1;
    __syncthreads();
    to[threadIdx.x] = scratch[N - 1 - threadIdx.x];
}

void use(int id) {
    managed[0]++;
    add_one<<<1, N, 0, streams[id]>>>(managed);
    cudaStreamSynchronize(streams[id]);
    managed[0]++;
}

template <class Work> void both(Work work) {
    std::thread second(work, 1), first(work, 0);
    second.join();
    first.join();
}

template <class Signal, class Wait> void hand_over(Signal signal, Wait wait) {
    both([&](int id) {
        if (id == 1) wait();
        use(id);
        if (id == 0) signal();
    });
}

void standard_library() {
    std::mutex mutex;
    both([&](int id) { std::lock_guard hold(mutex); use(id); });
    std::shared_mutex shared;
    both([&](int id) { std::unique_lock hold(shared); use(id); });
    std::condition_variable changed;
    bool ready = false;
    hand_over([&] { std::lock_guard hold(mutex); ready = true; changed.notify_one(); },
              [&] { std::unique_lock hold(mutex); changed.wait(hold, [&] { return ready; }); });
    std::atomic<int> flag{0};
    hand_over([&] { flag = 1; flag.notify_one(); }, [&] { flag.wait(0); });
    std::promise<void> promise;
    auto future = promise.get_future();
    hand_over([&] { promise.set_value(); }, [&] { future.get(); });
    std::binary_semaphore semaphore(0);
    hand_over([&] { semaphore.release(); }, [&] { semaphore.acquire(); });
    std::latch latch(1);
    hand_over([&] { latch.count_down(); }, [&] { latch.wait(); });
    std::barrier barrier(2);
    hand_over([&] { barrier.arrive_and_wait(); }, [&] { barrier.arrive_and_wait(); });
    std::async(std::launch::async, use, 0).get();
    use(1);
    std::once_flag once;
    both([&](int id) { std::call_once(once, use, id); out[id] = managed[1]; });
    both([&](int id) { static int first = (use(id), id); out[id] = managed[1] + first; });
}

void posix_and_unseen() {
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    hand_over([&] { sem_post(&semaphore); }, [&] { sem_wait(&semaphore); });
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, 2);
    hand_over([&] { pthread_barrier_wait(&barrier); }, [&] { pthread_barrier_wait(&barrier); });
    volatile bool flag = false;
    hand_over([&] { flag = true; }, [&] { while (!flag) usleep(100); });
    int ends[2];
    char byte;
    if (pipe(ends)) return;
    hand_over([&] { return write(ends[1], "", 1); }, [&] { return read(ends[0], &byte, 1); });
    pthread_t thread;
    pthread_create(&thread, nullptr, [](void *) -> void * { use(0), pthread_exit(nullptr); }, nullptr);
    pthread_join(thread, nullptr);
    use(1);
}

void through_the_device() {
    static std::atomic<bool> called;
    both([](int id) {
        if (id == 1) {
            while (!called) usleep(100);
            return use(1);
        }
        add_one<<<1, N, 0, streams[0]>>>(managed);
        cudaLaunchHostFunc(streams[0], [](void *) { called = true; }, nullptr);
    });
    cudaMemset(data, 0, N * sizeof(int));
    both([](int id) {
        int seen = 0;
        if (id == 0) use(0), add_one<<<1, 1>>>(data);
        while (!seen) cudaMemcpy(&seen, data, sizeof seen, cudaMemcpyDeviceToHost);
        if (id == 1) use(1);
    });
}

void upload_table(int value) {
    int values[2] = {value, value};
    cudaMemcpyToSymbol(table, values, sizeof values);
}

void sharing_one_stream() {
    both([](int) { add_one<<<1, N>>>(data), add_one<<<1, N>>>(data); });
    both([](int id) { upload_table(3), look_up<<<1, N>>>(out + id * N); });
    both([](int id) { through_scratch<<<1, N>>>(data, out + id * N, id); });
    // Both threads upload the two elements at which their halves meet.
    static int halves[2 * N];
    for (int i = 0; i < 2 * N; i++) halves[i] = i;
    both([](int id) {
        int from = id * (N - 2);
        cudaMemcpy(data + from, halves + from, (N + 2) * sizeof(int), cudaMemcpyHostToDevice);
        copy<<<1, N>>>(data + from, out + id * N);
    });
    // One thread changes a setting while the other goes on launching.
    upload_table(4);
    std::thread tuner([] { for (int i = 0; i < 4; i++) upload_table(i); });
    for (int i = 0; i < 4; i++) look_up<<<1, N>>>(out);
    tuner.join();
}

int main() {
    cudaMallocManaged(&managed, N * sizeof(int));
    cudaMallocManaged(&out, 2 * N * sizeof(int));
    cudaMalloc(&data, 2 * N * sizeof(int));
    for (int i = 0; i < N; i++) managed[i] = 0;
    for (auto &stream : streams) cudaStreamCreate(&stream);
    standard_library();
    posix_and_unseen();
    through_the_device();
    sharing_one_stream();
    cudaDeviceSynchronize();
    printf("%d\n", managed[1]);
    for (auto &stream : streams) cudaStreamDestroy(stream);
    cudaFree(data), cudaFree(out), cudaFree(managed);
}
