// Local variables that are used after their block or their function has ended.
// flags: -w
struct View {
    int *data;
};

__device__ int *array_of(int x) {
    int table[2] = {x, x};
    return table;
}
__device__ const int &larger(int a, int b) { return a > b ? a : b; }
__device__ View scalar_of(int x) {
    int value = x;
    return View{&value};
}
__device__ auto counter(int start) {
    int count = start;
    return [&] { return ++count; };  // <- local-oob
}
__device__ __noinline__ int first(const int *values) {
    return values[0];  // <- local-oob
}

__global__ void after_return(int *out, int one) {
    out[0] = array_of(one)[one];  // <- local-oob
    out[1] = larger(one, 2);      // <- local-oob
    *scalar_of(one).data = 2;     // <- local-oob
    out[2] = counter(one)();
    out[3] = first(array_of(one));
}

__global__ void after_block(int *out, int one) {
    int *p, *q = out;
    {
        int value = one;
        p = &value;
    }
    out[0] = *p;  // <- local-oob
    if (one) {
        int spare[4] = {1, 2, 3, 4};
        q = spare;
    }
    out[1] = q[one];  // <- local-oob
    for (int i = 0; i < 2; i++) {
        int pair[2] = {i, i};
        p = pair;
    }
    p[one] = 0;  // <- local-oob
}

int main() {
    int *out;
    cudaMalloc(&out, 4 * sizeof(int));
    after_return<<<1, 1>>>(out, 1);
    after_block<<<1, 1>>>(out, 1);
    cudaFree(out);
}
