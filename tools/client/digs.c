#include "client/digs.h"

#include <jansson.h>

#include "client/state.h"
#include "core/text.h"

/* The end of a dig is not told to a client that has since gone out of range. */
enum { OVERDUE_MS = 2000 };
enum { FIRST_REVISION = 4 };

static vx_err check_items(const vx_client *client) {
    VX_TRY(vx_client_check_joined(client));
    return client->revision >= FIRST_REVISION
               ? VX_OK
               : vx_fail(VX_ERR_VERSION, "this server is too old for items");
}

static bool is_pending(const vx_client *client) {
    return vx_client_request_fate(client, client->digs.request) == VX_REQUEST_PENDING;
}

void vx_client_note_removal(vx_client *client, vx_ivec3 at) {
    /* A second one of the same block is refused, and the dig goes on. */
    if (is_pending(client) && vx_i3_equal(client->digs.at, at))
        return;
    client->digs.request = client->requests.last;
    client->digs.at = at;
}

int vx_client_stop_digging(vx_client *client) {
    VX_TRY(vx_client_check_joined(client));
    if (is_pending(client) && client->revision >= FIRST_REVISION)
        vx_write_stop_digging(vx_client_outbox(client),
                              &(vx_stop_digging_packet){client->digs.request});
    client->digs.request = 0;
    return VX_OK;
}

static void announce(vx_client *client, uint64_t actor, vx_ivec3 at, const char *stage) {
    vx_client_emit(
        client, (vx_client_event){
                    .kind = VX_EVENT_DIG, .name = stage, .actor = actor, .at = {at.x, at.y, at.z}});
}

static bool is_overdue(const vx_client *client, const vx_seen_dig *dig) {
    return client->now_ms > dig->began_ms + dig->duration_ms + OVERDUE_MS;
}

vx_err vx_client_on_digging(vx_client *client, const vx_packet *packet) {
    const vx_digging_packet *sent = &packet->digging;
    __auto_type seen = &client->digs.seen;
    if (!vx_block_in_world(sent->at))
        return vx_fail(VX_ERR_INVALID, "the block is outside the world");
    for (size_t i = seen->count; i-- > 0;)
        if (seen->items[i].actor == sent->actor || is_overdue(client, &seen->items[i]))
            vx_array_swap_remove(seen, i);
    if (sent->duration_ms && (seen->count < VX_CLIENT_MAX_DIGS || sent->actor == client->actor))
        vx_array_push(seen,
                      (vx_seen_dig){sent->actor, sent->at, client->now_ms, sent->duration_ms});
    announce(client, sent->actor, sent->at, sent->duration_ms ? "start" : "stop");
    return VX_OK;
}

void vx_client_end_digs(vx_client *client, vx_ivec3 at) {
    __auto_type seen = &client->digs.seen;
    for (size_t i = seen->count; i-- > 0;)
        if (vx_i3_equal(seen->items[i].at, at))
            vx_array_swap_remove(seen, i);
}

bool vx_client_next_dig(const vx_client *client, size_t *cursor, vx_client_dig *dig) {
    while (*cursor < client->digs.seen.count) {
        const vx_seen_dig *seen = &client->digs.seen.items[(*cursor)++];
        if (is_overdue(client, seen))
            continue;
        const float progress = (float)(client->now_ms - seen->began_ms) / (float)seen->duration_ms;
        *dig = (vx_client_dig){
            seen->actor, {seen->at.x, seen->at.y, seen->at.z}, VX_MIN(progress, 1.0f)};
        return true;
    }
    return false;
}

int vx_client_drop_item(vx_client *client, unsigned slot, unsigned count, uint32_t *request) {
    VX_TRY(check_items(client));
    if (slot > UINT8_MAX)
        return vx_fail(VX_ERR_INVALID, "there is no slot %u", slot);
    VX_TRY(vx_client_begin_request(client, request));
    vx_write_drop_item(vx_client_outbox(client),
                       &(vx_drop_item_packet){client->requests.last, (uint8_t)slot, count});
    return VX_OK;
}

int vx_client_use_item(vx_client *client, const int32_t at[3], unsigned side, uint32_t *request) {
    vx_use_item_packet use = {0};
    VX_TRY(check_items(client));
    if (at)
        use = (vx_use_item_packet){0, true, vx_i3(at[0], at[1], at[2]), (uint8_t)side};
    if (at && (side >= VX_SIDE_COUNT || !vx_block_in_world(use.at)))
        return vx_fail(VX_ERR_INVALID, "the block is outside the world, or its side is not 0 to 5");
    VX_TRY(vx_client_begin_request(client, request));
    use.request = client->requests.last;
    vx_write_use_item(vx_client_outbox(client), &use);
    return VX_OK;
}

static uint32_t whole_property(const vx_client *client, uint64_t actor, const char *name) {
    const char *json = vx_client_property(client, actor, name);
    int64_t value;
    return json && !vx_parse_int(json, 0, INT32_MAX, &value) ? (uint32_t)value : 0;
}

bool vx_client_get_dropped(const vx_client *client, uint64_t actor, vx_client_dropped *dropped) {
    const char *json = vx_client_property(client, actor, "base:item.item");
    json_t *item = json ? json_loads(json, JSON_DECODE_ANY, NULL) : NULL;
    vx_id id;
    const bool valid = json_is_string(item) && !vx_id_parse(json_string_value(item), NULL, &id);
    json_decref(item);
    if (!valid)
        return false;
    vx_text_copy(dropped->item, sizeof dropped->item, id.text);
    dropped->count = whole_property(client, actor, "base:item.count");
    dropped->wear = whole_property(client, actor, "base:item.wear");
    return dropped->count > 0;
}
