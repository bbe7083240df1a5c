/* A player's numbered requests, and the `verdict` and `saved` packets that answer them. */
#pragma once

#include "server/sessions/session.h"

/* Fails if the number breaks the protocol. */
vx_err vx_request_begin(vx_session *session, uint32_t request);
/* A refusal's reason is the current error message. `what` is its label in the metrics. */
void vx_request_answer(vx_sessions *sessions, vx_session *session, const char *what,
                       vx_err outcome);

/* For one request at a time: the latest is answered later, and others may come in between. */
void vx_request_defer(vx_session *session);
void vx_request_answer_deferred(vx_sessions *sessions, vx_session *session, const char *what,
                                vx_err outcome);

/* Tells each player which of their requests are durable now. */
void vx_requests_report_saved(vx_sessions *sessions);
