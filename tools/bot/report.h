/* What a bot sees and counts, as JSON. The caller owns each result. */
#pragma once

#include <jansson.h>

#include "client/client.h"

/* NULL for chunks, which are too many to list. */
json_t *vx_report_event(const vx_client *client, const vx_client_event *event);
/* The player, the actors in view and the figures. */
json_t *vx_report_status(const vx_client *client);
json_t *vx_report_stats(const vx_client_stats *stats);
/* Adds counts, and keeps the larger of the largest correction and of the round trip. */
void vx_stats_add(vx_client_stats *total, const vx_client_stats *stats);
