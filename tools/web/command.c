#include "web/command.h"

#include <jansson.h>
#include <microhttpd.h>

#include "web/parse.h"

static void add_text(vx_web_answer *answer) {
    json_t *text = json_string(answer->text);
    char *quoted = json_dumps(text, JSON_ENCODE_ANY);
    char *both = vx_format("{\"text\": %s, \"json\": %s}", quoted ? quoted : "\"\"", answer->json);
    free(answer->json);
    answer->json = both;
    free(quoted);
    json_decref(text);
}

void vx_web_run_command(vx_web_request *request) {
    vx_web_command command;
    if (vx_web_parse_command(vx_writer_bytes(&request->body), &command)) {
        vx_web_reply_error(request, MHD_HTTP_BAD_REQUEST, "%s", vx_error_message());
    } else {
        vx_web_answer answer = vx_web_ask(request->site->socket_dir, request->token, command.world,
                                          (const char *const *)command.words, command.count);
        if (command.wants_text && answer.status == MHD_HTTP_OK)
            add_text(&answer);
        vx_web_reply_answer(request, &answer);
        vx_web_answer_free(&answer);
    }
    vx_web_command_free(&command);
}
