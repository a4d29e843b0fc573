/* nccl.h: only says that NCCL is not supported. A program that uses none of it still builds. */
#pragma once
#warning "cuemu does not support NCCL; whatever this header would declare is missing"
