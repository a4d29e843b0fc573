#include "emu/check/causes/unwritten.h"

static bool updates(const CuemuSite *site) {
  return site->access == ACCESS_ATOMIC_WRITE ||
         (site->context.store && !(site->context.traits & UPDATE_FROM_NEIGHBOUR));
}

/* A histogram's bin that no atomic has hit is as uncleared as the others. */
static bool has_atomics_on(const CuemuModule *module, uint32_t variable) {
  for (uint32_t site = 1; module && variable && site < module->site_count; site++)
    if (module->sites[site].variable == variable &&
        module->sites[site].access == ACCESS_ATOMIC_WRITE)
      return true;
  return false;
}

static void explain_accumulator(Finding *finding, const UnwrittenRead *read) {
  /* The faulty updates count as writes too, and may have reached every element. */
  Phrase part = read->written && read->written < read->length
                    ? phrase_of("; the block had set only %llu of the array's %llu elements",
                                (unsigned long long)read->written, (unsigned long long)read->length)
                    : (Phrase){""};
  finding_explain(finding, CAUSE_UNCLEARED_ACCUMULATOR, "%s has no starting value%s", read->element,
                  part.text);
  if (!read->is_shared)
    finding->help = "cudaMalloc does not clear memory; set the starting value with cudaMemset or "
                    "cudaMemcpy before the launch";
  else if (read->length > read->threads)
    finding->help =
        "the array has more elements than the block has threads; set them all in a loop "
        "that steps by the block's size, and call __syncthreads() before the first update";
  else
    finding->help = "shared memory starts as garbage in every block; set the starting value, and "
                    "call __syncthreads(), before the first update";
}

static void explain_short_fill(Finding *finding, const UnwrittenRead *read, bool accumulates) {
  unsigned long long count = read->count_as_bytes;
  finding_explain(finding, accumulates ? CAUSE_UNCLEARED_ACCUMULATOR : CAUSE_SIZE_IN_ELEMENTS,
                  "%s has no starting value; the allocation has %llu elements, and only its first "
                  "%llu bytes were written",
                  read->element, count, count);
  finding->help = "cudaMemcpy and cudaMemset count bytes; if one of them fills it, multiply the "
                  "number of elements by sizeof their type; else write the rest too";
}

void explain_unwritten(Finding *finding, const UnwrittenRead *read) {
  bool accumulates = read->follows_atomic || updates(read->site) ||
                     has_atomics_on(read->module, read->site->variable);
  if (read->count_as_bytes) {
    explain_short_fill(finding, read, accumulates);
  } else if (accumulates) {
    explain_accumulator(finding, read);
  } else if (read->written && read->written < read->length) {
    finding_explain(finding, CAUSE_PARTLY_WRITTEN,
                    "the block had written %llu of the array's %llu elements, but not %s",
                    (unsigned long long)read->written, (unsigned long long)read->length,
                    read->element);
    finding->help =
        "if the index is right, write this element too, such as a halo or the part "
        "beyond the end of the input; else keep the read to the elements that are written";
  }
}
