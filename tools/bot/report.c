#include "bot/report.h"

#include <sodium.h>

#include "bot/item_steps.h"
#include "bot/sky_steps.h"
#include "bot/ui_report.h"
#include "client/faces.h"
#include "client/transfers.h"
#include "client/worlds.h"
#include "proto/content.h"
#include "proto/packets.h"

#define TRIPLE(format, values) \
    json_pack("[" format format format "]", (values)[0], (values)[1], (values)[2])

const vx_report_form vx_report_forms[] = {
    [VX_EVENT_JOINED] = {"joined", "name", "motd", VX_HAS_ACTOR, ""},
    [VX_EVENT_READY] = {"ready", NULL, NULL, VX_HAS_POSITION,
                        "The script starts here, when the ground has arrived."},
    [VX_EVENT_WORLD] = {"world", "name", NULL, 0,
                        "It comes on joining, and at each move between worlds."},
    [VX_EVENT_TRANSFER] = {"transfer", "server", "address", 0,
                           "The bot is sent to another server. Its script waits for the outcome."},
    [VX_EVENT_TRANSFERRED] = {"transferred", "server", "address", 0,
                              "`joined` and `ready` follow, and the script goes on."},
    [VX_EVENT_STAYED] = {"stayed", "server", "reason", 0,
                         "The transfer has failed. The bot plays on, or goes back."},
    [VX_EVENT_CLOSED] = {"closed", "cause", "reason", 0, ""},
    [VX_EVENT_CHAT] = {"chat", "sender", "text", 0, "`sender` is empty for the server."},
    [VX_EVENT_ACCEPTED] = {"accepted", NULL, NULL, VX_HAS_REQUEST, "Requests count from 1."},
    [VX_EVENT_REFUSED] = {"refused", NULL, "reason", VX_HAS_REQUEST, ""},
    [VX_EVENT_SAVED] = {"saved", NULL, NULL, VX_HAS_REQUEST,
                        "It covers every accepted edit up to that request."},
    [VX_EVENT_COMMAND] = {"command", "error", "text", VX_HAS_REQUEST,
                          "Also `result` (as from `voxelctl --json`) and `cut`. Commands count "
                          "from 1, and `error` is empty on success."},
    [VX_EVENT_BLOCK] = {"block", "id", NULL, VX_HAS_AT, ""},
    [VX_EVENT_BLOCK_TEXT] = {"block_text", NULL, "text", VX_HAS_AT,
                             "Also `side`, and `colour` unless `text` is empty, which removes it."},
    [VX_EVENT_SOUND] = {"sound", "id", NULL, VX_HAS_ACTOR,
                        "Also `position`, `volume`, `pitch`, `range`, `spatial`, `loop`, "
                        "`offset_ms` and `handle`."},
    [VX_EVENT_SOUND_STOP] = {"sound_stop", NULL, NULL, 0, "It has the sound's `handle`."},
    [VX_EVENT_ACTOR_ENTER] = {"actor_enter", "name", "class", VX_HAS_ACTOR, ""},
    [VX_EVENT_ACTOR_LEAVE] = {"actor_leave", "name", "class", VX_HAS_ACTOR, ""},
    [VX_EVENT_PROPERTY] = {"property", "name", NULL, VX_HAS_ACTOR,
                           "Also `value`. The name is such as `base:health.health`."},
    [VX_EVENT_ANIMATION] =
        {"animation", "state", "model", VX_HAS_ACTOR,
         "It comes when an actor enters the view, and each time it starts a state."},
    [VX_EVENT_CONTENT] = {"content", "id", NULL, 0,
                          "Also `kind` (`texture`, `model`, `animation` or `sound`) and `size`, "
                          "which is 0 if the file has been removed."},
    [VX_EVENT_HUD] =
        {"hud", "id", "text", 0,
         "`text` is empty if it has been removed. Otherwise there are `anchor` and `colour` too."},
    VX_UI_REPORT_FORMS,
    [VX_EVENT_MESSAGE] = {"message", "channel", NULL, 0,
                          "Also `text`, or `hex` if the data is not text."},
    [VX_EVENT_LOOK] = {"look", NULL, NULL, 0, "A mod has turned the view to `direction`."},
    [VX_EVENT_SKY] = {"sky", NULL, NULL, 0,
                      "It will be `light`, `zenith`, `horizon`, `stars` and `sun` in `fade_ms`."},
    [VX_EVENT_INVENTORY] = {"inventory", "name", NULL, 0,
                            "It has opened or changed. Also `size`, and `slots`: a list of `slot`, "
                            "`item`, `name`, `count` and `wear`."},
    [VX_EVENT_INVENTORY_CLOSED] = {"inventory_closed", "name", NULL, 0, ""},
    [VX_EVENT_MODE] = {"mode", "mode", NULL, 0, "It comes on joining, and on each change."},
    [VX_EVENT_DIG] = {"dig", "stage", NULL, VX_HAS_ACTOR | VX_HAS_AT,
                      "`stage` is `start`, or `stop` if it is given up. One that succeeds ends "
                      "with a `block` event."},
    [VX_EVENT_CORRECTED] = {"corrected", NULL, NULL, VX_HAS_DISTANCE,
                            "The server has corrected the predicted position."},
    [VX_EVENT_WARPED] = {"warped", NULL, NULL, VX_HAS_POSITION, "The bot has been teleported."},
};
const size_t vx_report_form_count = VX_COUNT(vx_report_forms);

static json_t *sound_fields(const vx_client_event *event) {
    const vx_client_sound *sound = event->sound;
    if (event->kind == VX_EVENT_SOUND_STOP)
        return json_pack("{sI}", "handle", (json_int_t)sound->handle);
    return json_pack("{so sf sf sf sb sb sI sI}", "position", TRIPLE("f", sound->position),
                     "volume", sound->volume, "pitch", sound->pitch, "range", sound->range,
                     "spatial", sound->spatial, "loop", sound->loop, "offset_ms",
                     (json_int_t)sound->offset_ms, "handle", (json_int_t)sound->handle);
}

static json_t *content_fields(const vx_client *client, const vx_client_event *event) {
    size_t size = 0;
    vx_client_content(client, event->content, event->name, &size);
    return json_pack("{ss sI}", "kind", vx_file_rules[event->content].name, "size",
                     (json_int_t)size);
}

static json_t *hud_fields(const vx_client_hud *hud) {
    return json_pack("{ss so}", "anchor", vx_hud_anchor_names[hud->anchor], "colour",
                     json_sprintf("#%06x", hud->colour));
}

static json_t *face_fields(const vx_client *client, const vx_client_event *event) {
    const vx_client_block_text *face = vx_client_find_block_text(client, event->at, event->side);
    return json_pack("{si so*}", "side", (int)event->side, "colour",
                     face ? json_sprintf("#%06x", face->colour) : NULL);
}

static json_t *message_fields(const vx_client_event *event) {
    if (strlen(event->text) == event->size)
        return json_pack("{ss}", "text", event->text);
    char hex[2 * VX_MAX_CUSTOM_TO_CLIENT + 1];
    return json_pack("{ss}", "hex", sodium_bin2hex(hex, sizeof hex, event->data, event->size));
}

json_t *vx_report_event(const vx_client *client, const vx_client_event *event) {
    if (event->kind >= vx_report_form_count || !vx_report_forms[event->kind].event)
        return NULL;
    const vx_report_form *form = &vx_report_forms[event->kind];
    unsigned has = form->has;
    json_t *line = json_pack("{ss}", "event", form->event);
    if (form->name)
        json_object_set_new(line, form->name, json_string(event->name));
    if (form->text)
        json_object_set_new(line, form->text, json_string(event->text));
    if (has & VX_HAS_ACTOR)
        json_object_set_new(line, "actor", json_integer((json_int_t)event->actor));
    if (event->kind == VX_EVENT_PROPERTY)
        json_object_set_new(line, "value", json_loads(event->text, JSON_DECODE_ANY, NULL));
    if (event->kind == VX_EVENT_COMMAND)
        json_object_update_new(line, json_pack("{so? sb}", "result",
                                               json_loads(event->json, JSON_DECODE_ANY, NULL),
                                               "cut", event->cut));
    if (has & VX_HAS_REQUEST)
        json_object_set_new(line, "request", json_integer(event->request));
    if (has & VX_HAS_AT)
        json_object_set_new(line, "at", TRIPLE("i", event->at));
    if (has & VX_HAS_DISTANCE)
        json_object_set_new(line, "distance", json_real(event->distance));
    if (event->kind == VX_EVENT_CONTENT)
        json_object_update_new(line, content_fields(client, event));
    vx_client_hud hud;
    if (event->kind == VX_EVENT_HUD && vx_client_find_hud(client, event->name, &hud))
        json_object_update_new(line, hud_fields(&hud));
    if (event->kind == VX_EVENT_BLOCK_TEXT)
        json_object_update_new(line, face_fields(client, event));
    if (event->kind == VX_EVENT_MESSAGE)
        json_object_update_new(line, message_fields(event));
    if (event->kind == VX_EVENT_INVENTORY)
        json_object_update_new(line, vx_report_inventory(client, event->request));
    if (event->kind == VX_EVENT_SKY)
        json_object_update_new(line, vx_report_sky(client));
    if (event->kind == VX_EVENT_LOOK)
        json_object_set_new(line, "direction", TRIPLE("f", event->look));
    vx_report_ui(line, client, event);
    if (event->sound)
        json_object_update_new(line, sound_fields(event));
    vx_client_player player;
    if (has & VX_HAS_POSITION && vx_client_get_player(client, &player))
        json_object_set_new(line, "position", TRIPLE("f", player.feet));
    return line;
}

json_t *vx_report_status(const vx_client *client) {
    json_t *actors = json_array();
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(client, &cursor, &actor);)
        json_array_append_new(actors,
                              json_pack("{sI ss ss ss so}", "actor", (json_int_t)actor.id, "class",
                                        actor.class_id, "name", actor.name, "animation",
                                        actor.animation, "position", TRIPLE("f", actor.feet)));
    vx_client_player player = {0};
    vx_client_get_player(client, &player);
    vx_client_stats stats = vx_client_get_stats(client);
    return json_pack("{ss ss ss so so so so sb so so}", "event", "status", "server",
                     vx_client_server_name(client), "world", vx_client_world_name(client),
                     "position", TRIPLE("f", player.feet), "velocity", TRIPLE("f", player.velocity),
                     "field", TRIPLE("f", player.field), "up", TRIPLE("i", player.up), "grounded",
                     player.grounded, "actors", actors, "stats", vx_report_stats(&stats));
}

json_t *vx_report_stats(const vx_client_stats *stats) {
    json_t *report =
        json_pack("{sf sf sI}", "distance_moved", stats->distance_moved, "largest_correction",
                  stats->largest_correction, "round_trip_ms", (json_int_t)stats->round_trip_ms);
#define PUT(name, help) json_object_set_new(report, #name, json_integer((json_int_t)stats->name));
    VX_REPORT_COUNTS(PUT)
#undef PUT
    return report;
}

void vx_stats_add(vx_client_stats *total, const vx_client_stats *stats) {
#define ADD(name, help) total->name += stats->name;
    VX_REPORT_COUNTS(ADD)
#undef ADD
    total->distance_moved += stats->distance_moved;
    total->largest_correction = VX_MAX(total->largest_correction, stats->largest_correction);
    total->round_trip_ms = VX_MAX(total->round_trip_ms, stats->round_trip_ms);
}
