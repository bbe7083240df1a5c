#include "server/cluster/whereabouts.h"

#include "core/text.h"
#include "server/game/game.h"

enum { READ_INTERVAL_MS = 500 };

typedef struct vx_whereabouts {
    vx_cluster *cluster;
    VX_ARRAY(vx_located_player) others;
    uint64_t wanted, begun, ended, succeeded; /* reads are numbered from 1 */
    uint64_t begun_ms;
} vx_whereabouts;

#define SELECT_ONLINE "SELECT name, member, key, hidden FROM voxeld.online "

const char VX_LOCATE_PLAYER[] = SELECT_ONLINE "WHERE lower(name) = lower($1) AND member <> $2";

vx_err vx_located_player_read(vx_sql_rows *rows, vx_located_player *player) {
    vx_sql_get_text(rows, player->name, sizeof player->name);
    vx_sql_get_text(rows, player->server, sizeof player->server);
    vx_sql_get_raw(rows, &player->key, sizeof player->key);
    player->hidden = vx_sql_get_bool(rows);
    VX_TRY(vx_sql_check(rows));
    return vx_text_is_printable(player->server) && !vx_player_check_name(player->name)
               ? VX_OK
               : vx_fail(VX_ERR_CORRUPT, "the database has a name that is not valid");
}

vx_located_player vx_locate_avatar(const vx_cluster *cluster, const vx_avatar *avatar) {
    vx_located_player player = {.key = avatar->identity.key,
                                .hidden = avatar->belongings.mode == VX_SPECTATOR};
    vx_text_copy(player.name, sizeof player.name, avatar->identity.name);
    vx_text_copy(player.server, sizeof player.server, vx_own_server_name(cluster));
    return player;
}

static void on_read(void *user, vx_err err, vx_sql_rows *rows) {
    vx_whereabouts *list = user;
    list->ended = list->begun;
    if (err)
        return;
    list->succeeded = list->begun;
    list->others.count = 0;
    vx_located_player player;
    while (list->others.count < VX_MAX_LISTED_PLAYERS && vx_sql_next_row(rows))
        if (!vx_located_player_read(rows, &player))
            vx_array_push(&list->others, player);
}

static void step(void *part) {
    vx_whereabouts *list = part;
    const uint64_t now_ms = vx_common_ms(list->cluster->common);
    if (list->wanted <= list->begun || list->ended < list->begun ||
        (list->begun && now_ms - list->begun_ms < READ_INTERVAL_MS))
        return;
    list->begun++;
    list->begun_ms = now_ms;
    vx_writer params = {0};
    vx_sql_put_text(&params, list->cluster->self.name);
    vx_sql_put_int(&params, VX_MAX_LISTED_PLAYERS);
    if (vx_cluster_ask(list->cluster, SELECT_ONLINE "WHERE member <> $1 LIMIT $2", &params, on_read,
                       list, NULL))
        list->ended = list->begun;
}

vx_err vx_whereabouts_refresh(vx_cluster *cluster, uint64_t *ticket) {
    if (!cluster)
        return VX_OK;
    vx_whereabouts *list = cluster->whereabouts;
    if (*ticket && list->succeeded >= *ticket)
        return VX_OK;
    VX_TRY(vx_cluster_check_up(cluster));
    if (!*ticket)
        *ticket = list->wanted = list->begun + 1;
    return list->ended < *ticket ? VX_ERR_NOT_LOADED
                                 : vx_fail(VX_ERR_IO, "the list of players could not be read");
}

void vx_whereabouts_each(const vx_common *common, const vx_cluster *cluster,
                         vx_located_visitor *visit, void *user) {
    VX_EACH (avatar, &common->avatars.all) {
        if ((*avatar)->state == VX_AVATAR_LEFT)
            continue;
        const vx_located_player player = vx_locate_avatar(cluster, *avatar);
        visit(user, &player);
    }
    if (!cluster)
        return;
    VX_EACH (player, &cluster->whereabouts->others)
        if (!vx_avatar_with_key(&common->avatars, &player->key))
            visit(user, player);
}

static void destroy(void *part) {
    vx_array_free(&((vx_whereabouts *)part)->others);
    free(part);
}

void vx_whereabouts_add(vx_cluster *cluster) {
    static const vx_cluster_part def = {.step = step, .destroy = destroy};
    cluster->whereabouts = VX_NEW(vx_whereabouts);
    cluster->whereabouts->cluster = cluster;
    vx_cluster_add_part(cluster, &def, cluster->whereabouts);
}
