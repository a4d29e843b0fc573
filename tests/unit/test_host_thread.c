#include "runtime/core/host_thread.h"
#include <criterion/criterion.h>
#include <pthread.h>

static cudaError_t seen_at_start, seen_at_end;

static void look_at_end(void *unused) {
  (void)unused;
  seen_at_end = host_thread()->last_error;
}

static void *fail_and_end(void *unused) {
  pthread_key_t key;
  seen_at_start = host_thread()->last_error;
  host_thread()->last_error = cudaErrorInvalidDevice;
  pthread_key_create(&key, look_at_end);
  pthread_setspecific(key, &seen_at_end);
  return unused;
}

Test(host_thread, state_is_private_and_outlasts_the_programs_destructors) {
  pthread_t thread;
  host_thread()->last_error = cudaErrorInvalidValue;
  cr_assert_eq(pthread_create(&thread, NULL, fail_and_end, NULL), 0);
  pthread_join(thread, NULL);
  cr_assert_eq(seen_at_start, cudaSuccess);
  cr_assert_eq(seen_at_end, cudaErrorInvalidDevice);
  cr_assert_eq(host_thread()->last_error, cudaErrorInvalidValue);
}
