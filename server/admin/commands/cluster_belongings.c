/* Commands about who holds players' belongings, and about those that are set aside. */
#include <inttypes.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/cluster/bundle.h"
#include "server/cluster/custody.h"
#include "server/cluster/outbox.h"
#include "server/command/cluster_query.h"
#include "server/command/people.h"
#include "server/command/rows.h"
#include "server/settings/cluster_settings.h"

/* An optional PLAYER, as a key or NULL. */
static vx_err put_player(vx_call *call, vx_writer *params) {
    vx_person person = {0};
    const char *word = vx_arg_peek(call);
    VX_TRY(vx_arg_anyone(call, &person));
    if (word && !person.has_key)
        return vx_fail(VX_ERR_NOT_FOUND, "no player called %s has ever joined", word);
    if (word)
        vx_sql_put_bytes(params, (vx_bytes){person.key.bytes, VX_KEY_SIZE});
    else
        vx_sql_put_null(params);
    return VX_OK;
}

/* ---- Holders ---- */

typedef struct held {
    char player[VX_MAX_NAME + 1], group[VX_CLUSTER_NAME_SIZE], server[VX_CLUSTER_NAME_SIZE];
    bool up;
} held;

static vx_err gather_held(vx_call *call) {
    const char *server = vx_arg_word(call);
    if (server)
        VX_TRY(vx_cluster_name_check(server));
    vx_writer params = {0};
    vx_sql_put_text(&params, server ? server : "");
    vx_sql_rows rows;
    VX_TRY(vx_call_query(
        call,
        "WITH m AS MATERIALIZED (SELECT name, voxeld.is_up(name) AS up FROM voxeld.members) "
        "SELECT p.name, c.inventory_group, c.holder, m.up FROM voxeld.custody c "
        "JOIN m ON m.name = c.holder JOIN voxeld.presence p USING (key) "
        "WHERE $1 IN ('', c.holder) ORDER BY m.up, c.holder, p.name LIMIT 10000",
        &params, &rows));
    for (held row; vx_sql_next_row(&rows);) {
        vx_sql_get_text(&rows, row.player, sizeof row.player);
        vx_sql_get_text(&rows, row.group, sizeof row.group);
        vx_sql_get_text(&rows, row.server, sizeof row.server);
        row.up = vx_sql_get_bool(&rows);
        VX_TRY(vx_sql_check(&rows));
        vx_call_add_row(call, &row);
    }
    return VX_OK;
}

static json_t *describe_held(vx_call *call, const void *each) {
    const held *row = each;
    vx_call_say(call, "%-24s held by %s%s, inventory group %s", row->player, row->server,
                row->up ? "" : " (down)", row->group);
    return json_pack("{ss ss sb ss}", "player", row->player, "server", row->server, "up", row->up,
                     "inventory_group", row->group);
}

vx_err vx_command_cluster_held(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_held,
                                     .row_size = sizeof(held),
                                     .describe = describe_held,
                                     .effort = 6000,
                                     .if_empty = "no belongings are held"};
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_cluster_release(vx_call *call) {
    const char *server = vx_arg_word(call);
    VX_TRY(vx_cluster_name_check(server));
    vx_writer params = {0};
    VX_TRY(put_player(call, &params));
    vx_sql_put_text(&params, server);
    vx_sql_rows rows;
    VX_TRY(vx_call_query(call, "SELECT voxeld.release_member($2, $1)", &params, &rows));
    if (!rows.count)
        return vx_fail(VX_ERR_NOT_FOUND, "%s holds no such belongings", server);
    vx_outbox_mark(call->commands->cluster);
    json_t *names = json_array();
    for (char name[VX_MAX_NAME + 1]; vx_sql_next_row(&rows);) {
        vx_sql_get_text(&rows, name, sizeof name);
        json_array_append_new(names, json_string(vx_sql_check(&rows) ? "" : name));
    }
    vx_call_say(call, "released %zu from %s, each with what they had on joining it", rows.count,
                server);
    vx_call_say(call, "what they have put down there since then exists twice if it returns");
    return vx_call_answer(call, json_pack("{ss so}", "server", server, "players", names));
}

/* ---- What is set aside ---- */

typedef struct aside {
    int64_t id, unix_ms, bytes;
    char player[VX_MAX_NAME + 1], group[VX_CLUSTER_NAME_SIZE], server[VX_CLUSTER_NAME_SIZE];
    char reason[32];
    vx_bytes bundle; /* its start, if it is long */
} aside;

static vx_err gather_aside(vx_call *call) {
    vx_writer params = {0};
    VX_TRY(put_player(call, &params));
    vx_sql_rows rows;
    VX_TRY(vx_call_query(
        call,
        "SELECT s.id, (extract(epoch FROM s.at) * 1000)::bigint, length(s.bundle), "
        "coalesce(p.name, ''), s.inventory_group, s.member, s.reason, substr(s.bundle, 1, 16384) "
        "FROM voxeld.set_aside s LEFT JOIN voxeld.presence p USING (key) "
        "WHERE s.key = coalesce($1, s.key) ORDER BY s.id DESC LIMIT 1000",
        &params, &rows));
    for (aside row; vx_sql_next_row(&rows);) {
        row.id = vx_sql_get_int(&rows, 0, INT64_MAX);
        row.unix_ms = vx_sql_get_int(&rows, 0, INT64_C(1) << 47);
        row.bytes = vx_sql_get_int(&rows, 0, INT32_MAX);
        vx_sql_get_text(&rows, row.player, sizeof row.player);
        vx_sql_get_text(&rows, row.group, sizeof row.group);
        vx_sql_get_text(&rows, row.server, sizeof row.server);
        vx_sql_get_text(&rows, row.reason, sizeof row.reason);
        row.bundle = vx_sql_get_bytes(&rows, VX_MAX_BUNDLE);
        VX_TRY(vx_sql_check(&rows));
        vx_call_add_row(call, &row);
    }
    return VX_OK;
}

static void count_items(const vx_inventory *inventory, json_t *totals) {
    for (const vx_stack *stack = inventory->slots; stack < inventory->slots + inventory->size;
         stack++) {
        if (!stack->count)
            continue;
        const char *item = stack->type->id.text;
        json_object_set_new(
            totals, item,
            json_integer(json_integer_value(json_object_get(totals, item)) + stack->count));
    }
}

static json_t *items_in(vx_items *items, vx_bytes bundle) {
    json_t *totals = json_object();
    vx_reader reader = vx_reader_of(bundle);
    for (vx_bundle_entry entry; vx_bundle_next(&reader, &entry);) {
        if (entry.kind != VX_BUNDLE_BELONGINGS)
            continue;
        vx_belongings belongings;
        if (!vx_belongings_read(&belongings, items, false, entry.value, VX_CREATIVE)) {
            count_items(belongings.main, totals);
            count_items(belongings.grid, totals);
        }
        vx_belongings_free(&belongings);
    }
    return totals;
}

static json_t *describe_aside(vx_call *call, const void *each) {
    const aside *row = each;
    char date[VX_DATE_TEXT_SIZE];
    vx_call_say(call, "%" PRId64 "  %s  %s, from %s: %s, %" PRId64 " bytes", row->id,
                vx_date_text(row->unix_ms, date), row->player, row->server, row->reason,
                row->bytes);
    json_t *items = items_in(&call->game->common->definitions.items, row->bundle), *count;
    const char *item;
    json_object_foreach (items, item, count)
        vx_call_say(call, "    %" JSON_INTEGER_FORMAT " %s", json_integer_value(count), item);
    return json_pack("{sI ss ss ss ss ss sI so}", "id", (json_int_t)row->id, "time", date, "player",
                     row->player, "server", row->server, "inventory_group", row->group, "reason",
                     row->reason, "bytes", (json_int_t)row->bytes, "items", items);
}

vx_err vx_command_cluster_aside(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_aside,
                                     .row_size = sizeof(aside),
                                     .describe = describe_aside,
                                     .effort = 60000,
                                     .if_empty = "nothing is set aside"};
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_cluster_settle(vx_call *call) {
    static const char *const ways[] = {"add", "swap", "drop", NULL};
    static const char *const results[] = {"added to", "swapped with", "dropped from"};
    int64_t id;
    int way;
    VX_TRY(vx_arg_int(call, 1, INT64_MAX, &id));
    if (vx_parse_word(vx_arg_word(call), ways, &way))
        return vx_context(VX_ERR_USAGE, "HOW");
    vx_writer params = {0};
    vx_sql_put_int(&params, id);
    vx_sql_put_text(&params, ways[way]);
    vx_sql_put_int(&params, VX_MAX_BUNDLE);
    vx_sql_rows rows;
    VX_TRY(vx_call_query(call, "SELECT voxeld.use_set_aside($1, $2, $3)", &params, &rows));
    vx_outbox_mark(call->commands->cluster);
    char name[VX_MAX_NAME + 1];
    vx_sql_next_row(&rows);
    vx_sql_get_text(&rows, name, sizeof name);
    VX_TRY(vx_sql_check(&rows));
    vx_call_say(call, "number %" PRId64 " is %s what %s has", id, results[way], name);
    return vx_call_answer(call, json_pack("{sI ss}", "id", (json_int_t)id, "player", name));
}

/* ---- Taking all along ---- */

enum { COLLECTED_AT_ONCE = 32 };

typedef struct collection {
    size_t done;                   /* the keys before this one */
    bool taken[COLLECTED_AT_ONCE]; /* by a key's index, which wraps */
} collection;

vx_err vx_command_cluster_collect(vx_call *call) {
    vx_cluster *cluster = call->commands->cluster;
    VX_TRY(vx_cluster_check_up(cluster));
    vx_writer params = {0};
    vx_sql_put_text(&params, cluster->self.inventory_group);
    vx_sql_rows rows;
    VX_TRY(vx_call_query(call,
                         "SELECT coalesce(string_agg(key, ''), '') FROM (SELECT key FROM "
                         "voxeld.custody WHERE inventory_group = $1 AND $1 <> 'own' AND "
                         "(length(bundle) > 0 OR holder IS NOT NULL) LIMIT 500000) some_keys",
                         &params, &rows));
    vx_sql_next_row(&rows);
    const vx_bytes keys = vx_sql_get_bytes(&rows, VX_SQL_MAX_BYTES);
    VX_TRY(vx_sql_check(&rows));
    const size_t count = keys.size / VX_KEY_SIZE;
    collection *self = vx_call_memory(call, sizeof *self);
    for (size_t i = self->done; i < VX_MIN(count, self->done + COLLECTED_AT_ONCE); i++) {
        vx_public_key key;
        memcpy(key.bytes, keys.data + i * VX_KEY_SIZE, VX_KEY_SIZE);
        bool *taken = &self->taken[i % COLLECTED_AT_ONCE];
        const vx_err err = *taken ? VX_OK : vx_custody_collect(cluster, &key);
        if (err && err != VX_ERR_NOT_LOADED)
            return vx_context(err, "after %zu of %zu players", self->done, count);
        *taken = !err;
    }
    while (self->taken[self->done % COLLECTED_AT_ONCE])
        self->taken[self->done++ % COLLECTED_AT_ONCE] = false;
    vx_call_progress(call, self->done, count);
    if (self->done < count || vx_outbox_applied(cluster) < vx_outbox_posted(cluster))
        return vx_call_wait(call, "the players' belongings");
    vx_call_say(call, "the belongings of %zu players are now this server's own", count);
    return vx_call_answer(call, json_pack("{sI}", "players", (json_int_t)count));
}
