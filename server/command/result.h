/* A command's answer. */
#pragma once

#include "core/buffer.h"
#include <jansson.h>

enum { VX_RESULT_LINE_SIZE = 2048 };

typedef struct vx_call_result {
    vx_err err;
    vx_writer text;       /* lines for people, safe for a terminal; or the error's message */
    json_t *json;         /* the same for programs; {"error", "message"} after a failure */
    vx_writer json_text;  /* a list comes like this instead, as vx_reply_write_json() has it */
    bool stops_server;    /* the host is asked to shut down */
    uint64_t done, total; /* how far a waiting call has come, if it can tell */
} vx_call_result;

/* Appends `json` in the form that a player gets, or the operator. */
void vx_reply_write_json(vx_writer *out, const json_t *json, bool for_player);

/* Replaces what the result held with `err` and the current error message. */
void vx_call_result_fail(vx_call_result *result, vx_err err);
void vx_call_result_free(vx_call_result *result);
