#include "server/cluster/messages.h"

#include "core/text.h"
#include "proto/packets.h"
#include "server/game/game.h"

enum {
    KEPT_S = 60,
    FRESH_CHAT_S = 10, /* an older line would make no sense among the present ones */
    EXPIRY_INTERVAL_S = 15,
    ROWS_PER_READ = 256,
    MAX_UNSENT_LINES = 256,
    /* From all other servers together, for each kind of chat. */
    LINES_PER_SECOND = 20,
    LINE_BURST = 100,
};

typedef struct vx_messages {
    vx_cluster *cluster;
    const bool *shares_chat;
    struct {
        vx_message_listener *call;
        void *user;
    } chat, mods;
    int64_t read_to;
    bool has_stepped;
    uint64_t first_step_ms, expired_ms;
    size_t unsent_lines;
    vx_allowance rates[VX_MESSAGE_MOD];
    vx_log_share log_share;
} vx_messages;

/* ---- Sending ---- */

const char VX_POST_MESSAGE[] = "SELECT voxeld.post_message($1, $2, $3, $4, $5, $6, $7)";

vx_writer vx_message_params(const vx_cluster *cluster, const vx_cluster_message *message) {
    const char *const texts[] = {cluster->self.name, message->server,  message->group,
                                 message->author,    message->subject, message->body};
    vx_writer params = {0};
    vx_sql_put_int(&params, message->kind);
    for (size_t i = 0; i < VX_COUNT(texts); i++)
        vx_sql_put_text(&params, texts[i] ? texts[i] : "");
    return params;
}

static void count_dropped(const vx_messages *messages, const char *cause) {
    vx_refusals_add(&messages->cluster->common->stats->refusals, "cluster_message", cause);
}

static void on_line_sent(void *user, vx_err err, vx_sql_rows *rows) {
    (void)rows;
    vx_messages *messages = user;
    messages->unsent_lines--;
    if (err)
        count_dropped(messages, "unsent");
}

void vx_messages_share_chat(vx_cluster *cluster, const char *author, const char *text) {
    if (!cluster || !*cluster->messages->shares_chat)
        return;
    vx_messages *messages = cluster->messages;
    if (messages->unsent_lines == MAX_UNSENT_LINES) {
        count_dropped(messages, "unsent");
        return;
    }
    const vx_cluster_message line = {*author ? VX_MESSAGE_CHAT : VX_MESSAGE_ANNOUNCEMENT,
                                     .author = author, .body = text};
    vx_writer params = vx_message_params(cluster, &line);
    if (vx_cluster_ask(cluster, VX_POST_MESSAGE, &params, on_line_sent, messages, NULL))
        count_dropped(messages, "unsent");
    else
        messages->unsent_lines++;
}

/* ---- Receiving ---- */

static bool is_valid_chat(const vx_cluster_message *line) {
    const bool author_fits =
        *line->author ? line->kind != VX_MESSAGE_ANNOUNCEMENT && !vx_player_check_name(line->author)
                      : line->kind != VX_MESSAGE_CHAT;
    return author_fits && strlen(line->body) <= VX_MAX_CHAT && vx_text_is_printable(line->body);
}

static void take_chat(vx_messages *messages, const vx_cluster_message *line, int64_t age_ms) {
    vx_common *common = messages->cluster->common;
    const uint64_t now_ms = vx_common_ms(common);
    const bool is_public = line->kind != VX_MESSAGE_WHISPER;
    if (is_public && !*messages->shares_chat)
        return;
    if (!is_valid_chat(line)) {
        count_dropped(messages, "invalid");
    } else if (line->kind == VX_MESSAGE_CHAT && age_ms > (int64_t)FRESH_CHAT_S * 1000) {
        count_dropped(messages, "late");
    } else if (!vx_allowance_take(&messages->rates[line->kind], now_ms, 1000000 / LINES_PER_SECOND,
                                  LINE_BURST)) {
        count_dropped(messages, "limit");
    } else {
        if (line->kind == VX_MESSAGE_CHAT)
            vx_log_within_budget(&common->stats->log_budget, &messages->log_share, now_ms,
                                 VX_LOG_CHAT, "<%s@%s> %s", line->author, line->server, line->body);
        messages->chat.call(messages->chat.user, line);
    }
}

static void take_row(vx_messages *messages, vx_sql_rows *rows) {
    char origin[VX_CLUSTER_NAME_SIZE], author[VX_MAX_NAME + 1], subject[VX_MAX_CLUSTER_CHANNEL + 1];
    char body[VX_MAX_CLUSTER_MESSAGE + 1];
    const int64_t number = vx_sql_get_int(rows, 0, INT64_MAX);
    if (!vx_sql_check(rows))
        messages->read_to = VX_MAX(messages->read_to, number);
    const int64_t kind = vx_sql_get_int(rows, 0, INT32_MAX);
    const int64_t age_ms = vx_sql_get_int(rows, 0, INT64_MAX);
    vx_sql_get_text(rows, origin, sizeof origin);
    vx_sql_get_text(rows, author, sizeof author);
    vx_sql_get_text(rows, subject, sizeof subject);
    vx_sql_get_text(rows, body, sizeof body);
    if (vx_sql_check(rows) || !vx_text_is_printable(origin) || !vx_text_is_printable(subject)) {
        count_dropped(messages, "invalid");
        return;
    }
    if (!kind || kind > VX_MESSAGE_MOD) /* the end, or a later release's */
        return;
    const vx_cluster_message message = {(vx_message_kind)kind, origin, "", author, subject, body};
    if (kind != VX_MESSAGE_MOD)
        take_chat(messages, &message, age_ms);
    else if (messages->mods.call)
        messages->mods.call(messages->mods.user, &message);
}

static bool take(void *part, vx_sql_rows *rows) {
    vx_messages *messages = part;
    const int64_t before = messages->read_to;
    while (vx_sql_next_row(rows))
        take_row(messages, rows);
    return rows->count == ROWS_PER_READ && messages->read_to > before;
}

/* Nothing from before this run of the server, since an earlier run may have had it. */
static void put_params(void *part, vx_writer *params) {
    vx_messages *messages = part;
    const vx_cluster *cluster = messages->cluster;
    const uint64_t now_ms = vx_common_ms(cluster->common);
    const uint64_t max_age_ms =
        messages->read_to ? UINT64_MAX : messages->has_stepped * (now_ms - messages->first_step_ms);
    vx_sql_put_text(params, cluster->self.name);
    vx_sql_put_text(params, cluster->self.group);
    vx_sql_put_int(params, messages->read_to);
    vx_sql_put_int(params, (int64_t)VX_MIN(max_age_ms, (uint64_t)KEPT_S * 1000));
    vx_sql_put_int(params, ROWS_PER_READ);
}

static void step(void *part) {
    vx_messages *messages = part;
    const uint64_t now_ms = vx_common_ms(messages->cluster->common);
    if (!messages->has_stepped)
        messages->first_step_ms = now_ms;
    messages->has_stepped = true;
    if (!vx_cluster_is_up(messages->cluster) ||
        now_ms - messages->expired_ms < (uint64_t)EXPIRY_INTERVAL_S * 1000)
        return;
    messages->expired_ms = now_ms;
    vx_writer params = {0};
    vx_sql_put_int(&params, (int64_t)KEPT_S * 1000);
    (void)vx_cluster_ask(messages->cluster, "SELECT voxeld.expire_messages($1)", &params, NULL,
                         NULL, NULL);
}

void vx_messages_add(vx_cluster *cluster, vx_message_listener *on_chat, void *user) {
    static const vx_cluster_reader reader = {
        "messages", "SELECT * FROM voxeld.read_messages($1, $2, $3, $4, $5)", put_params, take};
    static const vx_cluster_part def = {
        .readers = &reader, .reader_count = 1, .step = step, .destroy = free};
    vx_messages *messages = cluster->messages = VX_NEW(vx_messages);
    *messages = (vx_messages){cluster, .chat = {on_chat, user}};
    messages->shares_chat = vx_config_bool(cluster->common->settings->config, "cluster.share_chat");
    vx_cluster_add_part(cluster, &def, messages);
}

void vx_messages_listen_to_mods(vx_cluster *cluster, vx_message_listener *listener, void *user) {
    if (!cluster)
        return;
    cluster->messages->mods.call = listener;
    cluster->messages->mods.user = user;
}
