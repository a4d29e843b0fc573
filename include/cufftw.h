/* cufftw.h: only says that it is not supported. A program that uses none of it still builds. */
#pragma once
#warning "cuemu does not support cuFFTW; whatever this header would declare is missing"
