#include "tools/recording/container.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum { BUFFER_BYTES = 1 << 17, GZIP_WINDOW = 16 + MAX_WBITS, ZSTD_LEVEL = 1 };

typedef struct {
  FILE *file;
  const char **problem;
  ZSTD_DStream *zstd; /* NULL for gzip */
  z_stream gzip;
  bool ended;
  ZSTD_inBuffer in;
  unsigned char bytes[BUFFER_BYTES];
} Decoder;

static void refill(Decoder *decoder) {
  size_t count = fread(decoder->bytes, 1, sizeof decoder->bytes, decoder->file);
  decoder->in = (ZSTD_inBuffer){decoder->bytes, count, 0};
}

/* These two return false if the stream is damaged. */
static bool decode_zstd(Decoder *decoder, ZSTD_outBuffer *out) {
  size_t result = ZSTD_decompressStream(decoder->zstd, out, &decoder->in);
  decoder->ended = result == 0;
  return !ZSTD_isError(result);
}

static bool decode_gzip(Decoder *decoder, ZSTD_outBuffer *out) {
  z_stream *gzip = &decoder->gzip;
  gzip->next_in = decoder->bytes + decoder->in.pos;
  gzip->avail_in = decoder->in.size - decoder->in.pos;
  gzip->next_out = out->dst;
  gzip->avail_out = out->size;
  int result = inflate(gzip, Z_NO_FLUSH);
  decoder->in.pos = decoder->in.size - gzip->avail_in;
  out->pos = out->size - gzip->avail_out;
  decoder->ended = result == Z_STREAM_END;
  return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR;
}

static ssize_t decode(void *cookie, char *bytes, size_t size) {
  Decoder *decoder = cookie;
  ZSTD_outBuffer out = {bytes, MIN(size, (size_t)G_MAXINT), 0};
  while (!out.pos && !*decoder->problem) {
    if (decoder->in.pos == decoder->in.size) refill(decoder);
    if (decoder->ended && !decoder->in.size) return 0;
    if (decoder->ended)
      *decoder->problem = "is damaged: other bytes follow its end";
    else if (!(decoder->zstd ? decode_zstd : decode_gzip)(decoder, &out))
      *decoder->problem = "is damaged: its checksum or its compression is wrong";
    else if (!out.pos && !decoder->in.size && !decoder->ended)
      *decoder->problem = "is truncated: it ends in the middle";
  }
  return *decoder->problem ? -1 : (ssize_t)out.pos;
}

static int close_decoder(void *cookie) {
  Decoder *decoder = cookie;
  if (decoder->zstd)
    ZSTD_freeDStream(decoder->zstd);
  else
    inflateEnd(&decoder->gzip);
  fclose(decoder->file);
  g_free(decoder);
  return 0;
}

FILE *container_read(FILE *file, const char **problem) {
  Decoder *decoder = g_new0(Decoder, 1);
  decoder->file = file;
  decoder->problem = problem;
  refill(decoder);
  if (memcmp(decoder->bytes, "\x28\xb5\x2f\xfd", 4) == 0)
    decoder->zstd = ZSTD_createDStream();
  else if (memcmp(decoder->bytes, "\x1f\x8b", 2) != 0)
    *problem =
        decoder->in.size ? "is not a cuemu recording" : "is empty, and not a cuemu recording";
  else if (inflateInit2(&decoder->gzip, GZIP_WINDOW) != Z_OK)
    *problem = "cannot be read for lack of memory";
  return fopencookie(decoder, "r", (cookie_io_functions_t){.read = decode, .close = close_decoder});
}

struct Draft {
  char *path;
  FILE *file;
  ZSTD_CStream *zstd;
};

static char *unfinished; /* there is one draft at a time */

static void discard(void) {
  if (unfinished) unlink(unfinished);
}

static void discard_and_die(int number) {
  discard();
  signal(number, SIG_DFL);
  raise(number);
}

_Noreturn static void cannot_write(const Draft *draft) {
  fail("cannot write '%s': %s", draft->path, g_strerror(errno));
}

Draft *draft_new(const char *path, bool compressed) {
  Draft *draft = g_new0(Draft, 1);
  draft->path = g_strdup(path);
  if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    fail("cannot write '%s': it is not an ordinary file", path);
  char *name = g_strconcat(path, ".XXXXXX.part", NULL);
  int descriptor = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor < 0 || !(draft->file = fdopen(descriptor, "w"))) cannot_write(draft);
  unfinished = name;
  atexit(discard);
  const int interrupts[] = {SIGHUP, SIGINT, SIGTERM};
  for (size_t i = 0; i < COUNT_OF(interrupts); i++)
    if (signal(interrupts[i], discard_and_die) == SIG_IGN) signal(interrupts[i], SIG_IGN);
  if (!compressed) return draft;
  draft->zstd = ZSTD_createCStream();
  ZSTD_CCtx_setParameter(draft->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
  ZSTD_CCtx_setParameter(draft->zstd, ZSTD_c_checksumFlag, 1);
  return draft;
}

static void put(Draft *draft, const void *bytes, size_t size) {
  if (fwrite(bytes, 1, size, draft->file) != size) cannot_write(draft);
}

static void encode(Draft *draft, ZSTD_inBuffer in, ZSTD_EndDirective directive) {
  static char bytes[BUFFER_BYTES];
  size_t left;
  do {
    ZSTD_outBuffer out = {bytes, sizeof bytes, 0};
    left = ZSTD_compressStream2(draft->zstd, &out, &in, directive);
    if (ZSTD_isError(left)) fail("cannot compress '%s': %s", draft->path, ZSTD_getErrorName(left));
    put(draft, bytes, out.pos);
  } while (directive == ZSTD_e_end ? left : in.pos < in.size);
}

void draft_write(Draft *draft, const void *bytes, size_t size) {
  if (draft->zstd)
    encode(draft, (ZSTD_inBuffer){bytes, size, 0}, ZSTD_e_continue);
  else
    put(draft, bytes, size);
}

void draft_finish(Draft *draft, int mode) {
  if (draft->zstd) encode(draft, (ZSTD_inBuffer){"", 0, 0}, ZSTD_e_end);
  mode_t mask = umask(0);
  umask(mask);
  int descriptor = fileno(draft->file);
  if (fflush(draft->file) != 0 || fchmod(descriptor, mode & ~mask) != 0 || fsync(descriptor) != 0 ||
      fclose(draft->file) != 0 || g_rename(unfinished, draft->path) != 0)
    cannot_write(draft);
  unfinished = NULL;
  ZSTD_freeCStream(draft->zstd);
  g_free(draft->path);
  g_free(draft);
}
