/* A player's numbered requests: their verdicts, and the word that they are saved. */
#pragma once

#include "server/sessions/session.h"

/* Fails if the number breaks the protocol. */
vx_err vx_request_begin(vx_connection *client, uint32_t request);
/* A refusal's reason is the current error message. */
void vx_request_answer(vx_server *server, vx_connection *client, const char *what, vx_err outcome);
/* Where the player's reach starts. Fails if they cannot act at present. */
vx_err vx_request_eye(const vx_server *server, const vx_connection *client, vx_pos *eye);

/* Every request accepted so far is in `batch` or an earlier one. */
void vx_requests_committed(vx_server *server, uint64_t batch);
void vx_requests_report_durable(vx_server *server, uint64_t durable_batch);
