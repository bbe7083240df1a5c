/* The events of forms, HUD graphics, particles, name tags and actions, as JSON. */
#pragma once

#include <jansson.h>

#include "client/client.h"

/* clang-format off */
#define VX_UI_REPORT_FORMS \
    [VX_EVENT_FORM] = {"form", NULL, "title", 0, \
        "It has opened or changed. Also `elements`, each with `type`, `name`, `label`, `row`, and " \
        "what it has of `value`, `options`, `disabled`, `item` and `count`."}, \
    [VX_EVENT_FORM_CLOSED] = {"form_closed", NULL, "title", 0, "By the server."}, \
    [VX_EVENT_GRAPHIC] = {"graphic", "id", NULL, 0, \
        "Unless it has been removed, also `anchor` and `texture`, with an image's `scale` or a " \
        "bar's `value`, `label` and `colour`."}, \
    [VX_EVENT_PARTICLES] = {"particles", NULL, NULL, 0, \
        "It has their `position`, `count`, `colour` and `texture`."}, \
    [VX_EVENT_NAME_TAG] = {"name_tag", NULL, "text", VX_HAS_ACTOR, ""}, \
    [VX_EVENT_NAME_TAG_GONE] = {"name_tag_gone", NULL, NULL, VX_HAS_ACTOR, ""}, \
    [VX_EVENT_ACTIONS] = {"actions", NULL, NULL, 0, \
        "It has all the `actions`, each with `id`, `label` and `key`."}
/* clang-format on */

/* Adds the further keys of those events to `line`. */
void vx_report_ui(json_t *line, const vx_client *client, const vx_client_event *event);
