/* cudnn.h: only says that cuDNN is not supported. A program that uses none of it still builds. */
#pragma once
#warning "cuemu does not support cuDNN; whatever this header would declare is missing"
