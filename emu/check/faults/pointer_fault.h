/* pointer_fault.h: why a pointer is not one that its user may follow.
 *
 * Each function adds the cause and the help to an open finding, whose first place is the access. */
#ifndef CUEMU_CHECK_FAULTS_POINTER_FAULT_H
#define CUEMU_CHECK_FAULTS_POINTER_FAULT_H
#include "emu/report/finding.h"

/* The launch whose thread follows a pointer. */
typedef struct {
  const TaskRecord *launch;
  const CuemuKernel *kernel;
  const char *parameters;
} PointerSource;

/* For a pointer to the host's memory, or to none. */
void explain_bad_pointer(Finding *finding, const Object *object, const PointerSource *source);
void explain_use_after_free(Finding *finding, const Region *region);
/* `user` is NULL for the host's own code. */
void explain_freed_before(Finding *finding, const CuemuSite *freed_at, const TaskRecord *user);
void explain_device_memory_on_host(Finding *finding, Region *region);
void explain_misalignment(Finding *finding, const Object *object, const char *address,
                          uint32_t alignment);
/* For a read of memory that nothing has written. The two are its Region's, and may be NULL. */
void explain_failed_writer(Finding *finding, const FailedCall *call, const CuemuSite *host_write);

/* An allocation that has given the program a null pointer. */
typedef struct {
  const char *call; /* NULL if there has been none */
  const CuemuSite *site;
  uint64_t bytes;
  bool on_device; /* malloc or new in a kernel */
} NullAllocation;

void null_allocation_note(NullAllocation allocation);
NullAllocation null_allocation_last(bool on_device);

#endif
