/* npp.h: only says that NPP is not supported. A program that uses none of it still builds. */
#pragma once
#warning "cuemu does not support NPP; whatever this header would declare is missing"
