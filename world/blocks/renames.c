#include "world/blocks/renames.h"

void vx_rename_table_put(vx_rename_table *table, const vx_rename *rename) {
    vx_rename *kept = vx_rename_of(table, rename->from.text);
    if (!kept) {
        kept = VX_NEW(vx_rename);
        vx_array_push(&table->all, kept);
        vx_map_put(&table->by_from, vx_key_string(rename->from.text), kept);
    }
    *kept = *rename;
}

void vx_rename_table_free(vx_rename_table *table) {
    VX_EACH (rename, &table->all)
        free(*rename);
    vx_array_free(&table->all);
    vx_map_free(&table->by_from);
    *table = (vx_rename_table){0};
}

void vx_renames_free(vx_renames *renames) {
    vx_rename_table_free(&renames->blocks);
    vx_rename_table_free(&renames->items);
    vx_map_free(&renames->data_takers);
    *renames = (vx_renames){0};
}

void vx_renames_copy(vx_renames *to, const vx_renames *from) {
    vx_renames_free(to);
    VX_EACH (rename, &from->blocks.all)
        vx_rename_table_put(&to->blocks, *rename);
    VX_EACH (rename, &from->items.all)
        vx_rename_table_put(&to->items, *rename);
    vx_renames_index(to);
}

static vx_key taker_key(const vx_id *block, const char *mod) {
    return (vx_key){vx_key_string(block->text).low, vx_key_string(mod).low};
}

void vx_renames_index(vx_renames *renames) {
    vx_map_clear(&renames->data_takers);
    VX_EACH (rename, &renames->blocks.all) {
        char mod[VX_NAMESPACE_SIZE];
        vx_id_namespace(&(*rename)->from, mod);
        if ((*rename)->takes_data && !vx_id_belongs_to(&(*rename)->to, mod))
            vx_map_put(&renames->data_takers, taker_key(&(*rename)->to, mod), *rename);
    }
}

bool vx_renames_take_data(const vx_renames *renames, const vx_id *block, const char *mod) {
    return vx_map_get(&renames->data_takers, taker_key(block, mod));
}

/* ---- As bytes ---- */

static void write_table(vx_writer *writer, const vx_rename_table *table) {
    vx_write_varint(writer, table->all.count);
    VX_EACH (rename, &table->all) {
        vx_write_string(writer, (*rename)->from.text);
        vx_write_string(writer, (*rename)->to.text);
        vx_write_bool(writer, (*rename)->takes_data);
    }
}

void vx_write_renames(vx_writer *writer, const vx_renames *renames) {
    write_table(writer, &renames->blocks);
    write_table(writer, &renames->items);
}

static void read_id(vx_reader *reader, vx_id *id) {
    char text[VX_ID_SIZE];
    vx_read_string(reader, text, sizeof text);
    if (!reader->failure && vx_id_parse(text, NULL, id))
        vx_reader_reject(reader, "a renamed identifier is malformed");
}

static void read_table(vx_reader *reader, vx_rename_table *table) {
    for (uint64_t left = vx_read_varint(reader, VX_MAX_RENAMES); left && !reader->failure; left--) {
        vx_rename rename = {0};
        read_id(reader, &rename.from);
        read_id(reader, &rename.to);
        rename.takes_data = vx_read_bool(reader);
        if (!reader->failure)
            vx_rename_table_put(table, &rename);
    }
    VX_EACH (rename, &table->all)
        if (!reader->failure && vx_rename_of(table, (*rename)->to.text))
            vx_reader_reject(reader, "a rename leads to a name that is renamed itself");
}

void vx_read_renames(vx_reader *reader, vx_renames *renames) {
    read_table(reader, &renames->blocks);
    read_table(reader, &renames->items);
    vx_renames_index(renames);
}
