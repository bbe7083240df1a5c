/* A player's belongings as they come from the cluster's database. */
#include "fuzz/fuzz.h"
#include "server/cluster/bundle.h"
#include "server/cluster/holding_record.h"
#include "server/game/belongings.h"

static uint64_t count_items(vx_items *items, vx_bytes bundle) {
    uint64_t total = 0;
    vx_reader reader = vx_reader_of(bundle);
    for (vx_bundle_entry entry; vx_bundle_next(&reader, &entry);) {
        if (entry.kind != VX_BUNDLE_BELONGINGS)
            continue;
        vx_belongings read;
        if (!vx_belongings_read(&read, items, false, entry.value, VX_CREATIVE))
            total += vx_inventory_count(read.main, NULL) + vx_inventory_count(read.grid, NULL);
        vx_belongings_free(&read);
    }
    return total;
}

/* Whatever is accepted comes out again with as many items, and leaves nothing behind. */
static void run_bundle(vx_bytes input) {
    if (!FUZZ_ACCEPTS(vx_bundle_check(input)))
        return;
    vx_store *store = vx_store_create_empty();
    vx_items items = {0};
    vx_player player = {.number = 1, .group = {"main"}};
    vx_bundle_leftovers leftovers = {0};
    vx_bundle_unpack(store, &items, &player, input, &leftovers);

    vx_writer packed = {0}, left = {0};
    FUZZ_OK(vx_bundle_copy(store, &player, &packed));
    vx_bundle_remove(store, &player, vx_writer_bytes(&packed));
    FUZZ_OK(vx_bundle_copy(store, &player, &left));
    VX_ASSERT(left.size == 0);
    vx_write_raw(&packed, leftovers.rest.data, leftovers.rest.size);
    FUZZ_OK(vx_bundle_check(vx_writer_bytes(&packed)));
    FUZZ_OK(vx_bundle_check(vx_writer_bytes(&leftovers.overruled)));
    VX_ASSERT(count_items(&items, vx_writer_bytes(&packed)) == count_items(&items, input));

    vx_writer_free(&packed);
    vx_writer_free(&leftovers.rest);
    vx_writer_free(&leftovers.overruled);
    vx_player_free(&player);
    vx_items_free(&items);
    vx_store_release(store);
}

static void add_entry(vx_writer *seed, uint8_t kind, const char *name, vx_bytes value) {
    vx_write_u8(seed, kind);
    vx_write_string(seed, name);
    vx_write_blob(seed, value);
}

static void add_stacks(vx_writer *seed, const char *group, unsigned stacks) {
    vx_writer value = {0};
    vx_write_raw(&value, "\1\2", 2); /* the mode and the held slot */
    vx_write_varint(&value, stacks);
    for (unsigned slot = 0; slot < stacks; slot++) {
        vx_write_varint(&value, slot);
        vx_write_varint(&value, 1 + slot);
        vx_write_string(&value, "a:b");
        vx_write_varint(&value, 0);
        vx_write_string(&value, slot % 8 ? "" : "[1]");
    }
    vx_write_varint(&value, 0);
    add_entry(seed, VX_BUNDLE_BELONGINGS, group, vx_writer_bytes(&value));
    vx_writer_free(&value);
}

static void sow_bundle(void) {
    vx_writer seed = {0};
    for (unsigned stacks = 1; stacks < VX_MAIN_SLOTS; stacks *= 5) {
        for (int copy = 0; copy < 2; copy++) {
            add_entry(&seed, VX_BUNDLE_COMPONENTS, "main", vx_text_bytes(copy ? "one" : "two"));
            add_stacks(&seed, "main", stacks);
            add_stacks(&seed, "arena", stacks);
            add_entry(&seed, VX_BUNDLE_VALUE, "shop:coins",
                      vx_text_bytes(copy ? "\0011" : "\0012"));
            add_entry(&seed, 9, "later", vx_text_bytes("unknown"));
        }
        vx_items items = {0};
        VX_ASSERT(count_items(&items, vx_writer_bytes(&seed)) == 2 * stacks * (stacks + 1));
        vx_items_free(&items);
        fuzz_seed_written(&seed);
    }
}

static void run_holding(vx_bytes input) {
    static const uint8_t key[1 + VX_KEY_SIZE];
    vx_holding_record record;
    if (FUZZ_ACCEPTS(
            vx_holding_record_read(&(vx_record){{key, sizeof key}, input, VX_OK}, &record)))
        VX_ASSERT(record.epoch >= 0 && record.rest.size < input.size);
}

static void sow_holding(void) {
    fuzz_seed_text("\3ann\4main\7\1\2ab");
}

const fuzz_target fuzz_bundles_target = {
    "bundles",
    .max_size = 4000,
    .quick_mutations = 10000,
    .decoders = {{run_bundle, sow_bundle}, {run_holding, sow_holding}},
};
