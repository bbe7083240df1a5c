/* The packets of a player who has joined: each becomes a call of the game or of replication. */
#include "proto/input_runs.h"
#include "server/cluster/messages.h"
#include "server/game/chat.h"
#include "server/game/edits.h"
#include "server/game/events.h"
#include "server/game/hits.h"
#include "server/game/movement.h"
#include "server/replication/download.h"
#include "server/replication/offers.h"
#include "server/sessions/commands.h"
#include "server/sessions/digs.h"
#include "server/sessions/handlers.h"
#include "server/sessions/requests.h"
#include "server/sessions/sessions.h"

static vx_input input_of(const vx_input_packet *input) {
    return (vx_input){.step = input->step,
                      .intent = {.move = vx_direction_vector(input->move),
                                 .jump = input->buttons & VX_BUTTON_JUMP},
                      .look = vx_direction_vector(input->look)};
}

vx_err vx_on_input(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    /* Most are repeats of inputs that have been used already. */
    if (packet->input.step > VX_MIN(avatar->inputs.step, avatar->newest_input))
        vx_avatar_input(avatar->game, avatar, input_of(&packet->input));
    return VX_OK;
}

vx_err vx_on_inputs(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    const uint64_t newest = packet->inputs.step;
    /* One that is too late or too early still tells the client its lead. */
    const uint64_t after_step = vx_inputs_has_room(&avatar->inputs, newest)
                                    ? VX_MAX(avatar->inputs.step, avatar->inputs.newest)
                                    : newest - 1;
    vx_input_packet inputs[VX_MAX_BATCHED_INPUTS];
    size_t count;
    VX_TRY(vx_read_input_runs(&packet->inputs, after_step, inputs, &count));
    for (size_t i = 0; i < count; i++)
        vx_avatar_input(avatar->game, avatar, input_of(&inputs[i]));
    return VX_OK;
}

vx_err vx_on_place(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_place_packet *place = &packet->place;
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, place->request));
    vx_request_answer(sessions, session, "edit",
                      vx_avatar_place(avatar->game, avatar, place->at, place->block));
    return VX_OK;
}

vx_err vx_on_remove(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, packet->remove.request));
    if (avatar->belongings.mode == VX_SURVIVAL)
        vx_session_dig(sessions, session, packet->remove.at);
    else
        vx_request_answer(sessions, session, "edit",
                          vx_avatar_remove(avatar->game, avatar, packet->remove.at));
    return VX_OK;
}

vx_err vx_on_hit(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_hit_packet *hit = &packet->hit;
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, hit->request));
    vx_request_answer(sessions, session, "touch",
                      vx_avatar_hit(avatar->game, avatar, hit->actor, hit->tick));
    return VX_OK;
}

vx_err vx_on_use(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_use_packet *use = &packet->use;
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, use->request));
    vx_request_answer(sessions, session, "touch",
                      vx_avatar_use(avatar->game, avatar, use->actor, use->tick));
    return VX_OK;
}

vx_err vx_on_client_message(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_client_message_packet *message = &packet->client_message;
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, message->request));
    vx_request_answer(
        sessions, session, "message",
        vx_events_send_message(avatar->game, avatar, message->channel, message->data));
    return VX_OK;
}

vx_err vx_on_say(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const char *text = packet->say.text, *first = text + strspn(text, " ");
    if (*first == '/')
        vx_command_from_chat(sessions, session, first + 1);
    if (!*first || *first == '/')
        return VX_OK;
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    const vx_err err = vx_avatar_say(avatar->game, avatar, text);
    if (err) {
        char *notice = vx_format("Not sent: %s", vx_error_message());
        if (vx_error_message()[0]) /* a silent veto has none */
            vx_sessions_tell(sessions, avatar, notice);
        free(notice);
        vx_refusals_add(&sessions->common->stats->refusals, "chat", vx_error_name(err));
    } else {
        vx_sessions_broadcast(sessions, avatar->identity.name, text);
        vx_messages_share_chat(sessions->commands->cluster, avatar->identity.name, text);
    }
    return VX_OK;
}

vx_err vx_on_ack(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    (void)sessions;
    return vx_connection_acknowledge(&session->connection, packet->ack.snapshot);
}

vx_err vx_on_fetch(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    return vx_download_request(sessions->replication, vx_session_viewer(sessions, session),
                               packet->fetch.hashes);
}

vx_err vx_on_cache_miss(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    return vx_offers_take_miss(sessions->replication, vx_session_viewer(sessions, session),
                               &packet->cache_miss);
}
