/* cuda_gl_interop.h: only says that graphics interop is not supported. A program that uses none of
 * it still builds. */
#pragma once
#warning "cuemu does not support graphics interop; whatever this header would declare is missing"
