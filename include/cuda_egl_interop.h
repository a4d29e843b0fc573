/* cuda_egl_interop.h: see cuda_gl_interop.h. */
#include "cuda_gl_interop.h"
