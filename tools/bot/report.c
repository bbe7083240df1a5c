#include "bot/report.h"

#include <sodium.h>

#include "proto/content.h"
#include "proto/packets.h"

#define COUNTS(X)           \
    X(steps)                \
    X(steps_checked)        \
    X(steps_blind)          \
    X(corrections)          \
    X(snapshots)            \
    X(snapshots_incomplete) \
    X(snapshot_entries)     \
    X(chunks_received)      \
    X(chunks_from_cache)    \
    X(chunks_held)          \
    X(chunk_bytes)          \
    X(content_files)        \
    X(content_bytes)        \
    X(content_downloaded)   \
    X(block_changes)        \
    X(edits_accepted)       \
    X(edits_refused)        \
    X(bytes_received)       \
    X(actors_in_view)

#define TRIPLE(format, values) \
    json_pack("[" format format format "]", (values)[0], (values)[1], (values)[2])

enum { HAS_ACTOR = 1, HAS_REQUEST = 2, HAS_AT = 4, HAS_DISTANCE = 8, HAS_POSITION = 16 };

/* `name` and `text` are the keys under which the event's strings appear. */
static const struct {
    const char *event, *name, *text;
    unsigned has;
} forms[] = {
    [VX_EVENT_JOINED] = {"joined", "name", "motd", HAS_ACTOR},
    [VX_EVENT_READY] = {"ready", NULL, NULL, HAS_POSITION},
    [VX_EVENT_CLOSED] = {"closed", "cause", "reason", 0},
    [VX_EVENT_CHAT] = {"chat", "sender", "text", 0},
    [VX_EVENT_ACCEPTED] = {"accepted", NULL, NULL, HAS_REQUEST},
    [VX_EVENT_REFUSED] = {"refused", NULL, "reason", HAS_REQUEST},
    [VX_EVENT_SAVED] = {"saved", NULL, NULL, HAS_REQUEST},
    [VX_EVENT_COMMAND] = {"command", "error", "text", HAS_REQUEST},
    [VX_EVENT_BLOCK] = {"block", "id", NULL, HAS_AT},
    [VX_EVENT_SOUND] = {"sound", "id", NULL, HAS_ACTOR},
    [VX_EVENT_SOUND_STOP] = {"sound_stop", NULL, NULL, 0},
    [VX_EVENT_ACTOR_ENTER] = {"actor_enter", "name", "class", HAS_ACTOR},
    [VX_EVENT_ACTOR_LEAVE] = {"actor_leave", "name", "class", HAS_ACTOR},
    [VX_EVENT_PROPERTY] = {"property", "name", NULL, HAS_ACTOR},
    [VX_EVENT_ANIMATION] = {"animation", "state", "model", HAS_ACTOR},
    [VX_EVENT_CONTENT] = {"content", "id", NULL, 0},
    [VX_EVENT_HUD] = {"hud", "id", "text", 0},
    [VX_EVENT_MESSAGE] = {"message", "channel", NULL, 0},
    [VX_EVENT_LOOK] = {"look", NULL, NULL, 0},
    [VX_EVENT_CORRECTED] = {"corrected", NULL, NULL, HAS_DISTANCE},
    [VX_EVENT_WARPED] = {"warped", NULL, NULL, HAS_POSITION},
};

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

static json_t *message_fields(const vx_client_event *event) {
    if (strlen(event->text) == event->size)
        return json_pack("{ss}", "text", event->text);
    char hex[2 * VX_MAX_CUSTOM_TO_CLIENT + 1];
    return json_pack("{ss}", "hex", sodium_bin2hex(hex, sizeof hex, event->data, event->size));
}

json_t *vx_report_event(const vx_client *client, const vx_client_event *event) {
    if (event->kind >= VX_COUNT(forms) || !forms[event->kind].event)
        return NULL;
    unsigned has = forms[event->kind].has;
    json_t *line = json_pack("{ss}", "event", forms[event->kind].event);
    if (forms[event->kind].name)
        json_object_set_new(line, forms[event->kind].name, json_string(event->name));
    if (forms[event->kind].text)
        json_object_set_new(line, forms[event->kind].text, json_string(event->text));
    if (has & HAS_ACTOR)
        json_object_set_new(line, "actor", json_integer((json_int_t)event->actor));
    if (event->kind == VX_EVENT_PROPERTY)
        json_object_set_new(line, "value", json_loads(event->text, JSON_DECODE_ANY, NULL));
    if (event->kind == VX_EVENT_COMMAND)
        json_object_update_new(line, json_pack("{so? sb}", "result",
                                               json_loads(event->json, JSON_DECODE_ANY, NULL),
                                               "cut", event->cut));
    if (has & HAS_REQUEST)
        json_object_set_new(line, "request", json_integer(event->request));
    if (has & HAS_AT)
        json_object_set_new(line, "at", TRIPLE("i", event->at));
    if (has & HAS_DISTANCE)
        json_object_set_new(line, "distance", json_real(event->distance));
    if (event->kind == VX_EVENT_CONTENT)
        json_object_update_new(line, content_fields(client, event));
    vx_client_hud hud;
    if (event->kind == VX_EVENT_HUD && vx_client_find_hud(client, event->name, &hud))
        json_object_update_new(line, hud_fields(&hud));
    if (event->kind == VX_EVENT_MESSAGE)
        json_object_update_new(line, message_fields(event));
    if (event->kind == VX_EVENT_LOOK)
        json_object_set_new(line, "direction", TRIPLE("f", event->look));
    if (event->sound)
        json_object_update_new(line, sound_fields(event));
    vx_client_player player;
    if (has & HAS_POSITION && vx_client_get_player(client, &player))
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
    return json_pack("{ss so so so so sb so so}", "event", "status", "position",
                     TRIPLE("f", player.feet), "velocity", TRIPLE("f", player.velocity), "field",
                     TRIPLE("f", player.field), "up", TRIPLE("i", player.up), "grounded",
                     player.grounded, "actors", actors, "stats", vx_report_stats(&stats));
}

json_t *vx_report_stats(const vx_client_stats *stats) {
    json_t *report =
        json_pack("{sf sf sI}", "distance_moved", stats->distance_moved, "largest_correction",
                  stats->largest_correction, "round_trip_ms", (json_int_t)stats->round_trip_ms);
#define PUT(name) json_object_set_new(report, #name, json_integer((json_int_t)stats->name));
    COUNTS(PUT)
#undef PUT
    return report;
}

void vx_stats_add(vx_client_stats *total, const vx_client_stats *stats) {
#define ADD(name) total->name += stats->name;
    COUNTS(ADD)
#undef ADD
    total->distance_moved += stats->distance_moved;
    total->largest_correction = VX_MAX(total->largest_correction, stats->largest_correction);
    total->round_trip_ms = VX_MAX(total->round_trip_ms, stats->round_trip_ms);
}
