/* What custody asks the database, and what it makes of the answers. */
#include <jansson.h>

#include "core/log.h"
#include "core/text.h"
#include "server/cluster/bundle.h"
#include "server/cluster/holding.h"

enum {
    MAX_CLAIMS = 128,
    MAX_CLAIMED_BYTES = 8 << 20, /* and one more bundle */
    /* A claim is repeated in every step at first, which costs less time than being woken. */
    EAGER_STEPS = 32,
    LATER_PAUSE_STEPS = 8,
    RESUME_PAUSE_STEPS = 64,
};

static void put_json(vx_writer *params, json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT);
    VX_ASSERT(text);
    vx_sql_put_text(params, text);
    free(text);
    json_decref(json);
}

/* NULL if the row names none. */
static vx_holding *get_holding(const vx_custody *custody, vx_sql_rows *rows) {
    vx_public_key key = {0};
    vx_sql_get_raw(rows, key.bytes, sizeof key.bytes);
    return vx_sql_check(rows) ? NULL : vx_holding_find(custody, &key);
}

static bool has_operation_waiting(const vx_custody *custody, const vx_holding *holding) {
    return holding->operation > vx_outbox_applied(custody->cluster);
}

/* ---- Claims ---- */

static void note_obstacle(vx_custody *custody, vx_holding *holding, vx_obstacle obstacle) {
    const uint64_t tick = custody->common->tick;
    const bool eager = tick < holding->first_asked + EAGER_STEPS;
    /* A player who has just left is listed for a moment longer. */
    holding->obstacle = obstacle == VX_OBSTACLE_PLAYING && eager ? VX_OBSTACLE_NONE : obstacle;
    holding->obstacle_until = tick + VX_HOLDING_LAPSE_STEPS;
    holding->other_was_up |= obstacle == VX_OBSTACLE_RECALLED;
    holding->next_ask = eager && obstacle == VX_OBSTACLE_RECALLED ? tick : tick + LATER_PAUSE_STEPS;
}

static void take_claim(vx_custody *custody, vx_holding *holding, vx_sql_rows *rows) {
    char outcome[16], name[VX_MAX_NAME + 1];
    vx_sql_get_text(rows, outcome, sizeof outcome);
    vx_sql_get_text(rows, holding->other, sizeof holding->other);
    vx_sql_get_text(rows, name, sizeof name);
    const int64_t epoch = vx_sql_get_int(rows, 0, INT64_MAX);
    const bool brought = vx_sql_get_bool(rows);
    const vx_bytes bundle = vx_sql_get_bytes(rows, VX_MAX_BUNDLE);
    if (vx_sql_check(rows)) {
        vx_log_error("cluster: cannot claim %s: %s", holding->name, vx_error_message());
        note_obstacle(custody, holding, VX_OBSTACLE_FAULT);
        custody->must_resume = true;
        return;
    }
    if (!vx_player_check_name(name))
        vx_text_copy(holding->name, sizeof holding->name, name);
    const bool granted = strcmp(outcome, "granted") == 0 && holding->stage == VX_HOLDING_NONE;
    if (granted) {
        holding->stage = VX_HOLDING_GRANTED;
        holding->epoch = epoch;
        holding->brought = brought;
        vx_text_copy(holding->group, sizeof holding->group, custody->cluster->self.inventory_group);
        vx_write_raw(&holding->bundle, bundle.data, bundle.size);
    }
    if (granted || strcmp(outcome, "kept") == 0) {
        holding->present |= holding->asking_presence;
        holding->hidden = holding->other_was_up = false;
        holding->obstacle = VX_OBSTACLE_NONE;
        holding->first_asked = holding->recalled_at = 0;
    } else if (strcmp(outcome, "lost") == 0) {
        holding->lost = holding->stage != VX_HOLDING_NONE;
    } else {
        note_obstacle(custody, holding,
                      strcmp(outcome, "wait") == 0      ? VX_OBSTACLE_RECALLED
                      : strcmp(outcome, "playing") == 0 ? VX_OBSTACLE_PLAYING
                      : strcmp(outcome, "down") == 0    ? VX_OBSTACLE_DOWN
                                                        : VX_OBSTACLE_FAULT);
    }
}

/* If the link is lost, the comparison that follows frees what was granted. */
static void take_claims(void *user, vx_err err, vx_sql_rows *rows) {
    vx_custody *custody = user;
    const bool failed = err && err != VX_ERR_IO;
    if (failed)
        vx_log_error("cluster: cannot claim players: %s", vx_error_message());
    custody->must_resume |= err == VX_ERR_IO;
    while (!err && vx_sql_next_row(rows)) {
        vx_holding *holding = get_holding(custody, rows);
        if (holding && holding->asking)
            take_claim(custody, holding, rows);
    }
    VX_EACH (each, &custody->asked) {
        (*each)->asking = false;
        if (failed)
            note_obstacle(custody, *each, VX_OBSTACLE_FAULT);
    }
    custody->asked.count = 0;
}

/* NULL unless one is due. */
static json_t *claim_of(vx_custody *custody, vx_holding *holding) {
    const vx_cluster *cluster = custody->cluster;
    const bool has = holding->stage != VX_HOLDING_NONE;
    const bool presence = !holding->present && vx_holding_wants_presence(custody, holding);
    const bool belongings = vx_holding_wants_belongings(custody, holding);
    if (custody->common->tick < holding->next_ask || has_operation_waiting(custody, holding) ||
        (holding->stage == VX_HOLDING_HELD && !vx_holding_is_usable(custody, holding)) ||
        (belongings && !has ? cluster->restores != 0 : !presence))
        return NULL;
    holding->asking = true;
    holding->asking_presence = presence;
    if (!holding->first_asked)
        holding->first_asked = custody->common->tick;
    char key[VX_KEY_TEXT_SIZE];
    return json_pack("{ss ss? ss? sI}", "key", vx_public_key_text(&holding->key, key), "name",
                     presence ? holding->name : NULL, "group",
                     belongings ? cluster->self.inventory_group : NULL, "held",
                     (json_int_t)holding->epoch);
}

void vx_claims_ask(vx_custody *custody) {
    if (custody->asked.count || !vx_custody_is_ready(custody))
        return;
    json_t *claims = NULL;
    for (size_t i = 0; i < custody->active.count && custody->asked.count < MAX_CLAIMS; i++) {
        json_t *claim = claim_of(custody, custody->active.items[i]);
        if (!claim)
            continue;
        claims = claims ? claims : json_array();
        json_array_append_new(claims, claim);
        vx_array_push(&custody->asked, custody->active.items[i]);
    }
    if (!claims)
        return;
    vx_writer params = {0};
    put_json(&params, claims);
    vx_sql_put_int(&params, MAX_CLAIMED_BYTES);
    if (vx_cluster_ask(custody->cluster, "SELECT * FROM voxeld.claim_players($1, $2)", &params,
                       take_claims, custody, NULL))
        take_claims(custody, VX_ERR_IO, NULL);
}

/* ---- After the link was away ---- */

static void take_difference(vx_custody *custody, vx_holding *holding, vx_sql_rows *rows) {
    char place[VX_CLUSTER_NAME_SIZE] = "";
    const bool lost = vx_sql_get_bool(rows);
    if (!vx_sql_get_null(rows))
        vx_sql_get_text(rows, place, sizeof place);
    if (vx_sql_check(rows))
        place[0] = '\0';
    vx_holding_activate(custody, &holding->key);
    holding->lost |= lost && holding->stage != VX_HOLDING_NONE;
    if (!holding->present || strcmp(place, custody->cluster->self.name) == 0)
        return;
    holding->present = false;
    /* After a restore of the database the row may be from an earlier visit. */
    const vx_avatar *avatar = vx_holding_avatar(custody, holding);
    if (avatar && place[0] && !(custody->cluster->restores & VX_RESTORED_DATABASE))
        custody->let_go(custody->user, avatar, place);
}

static void take_differences(void *user, vx_err err, vx_sql_rows *rows) {
    vx_custody *custody = user;
    custody->resuming = false;
    custody->must_resume |= err != VX_OK;
    if (err && err != VX_ERR_IO) {
        vx_log_error("cluster: cannot compare this server's players: %s", vx_error_message());
        custody->next_resume = custody->common->tick + RESUME_PAUSE_STEPS;
    }
    while (!err && vx_sql_next_row(rows)) {
        vx_holding *holding = get_holding(custody, rows);
        if (holding)
            take_difference(custody, holding, rows);
    }
}

void vx_claims_resume(vx_custody *custody) {
    vx_cluster *cluster = custody->cluster;
    if (!custody->must_resume || custody->resuming || custody->asked.count ||
        !vx_cluster_is_up(cluster) || vx_outbox_applied(cluster) < custody->resume_after ||
        custody->common->tick < custody->next_resume)
        return;
    json_t *had = json_array();
    VX_MAP_EACH (entry, &custody->by_key) {
        const vx_holding *holding = entry->value;
        const bool has = holding->stage != VX_HOLDING_NONE;
        char key[VX_KEY_TEXT_SIZE];
        json_array_append_new(
            had, json_pack("{ss sb ss? sI sb}", "key", vx_public_key_text(&holding->key, key),
                           "present", holding->present, "group", has ? holding->group : NULL,
                           "held", (json_int_t)holding->epoch, "busy",
                           !has && !holding->present && has_operation_waiting(custody, holding)));
    }
    vx_writer params = {0};
    put_json(&params, had);
    vx_sql_put_bool(&params, !cluster->restores);
    custody->resuming = !vx_cluster_ask(cluster, "SELECT * FROM voxeld.resume_custody($1, $2)",
                                        &params, take_differences, custody, NULL);
    custody->must_resume = !custody->resuming;
}

/* ---- Other servers' claims ---- */

bool vx_claims_take_recalls(void *part, vx_sql_rows *rows) {
    vx_custody *custody = part;
    while (vx_sql_next_row(rows)) {
        vx_holding *holding = get_holding(custody, rows);
        const bool for_login = vx_sql_get_bool(rows);
        char server[VX_CLUSTER_NAME_SIZE] = "";
        if (!vx_sql_get_null(rows))
            vx_sql_get_text(rows, server, sizeof server);
        if (vx_sql_check(rows) || !server[0] || !holding) {
            custody->must_resume = true;
        } else if (holding->present || holding->stage != VX_HOLDING_NONE) {
            const vx_avatar *avatar = vx_holding_avatar(custody, holding);
            if (!holding->recalled_at)
                holding->recalled_at = custody->common->tick;
            if (avatar && for_login)
                custody->let_go(custody->user, avatar, server);
        }
    }
    return false;
}
