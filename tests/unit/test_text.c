#include "base/text.h"
#include "tests/unit/files.h"
#include <criterion/criterion.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

Test(text, a_byte_order_mark_is_dropped) {
  size_t length;
  cr_assert_str_eq(text_read(FILE_WITH("\xef\xbb\xbfint"), &length), "int");
  cr_assert_eq(length, 3);
}

Test(text, utf16_of_either_byte_order_becomes_utf8) {
  cr_assert_str_eq(text_read(FILE_WITH("\xff\xfex\0\xe9\0"), NULL), "x\u00e9");
  cr_assert_str_eq(text_read(FILE_WITH("\xfe\xff\0x\0\xe9"), NULL), "x\u00e9");
}

Test(text, utf16_that_is_cut_short_is_refused) {
  cr_assert_null(text_read(FILE_WITH("\xff\xfex\0y"), NULL));
  cr_assert_eq(errno, EILSEQ);
}

Test(text, what_is_not_utf8_is_read_as_latin1) {
  cr_assert_str_eq(text_as_utf8("caf\xe9"), "caf\u00e9");
  cr_assert_str_eq(text_as_utf8("caf\u00e9"), "caf\u00e9");
}

Test(text, settings_lose_a_word_processors_typography) {
  cr_assert_str_eq(text_read_plain(FILE_WITH("a\u00a0\u201cb\u201d\r\n\u2018c\u2019\r")),
                   "a \"b\"\n'c'\n");
}

Test(text, lines_may_end_in_any_way) {
  const char *path = FILE_WITH("one\r\ntwo\rthree\nfour");
  cr_assert_str_eq(text_read_line(path, 2), "two");
  cr_assert_str_eq(text_read_line(path, 4), "four");
  cr_assert_null(text_read_line(path, 5));
  cr_assert_null(text_read_line(path, 0));
}

Test(text, a_file_is_read_whole_around_the_size_of_a_buffer) {
  static char bytes[BUFSIZ + 1];
  memset(bytes, 'x', sizeof bytes);
  for (size_t size = BUFSIZ - 1, length; size <= sizeof bytes; size++) {
    cr_assert_eq(strlen(text_read(os_file_in_memory(bytes, size), &length)), size);
    cr_assert_eq(length, size);
  }
}
