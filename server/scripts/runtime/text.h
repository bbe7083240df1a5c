/* Texts for players as scripts give them: strings, and the Translated values that t() makes. */
#pragma once

#include "server/scripts/runtime/bind.h"

/* The phrase of a Translated, which lasts as long as the value. Empty for any other value. */
vx_bytes vx_js_phrase_of(JSValueConst value);
/* These two make a Translated, and may give an exception. */
JSValue vx_js_new_phrase(vx_script *script, vx_bytes phrase);
JSValue vx_js_new_translated(vx_script *script, const char *mod, const char *source);

/* Appends the phrase of a Translated, or of a string of up to `max_size` bytes, which is at most
 * VX_MAX_NOTICE. It runs none of the mod's code, and neither does the next. */
vx_err vx_js_phrase(vx_js_call *call, JSValueConst value, const char *what, size_t max_size,
                    vx_writer *out);
/* Like vx_js_string(), but it also takes a Translated, which it puts into the language of `reader`
 * and cuts to fit. Without a reader that is the language of the mod that made it. */
vx_err vx_js_text(vx_js_call *call, JSValueConst value, const char *what, const vx_avatar *reader,
                  char *text, size_t capacity);
vx_err vx_js_text_in(vx_js_call *call, JSValueConst value, const char *what, const char *language,
                     char *text, size_t capacity);
/* The same with whatever is not printable spelt out. A line feed stays only if `lines` is set. */
vx_err vx_js_shown_text(vx_js_call *call, JSValueConst value, const char *what,
                        const vx_avatar *reader, bool lines, char *text, size_t capacity);
