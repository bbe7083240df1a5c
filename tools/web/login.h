/* A browser's session: a token that is kept in a cookie, where no script can read it. */
#pragma once

#include "web/request.h"

/* The token in the request's cookie, or NULL. */
const char *vx_web_session_token(const vx_web_request *request);

void vx_web_log_in(vx_web_request *request);
void vx_web_log_out(vx_web_request *request);
void vx_web_show_session(vx_web_request *request);
