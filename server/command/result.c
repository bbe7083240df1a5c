#include "server/command/result.h"

#include "core/number.h"
#include "core/text.h"

void vx_reply_write_json(vx_writer *out, const json_t *json, bool for_player) {
    char *text = vx_json_format(json, for_player ? VX_JSON_COMPACT : VX_JSON_ASCII);
    vx_write_raw(out, text, strlen(text));
    free(text);
}

void vx_call_result_free(vx_call_result *result) {
    vx_writer_free(&result->json_text);
    vx_writer_free(&result->text);
    json_decref(result->json);
    *result = (vx_call_result){0};
}

void vx_call_result_fail(vx_call_result *result, vx_err err) {
    char message[VX_RESULT_LINE_SIZE];
    vx_text_escape(message, sizeof message, vx_error_message());
    vx_call_result_free(result);
    result->err = err;
    result->json = json_pack("{ss ss}", "error", vx_error_name(err), "message", message);
    vx_write_raw(&result->text, message, strlen(message));
}
