/* nvrtc.h: only says that NVRTC is not supported. A program that uses none of it still builds. */
#pragma once
#warning "cuemu does not support NVRTC; whatever this header would declare is missing"
