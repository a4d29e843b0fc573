/* identity.h: what the emulated device says of itself, to programs and through nvidia-smi. */
#ifndef CUEMU_IDENTITY_H
#define CUEMU_IDENTITY_H

#define DEVICE_NAME "cuemu CPU emulator"
/* A UUID starts with these bytes, and its last byte is the device's number. */
#define DEVICE_UUID "cuemu device"

enum { DEVICE_MAJOR = 9, DEVICE_MINOR = 0, DEVICE_CUDA_VERSION = 13000 };

#endif
