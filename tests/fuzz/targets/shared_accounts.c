/* The records of accounts that the members of a cluster share, and their stored versions. */
#include "core/text.h"
#include "fuzz/fuzz.h"
#include "fuzz/host.h"
#include "server/accounts/audit.h"
#include "server/accounts/notes.h"
#include "server/cluster/accounts/records.h"
#include "server/cluster/holding.h"

enum { MAX_RECORDS = 8 };

#define KEY "abababababababababababababababababababababababababababababababab"

static void on_listed(void *user, vx_list list, const vx_listing *listing) {
    (void)user, (void)list;
    VX_ASSERT(vx_listing_target_is_valid(listing->target));
}

static void on_text(void *user, const vx_public_key *key, const char *text) {
    (void)user, (void)key;
    VX_ASSERT(vx_text_is_utf8(text, strlen(text)));
}

static void on_warned(void *user, const vx_public_key *key) {
    (void)user, (void)key;
}

/* A record is a piece with its kind, its stamp and its id, and one with its value. */
static void take_records(vx_shared_accounts *accounts, vx_bytes input) {
    vx_bytes head;
    for (int i = 0; i < MAX_RECORDS && fuzz_take_piece(&input, &head); i++) {
        vx_shared_record record = {.kind = vx_shared_kind_at(fuzz_take_byte(&head))};
        record.stamp = fuzz_take_byte(&head) - 8;
        if (!fuzz_take_piece(&input, &record.value) || !record.kind ||
            head.size >= sizeof record.id || !vx_text_is_utf8((const char *)head.data, head.size))
            continue;
        if (head.size)
            memcpy(record.id, head.data, head.size);
        if (record.kind->prefetch)
            record.kind->prefetch(accounts->accounts->store, &record);
        (void)vx_shared_take(accounts, &record);
    }
}

/* Whatever the database says, the server then stops in good order and starts again. */
static void run_records(vx_bytes input) {
    fuzz_host host = {0};
    fuzz_host_wipe();
    FUZZ_OK(fuzz_host_start(&host));
    vx_common *common = &host.server->worlds->common;
    vx_custody custody = {0};
    vx_cluster cluster = {host.server->worlds, common, .self.name = "here", .custody = &custody};
    vx_shared_accounts accounts = {&cluster, common->accounts,
                                   .effects = {NULL, on_listed, on_text, on_text, on_warned}};
    take_records(&accounts, input);
    take_records(&accounts, input);
    FUZZ_OK(vx_assignments_load(&accounts));
    vx_assignments_free(&accounts);
    fuzz_host_stop(&host);
    FUZZ_OK(fuzz_host_start(&host));
    fuzz_host_stop(&host);
}

/* It empties `value`. */
static void add_record(vx_writer *seed, const vx_shared_kind *kind, int stamp, const char *id,
                       vx_writer *value) {
    uint8_t index = 0;
    while (vx_shared_kind_at(index) != kind)
        index++;
    vx_write_u8(seed, index);
    vx_write_u8(seed, (uint8_t)(stamp + 8));
    vx_write_raw(seed, id, strlen(id));
    fuzz_end_piece(seed);
    vx_write_raw(seed, value->data, value->size);
    fuzz_end_piece(seed);
    vx_writer_free(value);
}

static void add_name(vx_writer *seed, int stamp, int key_byte) {
    vx_writer value = {0};
    memset(vx_write_space(&value, VX_KEY_SIZE), key_byte, VX_KEY_SIZE);
    vx_write_raw(&value, "Ann", 3);
    add_record(seed, &vx_shared_names, stamp, "ann", &value);
}

static void sow_records(void) {
    vx_writer seed = {0}, value = {0};
    add_name(&seed, -2, 0xcd);
    add_name(&seed, -1, 0xab);
    vx_write_string(&value, "builder");
    vx_write_varint(&value, 1);
    vx_write_string(&value, "moderate");
    vx_write_bool(&value, true);
    vx_write_bool(&value, false);
    add_record(&seed, &vx_shared_definitions, 1, "guard", &value);
    vx_write_string(&value, "builder");
    add_record(&seed, &vx_shared_assignments, 2, KEY, &value);
    vx_write_string(&value, "guard");
    add_record(&seed, &vx_shared_assignments, 3, KEY "@here", &value);
    add_name(&seed, 4, 0xef);
    add_record(&seed, &vx_shared_definitions, 5, "guard", &value);
    fuzz_seed_written(&seed);

    for (int list = 0; list < VX_LIST_COUNT; list++) {
        vx_listing_encode(&value, &(vx_listing){.name = "Ann", .by = "Bob", .reason = "noise"});
        add_record(&seed, &vx_shared_listings[list], 1, list ? KEY : "10.0.0.0/8", &value);
    }
    add_record(&seed, &vx_shared_listings[VX_MUTES], 2, KEY, &value);
    fuzz_seed_written(&seed);

    vx_note_encode(&value, &(vx_note){.is_warning = true, .text = "noise"});
    add_record(&seed, &vx_shared_notes, 1, KEY "@00c0de", &value);
    vx_write_raw(&value, "bye", 3);
    add_record(&seed, &vx_shared_kicks, 1, KEY "@here", &value);
    vx_audit_encode(&value, &(vx_audit_entry){0, "Bob", "ban Ann", "done", "there"});
    add_record(&seed, &vx_shared_audit, 1, "000001a3185c500000000000000000010000000000000001",
               &value);
    fuzz_seed_written(&seed);
    vx_writer_free(&seed);
}

static void run_versions(vx_bytes input) {
    vx_record stored = {0};
    vx_shared_record version;
    if (!fuzz_take_piece(&input, &stored.key) || !fuzz_take_piece(&input, &stored.value) ||
        !vx_version_decode(&stored, &version))
        return;
    vx_writer line = {0};
    vx_shared_write_line(&line, &version);
    VX_ASSERT(line.data[line.size - 1] == '\n');
    vx_writer_free(&line);
    vx_public_key key;
    (void)FUZZ_ACCEPTS(vx_shared_parse_id(version.id, &key, (char[VX_CLUSTER_NAME_SIZE]){0}));
}

static void sow_versions(void) {
    vx_writer seed = {0};
    vx_version_prefix(7, &vx_shared_assignments, &seed);
    vx_write_string(&seed, KEY "@here");
    fuzz_end_piece(&seed);
    vx_write_svarint(&seed, 5);
    vx_write_svarint(&seed, 0);
    vx_write_blob(&seed, vx_text_bytes("\5guard"));
    fuzz_end_piece(&seed);
    fuzz_seed_written(&seed);
    vx_writer_free(&seed);
}

const fuzz_target fuzz_shared_accounts_target = {
    "shared_accounts",
    .max_size = 1000,
    .quick_mutations = 80,
    .decoders = {{run_records, sow_records}, {run_versions, sow_versions}},
};
