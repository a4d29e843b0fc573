// The OpenCL twin of empty.cu.
__kernel void empty() {}
