#include "web/request.h"

#include <microhttpd.h>
#include <stdarg.h>
#include <stdio.h>

const char *vx_web_header(const vx_web_request *request, const char *name) {
    return MHD_lookup_connection_value(request->http, MHD_HEADER_KIND, name);
}

const char *vx_web_query(const vx_web_request *request, const char *name) {
    return MHD_lookup_connection_value(request->http, MHD_GET_ARGUMENT_KIND, name);
}

void vx_web_add_header(vx_web_request *request, const char *name, const char *value) {
    MHD_add_response_header(request->response, name, value);
}

void vx_web_reply(vx_web_request *request, unsigned status, const char *type, vx_bytes content) {
    VX_ASSERT(!request->response);
    request->status = status;
    request->response =
        MHD_create_response_from_buffer(content.size, (void *)content.data, MHD_RESPMEM_MUST_COPY);
    VX_ASSERT(request->response);
    vx_web_add_header(request, "Content-Type", type);
}

void vx_web_reply_answer(vx_web_request *request, const vx_web_answer *answer) {
    vx_web_reply(request, answer->status, "application/json", vx_text_bytes(answer->json));
}

void vx_web_reply_error(vx_web_request *request, unsigned status, const char *format, ...) {
    char message[VX_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    vx_web_answer answer = vx_web_failure(status, message);
    vx_web_reply_answer(request, &answer);
    vx_web_answer_free(&answer);
}
