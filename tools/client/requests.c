/* What the player asks of the server, and what became of it. */
#include "client/state.h"
#include "core/text.h"

static uint8_t *fate_of(vx_requests *requests, uint32_t request) {
    return &requests->fates[request % VX_CLIENT_REQUEST_MEMORY];
}

vx_err vx_client_begin_request(vx_client *client, uint32_t *request) {
    vx_requests *requests = &client->requests;
    if (requests->unanswered == VX_CLIENT_MAX_UNANSWERED)
        return vx_fail(VX_ERR_BUSY, "%d requests are unanswered", VX_CLIENT_MAX_UNANSWERED);
    requests->unanswered++;
    *fate_of(requests, ++requests->last) = VX_REQUEST_PENDING;
    if (request)
        *request = requests->last;
    return VX_OK;
}

static vx_err begin_edit(vx_client *client, vx_ivec3 at, uint32_t *request) {
    if (!vx_block_in_world(at))
        return vx_fail(VX_ERR_INVALID, "block %d %d %d is outside the world", at.x, at.y, at.z);
    return vx_client_begin_request(client, request);
}

int vx_client_place(vx_client *client, const int32_t at[3], const char *id, unsigned orientation,
                    uint32_t *request) {
    VX_TRY(vx_client_check_joined(client));
    if (orientation >= VX_ORIENTATIONS)
        return vx_fail(VX_ERR_INVALID, "the orientation is %u; use 0 to %d", orientation,
                       VX_ORIENTATIONS - 1);
    uint16_t type;
    VX_TRY(vx_block_types_find(client->world->types, id, &type));
    vx_place_packet place = {.at = vx_i3(at[0], at[1], at[2]),
                             .block = vx_block_make(type, orientation)};
    VX_TRY(begin_edit(client, place.at, request));
    place.request = client->requests.last;
    vx_write_place(vx_client_outbox(client), &place);
    return VX_OK;
}

int vx_client_remove(vx_client *client, const int32_t at[3], uint32_t *request) {
    VX_TRY(vx_client_check_joined(client));
    vx_remove_packet removal = {.at = vx_i3(at[0], at[1], at[2])};
    VX_TRY(begin_edit(client, removal.at, request));
    removal.request = client->requests.last;
    vx_write_remove(vx_client_outbox(client), &removal);
    vx_client_note_removal(client, removal.at);
    return VX_OK;
}

static vx_err begin_touch(vx_client *client, uint64_t actor, uint32_t *request) {
    VX_TRY(vx_client_check_joined(client));
    if (actor > INT64_MAX)
        return vx_fail(VX_ERR_INVALID, "that is no actor's id");
    return vx_client_begin_request(client, request);
}

int vx_client_hit(vx_client *client, uint64_t actor, uint32_t *request) {
    VX_TRY(begin_touch(client, actor, request));
    vx_write_hit(vx_client_outbox(client),
                 &(vx_hit_packet){client->requests.last, actor,
                                  vx_actors_shown_tick(&client->actors, client->now_ms)});
    return VX_OK;
}

int vx_client_use(vx_client *client, uint64_t actor, uint32_t *request) {
    VX_TRY(begin_touch(client, actor, request));
    vx_write_use(vx_client_outbox(client),
                 &(vx_use_packet){client->requests.last, actor,
                                  vx_actors_shown_tick(&client->actors, client->now_ms)});
    return VX_OK;
}

int vx_client_send(vx_client *client, const char *channel, const void *data, size_t size,
                   uint32_t *request) {
    vx_id id;
    VX_TRY(vx_client_check_joined(client));
    VX_TRY(vx_id_parse(channel, NULL, &id));
    if (size > VX_MAX_CUSTOM_TO_SERVER)
        return vx_fail(VX_ERR_LIMIT, "the message has %zu bytes; the limit is %d", size,
                       VX_MAX_CUSTOM_TO_SERVER);
    VX_TRY(vx_client_begin_request(client, request));
    vx_client_message_packet message = {.request = client->requests.last, .data = {data, size}};
    vx_text_copy(message.channel, sizeof message.channel, id.text);
    vx_write_client_message(vx_client_outbox(client), &message);
    return VX_OK;
}

int vx_client_say(vx_client *client, const char *text) {
    VX_TRY(vx_client_check_joined(client));
    size_t size = strlen(text);
    if (size == 0 || size > VX_MAX_CHAT)
        return vx_fail(VX_ERR_LIMIT, "the line has %zu bytes; use 1 to %d", size, VX_MAX_CHAT);
    if (!vx_text_is_printable(text))
        return vx_fail(VX_ERR_INVALID, "the line has control characters or is not UTF-8");
    vx_say_packet say;
    memcpy(say.text, text, size + 1);
    vx_write_say(vx_client_outbox(client), &say);
    return VX_OK;
}

vx_request_fate vx_client_request_fate(const vx_client *client, uint32_t request) {
    const vx_requests *requests = &client->requests;
    if (request == 0 || request > requests->last ||
        requests->last - request >= VX_CLIENT_REQUEST_MEMORY)
        return VX_REQUEST_UNKNOWN;
    vx_request_fate fate = requests->fates[request % VX_CLIENT_REQUEST_MEMORY];
    bool saved = fate == VX_REQUEST_ACCEPTED && request <= requests->saved_through;
    return saved ? VX_REQUEST_SAVED : fate;
}

const char *vx_client_refusal(const vx_client *client) {
    return client->requests.refusal;
}

bool vx_client_all_saved(const vx_client *client) {
    const vx_requests *requests = &client->requests;
    return requests->unanswered == 0 && requests->saved_through >= requests->last_accepted;
}

vx_err vx_client_on_verdict(vx_client *client, const vx_packet *packet) {
    const vx_verdict_packet *verdict = &packet->verdict;
    vx_requests *requests = &client->requests;
    if (vx_client_request_fate(client, verdict->request) != VX_REQUEST_PENDING)
        return vx_fail(VX_ERR_INVALID, "request %u awaits no verdict", verdict->request);
    requests->unanswered--;
    if (verdict->accepted) {
        *fate_of(requests, verdict->request) = VX_REQUEST_ACCEPTED;
        requests->last_accepted = VX_MAX(requests->last_accepted, verdict->request);
        client->stats.edits_accepted++;
    } else {
        *fate_of(requests, verdict->request) = VX_REQUEST_REFUSED;
        vx_text_copy(requests->refusal, sizeof requests->refusal, verdict->reason);
        client->stats.edits_refused++;
    }
    vx_client_event event = {.kind = verdict->accepted ? VX_EVENT_ACCEPTED : VX_EVENT_REFUSED,
                             .request = verdict->request,
                             .text = verdict->reason};
    vx_client_emit(client, event);
    return VX_OK;
}

vx_err vx_client_on_saved(vx_client *client, const vx_packet *packet) {
    uint32_t request = packet->saved.request;
    if (request > client->requests.last)
        return vx_fail(VX_ERR_INVALID, "request %u was never made", request);
    client->requests.saved_through = VX_MAX(client->requests.saved_through, request);
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_SAVED, .request = request});
    return VX_OK;
}
