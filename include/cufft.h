/* cufft.h: only says that cuFFT is not supported. A program that uses none of it still builds. */
#pragma once
#warning "cuemu does not support cuFFT; whatever this header would declare is missing"
