#include "base/array.h"
#include <criterion/criterion.h>

typedef ARRAY_OF(size_t) Numbers;

Test(array, keeps_its_items_as_it_grows) {
  Numbers numbers = {0};
  for (size_t i = 0; i < 1000; i++) ARRAY_APPEND(&numbers, i * i);
  size_t visited = 0, wrong = 0;
  ARRAY_EACH(number, &numbers) {
    wrong += *number != visited * visited;
    visited++;
  }
  cr_assert_eq(visited, 1000);
  cr_assert_eq(wrong, 0);
  ARRAY_CLEAR(&numbers);
}

Test(array, reserved_room_is_filled_without_moving) {
  Numbers numbers = {0};
  ARRAY_RESERVE(&numbers, 100);
  cr_assert_eq(numbers.count, 0);
  size_t capacity = numbers.capacity;
  for (size_t i = 0; i < 100; i++) ARRAY_APPEND(&numbers, i);
  cr_assert_eq(numbers.capacity, capacity);
  ARRAY_CLEAR(&numbers);
}

Test(array, is_empty_and_usable_after_clearing) {
  Numbers numbers = {0};
  ARRAY_APPEND(&numbers, 1);
  ARRAY_CLEAR(&numbers);
  ARRAY_EACH(number, &numbers) cr_assert_fail("%zu is left", *number);
  ARRAY_APPEND(&numbers, 2);
  cr_assert(numbers.count == 1 && numbers.items[0] == 2);
  ARRAY_CLEAR(&numbers);
}

Test(array, a_new_item_may_be_computed_from_the_array) {
  Numbers numbers = {0};
  ARRAY_APPEND(&numbers, 1);
  while (numbers.count < 20) ARRAY_APPEND(&numbers, 2 * numbers.items[numbers.count - 1]);
  cr_assert_eq(numbers.items[19], 1 << 19);
  ARRAY_CLEAR(&numbers);
}
