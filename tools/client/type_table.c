/* A server's block types, kept by their hash. The file named by the hash of the server's key holds
 * the hash of its latest table. */
#include "client/state.h"

enum { MAX_TABLE_SIZE = 4 << 20 }; /* a larger one is not kept */

static vx_hash name_of_server(const vx_client *client) {
    return vx_hash_of((vx_bytes){vx_link_remote_key(client->link)->bytes, VX_KEY_SIZE});
}

void vx_type_table_offer(vx_client *client) {
    vx_content *content = &client->content;
    vx_hash server = name_of_server(client), latest;
    vx_file note;
    if (vx_disk_cache_read(&content->disk_cache, &server, VX_HASH_SIZE, &note) &&
        !vx_hash_parse(vx_file_bytes(&note), &latest) &&
        vx_disk_cache_read(&content->disk_cache, &latest, MAX_TABLE_SIZE, &content->held_types)) {
        /* Of the bytes that are there, so a damaged table matches nothing. */
        vx_hash held = vx_hash_of(vx_file_bytes(&content->held_types));
        vx_write_held_types(vx_client_outbox(client),
                            &(vx_held_types_packet){vx_hash_bytes(&held)});
    }
    vx_file_free(&note);
}

void vx_type_table_note(vx_client *client, vx_bytes description) {
    vx_content *content = &client->content;
    if (content->disk_cache.folder && !content->types_settled &&
        content->new_types.size <= MAX_TABLE_SIZE)
        vx_write_blob(&content->new_types, description);
}

static vx_err define_types(vx_client *client, vx_bytes table) {
    vx_reader reader = vx_reader_of(table);
    for (uint32_t number = 0; vx_reader_left(&reader); number++) {
        vx_bytes description = vx_read_blob(&reader, SIZE_MAX);
        VX_TRY(vx_reader_check(&reader));
        VX_TRY(vx_block_types_read(client->world->types, number, description));
    }
    return VX_OK;
}

vx_err vx_client_on_type_table(vx_client *client, const vx_packet *packet) {
    vx_content *content = &client->content;
    bool held = packet->type_table.held;
    vx_bytes table =
        held ? vx_file_bytes(&content->held_types) : vx_writer_bytes(&content->new_types);
    vx_hash named, actual = vx_hash_of(table);
    VX_TRY(vx_hash_parse(packet->type_table.hash, &named));
    bool matches = table.size && vx_hash_equal(&named, &actual);
    if (held && !matches)
        return vx_fail(VX_ERR_INVALID, "the client does not hold that table");
    if (held) {
        VX_TRY(define_types(client, table));
    } else if (matches) {
        vx_hash server = name_of_server(client);
        vx_disk_cache_put(&content->disk_cache, &actual, table);
        vx_disk_cache_put(&content->disk_cache, &server, vx_hash_bytes(&actual));
    }
    content->types_settled = true;
    vx_file_free(&content->held_types);
    vx_writer_free(&content->new_types);
    return VX_OK;
}
