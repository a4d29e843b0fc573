/* cusolverDn.h: only says that cuSOLVER is not supported. A program that uses none of it still
 * builds. */
#pragma once
#warning "cuemu does not support cuSOLVER; whatever this header would declare is missing"
