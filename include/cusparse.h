/* cusparse.h: only says that cuSPARSE is not supported. A program that uses none of it still
 * builds. */
#pragma once
#warning "cuemu does not support cuSPARSE; whatever this header would declare is missing"
