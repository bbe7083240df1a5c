/* A script's value as the text that storage keeps. That is JSON. If the value holds what JSON
 * lacks, the text starts with ~, and such parts are strings that start with ~ too: "~undefined",
 * "~-0", "~BigInt:12", "~Date:MS", "~Uint8Array:BASE64". A string's own first ~ is doubled. */
#pragma once

#include "server/scripts/runtime/bind.h"

/* Fails for what would come back as something else. It may run the mod's code. The caller frees
 * the text with js_free(). */
vx_err vx_js_encode_stored(vx_js_call *call, JSValueConst value, const char *what, char **text);
/* A new value, or an exception. */
JSValue vx_js_decode_stored(JSContext *js, const char *text, const char *what);
/* The same for the value of a mod's datum on a block. It is undefined if that is empty. */
JSValue vx_js_new_block_value(JSContext *js, vx_bytes value);
