/* A text that is put into words only when its reader's language is known. It is a run of bytes
 * without pointers, so it can be copied, kept, and passed from one mod to another. Only the
 * functions here may make one; it never comes from a file or a client. */
#pragma once

#include "core/buffer.h"
#include "server/assets/locales.h"

enum { VX_MAX_PHRASE_BYTES = 4096, VX_MAX_PHRASE_VALUES = 16, VX_MAX_PHRASE_DEPTH = 8 };

/* Each appends one phrase. */
void vx_write_plain_phrase(vx_writer *out, const char *text);
void vx_write_number_phrase(vx_writer *out, double number);
/* `values` is up to VX_MAX_PHRASE_VALUES pairs: a placeholder's name as a string, and a phrase as a
 * blob. VX_ERR_LIMIT if it would be too large or too deep. */
vx_err vx_write_translated_phrase(vx_writer *out, const char *mod, const char *source,
                                  vx_bytes values);

/* Cut at a whole character if it does not fit. `locales` may be NULL. */
void vx_phrase_render(const vx_locales *locales, vx_bytes phrase, const char *language, char *out,
                      size_t capacity);
/* The same with whatever is not printable spelt out. A line feed stays only if `lines` is set. */
void vx_phrase_show(const vx_locales *locales, vx_bytes phrase, const char *language, bool lines,
                    char *out, size_t capacity);
