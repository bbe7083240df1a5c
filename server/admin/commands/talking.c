/* Announcements, private messages, and the list of who is where. */
#include <strings.h>

#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/cluster/messages.h"
#include "server/cluster/whereabouts.h"
#include "server/command/cluster_query.h"
#include "server/command/rows.h"
#include "server/game/chat.h"
#include "server/sessions/sessions.h"

static bool is_visible(const vx_call *call, const vx_located_player *player) {
    return !player->hidden || vx_call_may(call, "watch") ||
           strcasecmp(player->name, call->caller.name) == 0;
}

vx_err vx_command_say(vx_call *call, vx_sessions *sessions) {
    char text[VX_MAX_CHAT + 1] = "";
    VX_TRY(vx_arg_text(call, text, sizeof text));
    vx_sessions_broadcast(sessions, "", text);
    vx_messages_share_chat(call->commands->cluster, "", text);
    return vx_call_answer(call, json_pack("{ss}", "text", text));
}

/* ---- msg ---- */

typedef struct whisper {
    bool may_speak, cleared;
    vx_located_player to;
} whisper;

/* A hidden player takes the same way as one who is not there, so that nothing tells them apart. */
static vx_err find_recipient(vx_call *call, const char *name, vx_located_player *to) {
    vx_cluster *cluster = call->commands->cluster;
    const vx_avatar *here = vx_avatar_named(&call->game->common->avatars, name);
    if (here) {
        *to = vx_locate_avatar(cluster, here);
        if (is_visible(call, to))
            return VX_OK;
    }
    if (cluster) {
        vx_writer params = {0};
        vx_sql_rows rows;
        vx_sql_put_text(&params, name);
        vx_sql_put_text(&params, cluster->self.name);
        VX_TRY(vx_call_query(call, VX_LOCATE_PLAYER, &params, &rows));
        if (vx_sql_next_row(&rows)) {
            VX_TRY(vx_located_player_read(&rows, to));
            if (is_visible(call, to))
                return VX_OK;
        }
    }
    return vx_fail(VX_ERR_NOT_FOUND, "%s is not online", name);
}

static vx_err deliver(vx_call *call, vx_sessions *sessions, const vx_located_player *to,
                      const char *text) {
    const vx_cluster *cluster = call->commands->cluster;
    const vx_cluster_message message = {VX_MESSAGE_WHISPER, to->server,
                                        .author = vx_call_by_player(call) ? call->caller.name : "",
                                        .subject = to->name, .body = text};
    if (strcmp(to->server, vx_own_server_name(cluster)) == 0)
        return vx_sessions_whisper(sessions, message.author, to->name, text)
                   ? VX_OK
                   : vx_fail(VX_ERR_BUSY, "%s cannot be reached at present", to->name);
    vx_writer params = vx_message_params(cluster, &message);
    return vx_call_query(call, VX_POST_MESSAGE, &params, &(vx_sql_rows){0});
}

vx_err vx_command_msg(vx_call *call, vx_sessions *sessions) {
    const char *name = vx_arg_word(call);
    char text[VX_MAX_WHISPER + 1] = "";
    if (vx_player_check_name(name))
        return vx_context(VX_ERR_USAGE, "PLAYER");
    VX_TRY(vx_arg_text(call, text, sizeof text));
    whisper *state = vx_call_memory(call, sizeof *state);
    vx_avatar *speaker = vx_call_avatar(call);
    if (vx_call_by_web(call)) /* whom neither the limits on chat nor the mods can stop */
        VX_TRY(vx_call_check_permission(call, "moderate"));
    if (vx_call_in_chat(call) && !speaker)
        return vx_fail(VX_ERR_CANCELLED, "you have left");
    if (speaker && !state->may_speak)
        VX_TRY(vx_avatar_take_turn_to_speak(speaker->game, speaker));
    state->may_speak = true;
    if (!state->cleared) {
        VX_TRY(find_recipient(call, name, &state->to));
        const vx_err veto =
            speaker ? vx_avatar_ask_to_whisper(speaker->game, speaker, state->to.name, text)
                    : VX_OK;
        if (veto && *vx_error_message())
            return veto;
        if (veto) /* a silent one */
            return vx_call_answer(call, json_null());
        state->cleared = true;
    }
    VX_TRY(deliver(call, sessions, &state->to, text));
    vx_call_say(call, "to %s: %s", state->to.name, text);
    return vx_call_answer(call, json_pack("{ss ss ss}", "player", state->to.name, "server",
                                          state->to.server, "text", text));
}

/* ---- who ---- */

enum { LINE_WIDTH = 100 };

typedef struct listing {
    const char *wanted; /* a server's name, or NULL */
    uint64_t ticket;
    bool ready, partial;
    char server[VX_CLUSTER_NAME_SIZE]; /* that the line is about */
    char line[LINE_WIDTH + 1];
} listing;

static void add_row(void *user, const vx_located_player *player) {
    vx_call *call = user;
    const listing *state = vx_call_memory(call, sizeof *state);
    if (is_visible(call, player) &&
        (!state->wanted || strcasecmp(player->server, state->wanted) == 0) &&
        (!state->partial ||
         strcmp(player->server, vx_own_server_name(call->commands->cluster)) == 0))
        vx_call_add_row(call, player);
}

static vx_err gather(vx_call *call) {
    vx_whereabouts_each(call->game->common, call->commands->cluster, add_row, call);
    return VX_OK;
}

static int compare(const void *left, const void *right) {
    const vx_located_player *a = left, *b = right;
    const int by_server = strcmp(a->server, b->server);
    return by_server ? by_server : strcasecmp(a->name, b->name);
}

static void end_line(vx_call *call, listing *state) {
    if (*state->line)
        vx_call_say(call, "%s: %s", call->commands->cluster ? state->server : "online",
                    state->line);
    *state->line = '\0';
}

static json_t *describe(vx_call *call, const void *row) {
    const vx_located_player *player = row;
    listing *state = vx_call_memory(call, sizeof *state);
    const char *note = player->hidden ? " (hidden)" : "";
    if (strcmp(state->server, player->server) != 0 ||
        strlen(state->line) + strlen(", ") + strlen(player->name) + strlen(note) > LINE_WIDTH)
        end_line(call, state);
    vx_text_copy(state->server, sizeof state->server, player->server);
    const size_t used = strlen(state->line);
    snprintf(state->line + used, sizeof state->line - used, "%s%s%s", used ? ", " : "",
             player->name, note);
    if (vx_call_is_at_last_row(call))
        end_line(call, state);
    return json_pack("{ss ss sb}", "name", player->name, "server", player->server, "hidden",
                     player->hidden);
}

/* A player still gets this server's list while the database is away. A program must not take that
 * for the whole, so voxelctl fails. */
static vx_err await_list(vx_call *call, listing *state) {
    vx_cluster *cluster = call->commands->cluster;
    state->partial = state->wanted && strcasecmp(state->wanted, vx_own_server_name(cluster)) == 0;
    if (state->partial)
        return VX_OK;
    const vx_err err = vx_whereabouts_refresh(cluster, &state->ticket);
    if (err == VX_ERR_NOT_LOADED)
        return vx_call_wait(call, "the database");
    if (err && (state->wanted || !vx_call_by_player(call)))
        return err;
    if (state->wanted && !(cluster && vx_cluster_find(cluster, state->wanted)))
        return vx_fail(VX_ERR_NOT_FOUND, "there is no server %.64s", state->wanted);
    state->partial = err;
    if (err)
        vx_call_say(call, "only this server is listed: %s", vx_error_message());
    return VX_OK;
}

vx_err vx_command_who(vx_call *call) {
    static const vx_rows_def rows = {gather,         sizeof(vx_located_player),
                                     compare,        describe,
                                     .effort = 4000, .if_empty = "nobody is online"};
    listing *state = vx_call_memory(call, sizeof *state);
    state->wanted = vx_arg_word(call);
    if (!state->ready)
        VX_TRY(await_list(call, state));
    state->ready = true;
    return vx_call_answer_rows(call, &rows);
}
