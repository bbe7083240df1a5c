/* `whois` and `seen`: who has ever joined. */
#include "core/dates.h"
#include "core/text.h"
#include "server/admin/commands/player_records.h"
#include "server/admin/commands/table.h"
#include "server/command/job.h"

enum { MAX_SEEN_ROWS = 200, NOTES_SAID = 5 };

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void say_listing(vx_call *call, const char *state, const json_t *listing) {
    if (!json_is_object(listing))
        return;
    const char *until = text_at(listing, "until"), *reason = text_at(listing, "reason");
    vx_call_say(call, "%s by %s %s%s%s%s", state, text_at(listing, "by"),
                until ? "until " : "for ever", until ? until : "", *reason ? ": " : "", reason);
}

static void say_all(vx_call *call, const json_t *found, const vx_notes *notes) {
    size_t i;
    const json_t *each;
    vx_call_say(call, "%s, %s, %s", text_at(found, "name"), text_at(found, "role"),
                json_is_true(json_object_get(found, "online")) ? "online here" : "not online here");
    vx_call_say(call, "key %s", text_at(found, "key"));
    json_array_foreach (json_object_get(found, "names"), i, each)
        if (strcmp(json_string_value(each), text_at(found, "name")) != 0)
            vx_call_say(call, "also called %s", json_string_value(each));
    if (text_at(found, "first_seen"))
        vx_call_say(call, "visits: %lld, from %s to %s",
                    json_integer_value(json_object_get(found, "visits")),
                    text_at(found, "first_seen"), text_at(found, "last_seen"));
    vx_call_say(call, "played for %lld min",
                json_integer_value(json_object_get(found, "played_s")) / 60);
    json_array_foreach (json_object_get(found, "addresses"), i, each)
        vx_call_say(call, "address %s at %s", text_at(each, "address"), text_at(each, "last_seen"));
    say_listing(call, "banned", json_object_get(found, "ban"));
    say_listing(call, "muted", json_object_get(found, "mute"));
    say_listing(call, "allowed", json_object_get(found, "allowed"));
    const size_t skipped = notes->count > NOTES_SAID ? notes->count - NOTES_SAID : 0;
    if (skipped)
        vx_call_say(call, "\"notes\" lists %zu older notes and warnings", skipped);
    for (i = skipped; i < notes->count; i++)
        vx_call_say_note(call, &notes->items[i]);
}

vx_err vx_command_whois(vx_call *call) {
    call->only_reads = true;
    vx_person person;
    const vx_player_records *records;
    VX_TRY(vx_arg_person(call, &person));
    VX_TRY(vx_call_read_player_records(call, &person, &records));
    json_t *found =
        vx_player_records_json(call, &person, records, vx_call_may(call, "server.addresses"));
    say_all(call, found, &records->notes);
    return vx_call_answer(call, found);
}

/* ---- seen ---- */

typedef struct seen_row {
    vx_public_key key;
    char name[VX_MAX_NAME + 1];
    int64_t last_ms; /* 0 if no visit is recorded */
} seen_row;

typedef struct search {
    vx_store *store;
    char part[VX_MAX_NAME + 1];
    VX_ARRAY(vx_public_key) keys;
    VX_ARRAY(seen_row) rows;
} search;

static void clean_up(void *memory) {
    search *job = memory;
    if (job->store)
        vx_store_release(job->store);
    vx_array_free(&job->keys);
    vx_array_free(&job->rows);
}

static vx_err note_key(void *user, const vx_record *record) {
    search *job = user;
    vx_public_key key;
    if (record->key.size != sizeof key.bytes)
        return VX_OK;
    memcpy(key.bytes, record->key.data, sizeof key.bytes);
    vx_array_push(&job->keys, key);
    return VX_OK;
}

static void add_if_named(search *job, const vx_public_key *key, const vx_player *player) {
    bool matches = strcasestr(player->name, job->part) != NULL;
    for (size_t i = 0; i < player->name_count; i++)
        matches |= strcasestr(player->names[i], job->part) != NULL;
    if (!matches)
        return;
    vx_visits visits;
    (void)vx_visits_read(job->store, player->number, INT64_MAX, &visits);
    seen_row row = {*key, .last_ms = visits.last_ms};
    vx_text_copy(row.name, sizeof row.name, player->name);
    vx_array_push(&job->rows, row);
}

static int latest_first(const void *left, const void *right) {
    const seen_row *a = left, *b = right;
    return a->last_ms != b->last_ms ? (a->last_ms < b->last_ms) - (a->last_ms > b->last_ms)
                                    : strcmp(a->name, b->name);
}

static vx_err find_players(void *memory, const vx_job_file *file) {
    search *job = memory;
    VX_TRY(vx_store_scan(job->store, VX_TABLE_PLAYERS, (vx_bytes){0}, 0, note_key, job));
    for (size_t i = 0; i < job->keys.count && !vx_job_cancelled(file); i++) {
        vx_player player = {0};
        if (!vx_player_read(job->store, &job->keys.items[i], &player))
            add_if_named(job, &job->keys.items[i], &player);
        vx_player_free(&player);
    }
    if (job->rows.count)
        qsort(job->rows.items, job->rows.count, sizeof(seen_row), latest_first);
    return VX_OK;
}

vx_err vx_command_seen(vx_call *call) {
    call->only_reads = true;
    search *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->store) {
        VX_TRY(vx_arg_text(call, job->part, sizeof job->part));
        job->store = vx_store_retain(call->accounts->store);
    }
    VX_TRY(vx_call_offload(call, find_players));
    json_t *rows = json_array();
    for (size_t i = 0; i < VX_MIN(job->rows.count, (size_t)MAX_SEEN_ROWS); i++) {
        const seen_row *row = &job->rows.items[i];
        const bool online = vx_avatar_with_key(&call->game->common->avatars, &row->key) != NULL;
        char key[VX_KEY_TEXT_SIZE], text[VX_DATE_TEXT_SIZE];
        const char *date = row->last_ms ? vx_date_text(row->last_ms, text) : NULL;
        vx_call_say(call, "%-16s %s", row->name, online ? "online" : date ? date : "no date");
        json_array_append_new(rows, json_pack("{ss ss ss? sb}", "name", row->name, "key",
                                              vx_public_key_text(&row->key, key), "last_seen", date,
                                              "online", online));
    }
    if (!job->rows.count)
        vx_call_say(call, "nobody");
    if (job->rows.count > MAX_SEEN_ROWS)
        vx_call_say(call, "and %zu more", job->rows.count - MAX_SEEN_ROWS);
    return vx_call_answer(call, rows);
}
