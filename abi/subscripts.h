/* subscripts.h: what the compiler tells the machine about a subscript on a row of an array or on a
 * member of a struct. A descriptor holds no pointers, so that it can travel as metadata. */
#ifndef CUEMU_ABI_SUBSCRIPTS_H
#define CUEMU_ABI_SUBSCRIPTS_H
#include <stdint.h>

typedef struct {
  char name[48];
  uint64_t offset, size;
  uint64_t element_size; /* 0 unless it is an array */
} CuemuMember;

typedef struct {
  uint64_t length, stride;  /* of the array that is subscripted, in elements; of one, in bytes */
  uint8_t is_row;           /* the array is an element of another array */
  uint8_t is_in_library;    /* a library's function returns the element, as std::array's [] does */
  uint16_t through_pointer; /* the subscript is on a pointer variable that the array was given to */
  uint16_t member;          /* which of `members` is the array, or has it as a row */
  uint16_t member_count;    /* 0 if it is no member, or the struct's declaration is unknown */
  CuemuMember members[];
} CuemuSubscript;

/* An access goes through `index`, which is outside the length. That element lies `offset` bytes
 * from `origin`, or from the start of the variable `local` if that is not 0. `written_at` is the
 * site of a subscript on another line, `site` itself if that returns the element, or else 0. */
void cuemu_subscript_fault(const CuemuSubscript *subscript, int64_t index, const char *origin,
                           int64_t offset, uint32_t local, uint32_t site, uint32_t written_at);
/* The same for an axis of a Python array. A negative index has had the length added to it. */
void cuemu_index_fault(int64_t index, uint64_t length, uint32_t axis, const char *origin,
                       int64_t offset, uint32_t local, uint32_t site);

#endif
