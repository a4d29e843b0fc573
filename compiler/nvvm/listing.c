/* A listing's last line has a digest of its PTX, and its relocatable code in base 64. */
#include "compiler/nvvm/listing.h"
#include "abi/module_file.h"
#include "compiler/fail.h"
#include <glib.h>
#include <string.h>

#define CODE_START "// cuemu runs this IR: "

/* White space does not count, since editors and Numba change it. */
static char *digest_of(const char *text, const char *end) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  for (; text < end; text++)
    if (!g_ascii_isspace(*text)) g_checksum_update(sum, (const guchar *)text, 1);
  return g_strdup(g_checksum_get_string(sum));
}

char *listing_of(const char *ptx, const char *code) {
  g_autofree char *shown = g_strconcat(LISTING_START "\n", ptx, NULL),
                  *digest = digest_of(shown, shown + strlen(shown)),
                  *encoded = g_base64_encode((const guchar *)code, strlen(code));
  return g_strconcat(shown, CODE_START, digest, " ", encoded, "\n", NULL);
}

/* Returns the end of the listing. */
static const char *append_code(GString *code, const char *listing) {
  const char *last_line = strstr(listing, CODE_START);
  if (!last_line)
    fail("cuemu cannot run PTX, and this text lacks the IR that it would run instead; "
         "Numba's compile_ptx gives both");
  g_autofree char *digest = digest_of(listing, last_line);
  const char *stated = last_line + strlen(CODE_START), *end = stated + strcspn(stated, "\n");
  if (!g_str_has_prefix(stated, digest))
    fail("this PTX was edited, and cuemu can run only the IR that it was made from");
  g_autofree char *encoded =
      g_strndup(stated + strlen(digest), (size_t)(end - stated) - strlen(digest));
  gsize length;
  g_autofree guchar *decoded = g_base64_decode(encoded, &length);
  g_string_append_len(code, (const char *)decoded, (gssize)length);
  return end;
}

char *without_listings(const char *text) {
  GString *code = g_string_new(NULL);
  while (*text) {
    if (g_str_has_prefix(text, LISTING_START)) text = append_code(code, text);
    size_t length = strcspn(text, "\n");
    length += text[length] == '\n';
    g_string_append_len(code, text, (gssize)length);
    text += length;
  }
  return g_string_free(code, false);
}
