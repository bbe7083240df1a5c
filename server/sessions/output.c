/* Chat, custom messages, the HUD and particles, on their way to players. */
#include "core/text.h"
#include "server/cluster/messages.h"
#include "server/replication/ui.h"
#include "server/sessions/session.h"
#include "server/sessions/sessions.h"
#include "server/stats/feed.h"

static vx_chat_packet chat_packet(const char *sender, const char *text) {
    vx_chat_packet chat;
    vx_text_copy(chat.sender, sizeof chat.sender, sender);
    vx_text_copy(chat.text, sizeof chat.text, text);
    return chat;
}

void vx_sessions_tell(vx_sessions *sessions, const vx_avatar *avatar, const char *text) {
    const vx_chat_packet chat = chat_packet("", text);
    if (avatar->state == VX_AVATAR_PLAYING)
        vx_write_chat(vx_session_outbox(vx_session_of(sessions, avatar->id)), &chat);
}

static void offer(vx_session *session, const vx_chat_packet *chat) {
    if (session->state == VX_SESSION_PLAYING &&
        vx_connection_queued(&session->connection) < VX_BACKLOG)
        vx_write_chat(vx_session_outbox(session), chat);
}

void vx_sessions_offer_lines(vx_sessions *sessions, const vx_avatar *avatar, const char *lines) {
    vx_chat_packet chat = {.sender = ""};
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        vx_text_copy(chat.text, VX_MIN(length + 1, sizeof chat.text), lines);
        offer(vx_session_of(sessions, avatar->id), &chat);
        lines += length + (lines[length] == '\n');
    }
}

void vx_sessions_broadcast(vx_sessions *sessions, const char *sender, const char *text) {
    const vx_chat_packet chat = chat_packet(sender, text);
    vx_feed_add(sessions->common->stats->feed, VX_FEED_CHAT, sender, text);
    VX_EACH (session, &sessions->all)
        offer(*session, &chat);
}

bool vx_sessions_whisper(vx_sessions *sessions, const char *sender, const char *to,
                         const char *text) {
    const vx_avatar *avatar = vx_avatar_named(&sessions->common->avatars, to);
    if (!avatar || avatar->state != VX_AVATAR_PLAYING ||
        vx_session_is_backlogged(sessions, vx_session_of(sessions, avatar->id)))
        return false;
    /* As the server's own line, so that nobody can imitate it in public. */
    char *line = vx_format("%s whispers: %s", *sender ? sender : "The server", text);
    vx_sessions_tell(sessions, avatar, line);
    free(line);
    return true;
}

void vx_sessions_relay_chat(void *sessions, const vx_cluster_message *line) {
    if (line->kind == VX_MESSAGE_WHISPER)
        vx_sessions_whisper(sessions, line->author, line->subject, line->body);
    else
        vx_sessions_broadcast(sessions, line->author, line->body);
}

bool vx_sessions_send_message(vx_sessions *sessions, const vx_avatar *avatar, const vx_id *channel,
                              vx_bytes data) {
    vx_session *session = vx_session_of(sessions, avatar->id);
    if (vx_session_is_backlogged(sessions, session))
        return false;
    vx_server_message_packet message = {.data = data};
    vx_text_copy(message.channel, sizeof message.channel, channel->text);
    vx_write_server_message(vx_session_outbox(session), &message);
    return true;
}

vx_hud *vx_sessions_hud(const vx_sessions *sessions, const vx_avatar *avatar) {
    vx_viewer *viewer = vx_viewer_get(sessions->replication, avatar->id);
    return viewer ? &viewer->hud : NULL;
}

void vx_sessions_show_particles(vx_sessions *sessions, const vx_game *game,
                                const vx_particles_packet *particles) {
    vx_particles_send(sessions->replication, game, particles);
}
