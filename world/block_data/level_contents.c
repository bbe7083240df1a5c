#include "world/block_data/level_contents.h"

#include "core/number.h"

static bool is_within(vx_ivec3 within, vx_ivec3 size) {
    return within.x >= 0 && within.y >= 0 && within.z >= 0 && within.x < size.x &&
           within.y < size.y && within.z < size.z;
}

/* As the file lists its blocks. */
static int by_place(const void *left, const void *right) {
    const vx_ivec3 a = ((const vx_block_contents *)left)->within,
                   b = ((const vx_block_contents *)right)->within;
    return a.y != b.y ? a.y - b.y : a.z != b.z ? a.z - b.z : a.x - b.x;
}

vx_err vx_level_contents_take(vx_level_contents *contents, vx_block_data *data, vx_ivec3 low,
                              vx_ivec3 size) {
    size_t bytes = 0;
    VX_MAP_EACH (chunk, &data->chunks)
        VX_MAP_EACH (block, &((const vx_chunk_data *)chunk->value)->blocks) {
            const vx_ivec3 at = ((const vx_datum *)block->value)->at;
            vx_block_contents taken = {.within = vx_i3_sub(at, low)};
            if (is_within(taken.within, size))
                vx_block_data_copy(data, at, true, &taken.copy);
            if (taken.copy.size)
                vx_array_push(&contents->blocks, taken);
            bytes += taken.copy.size;
            if (bytes > VX_JSON_MAX_SIZE)
                return vx_fail(VX_ERR_LIMIT, "the blocks hold over %d bytes; name a smaller box",
                               VX_JSON_MAX_SIZE);
        }
    if (contents->blocks.count)
        qsort(contents->blocks.items, contents->blocks.count, sizeof(vx_block_contents), by_place);
    vx_renames_copy(&contents->renames, &data->world->types->renames);
    return VX_OK;
}

static void print(vx_writer *text, const char *piece) {
    vx_write_raw(text, piece, strlen(piece));
}

void vx_level_contents_format(const vx_level_contents *contents, vx_writer *text) {
    VX_EACH (block, &contents->blocks) {
        const vx_ivec3 at = block->within;
        json_t *entry = json_pack("{s[iii]}", "at", at.x, at.y, at.z);
        vx_copy_to_json(vx_writer_bytes(&block->copy), &contents->renames.items, entry);
        char *line = vx_json_format(entry, 0);
        print(text,
              block == contents->blocks.items ? ",\n    \"contents\": [\n      " : ",\n      ");
        print(text, line);
        free(line);
        json_decref(entry);
    }
    if (contents->blocks.count)
        print(text, "\n    ]");
}

vx_err vx_level_contents_parse(vx_level_contents *contents, const vx_json *blocks, vx_ivec3 size) {
    const vx_json *list;
    VX_TRY(vx_json_array(blocks, "contents", 0, VX_JSON_MAX_VALUES, &list));
    VX_EACH (node, list) {
        vx_array_push(&contents->blocks, (vx_block_contents){0});
        vx_block_contents *block = &contents->blocks.items[contents->blocks.count - 1];
        VX_TRY(vx_copy_from_json(node, &block->copy, &contents->items));
        VX_TRY(vx_json_require(node, "at"));
        VX_TRY(vx_json_ivec3(node, "at", 0, INT32_MAX, &block->within));
        if (!is_within(block->within, size))
            return vx_json_fail(vx_json_get(node, "at"),
                                "it is outside the box; count from its lowest corner");
        const vx_json *twin =
            vx_map_put(&contents->listed, vx_key_ivec3(block->within), (void *)node);
        if (twin)
            return vx_json_fail(node, "the entry on line %d is for the same block", twin->line);
    }
    return VX_OK;
}

vx_err vx_level_contents_check_items(const vx_level_contents *contents,
                                     const vx_item_types *types) {
    VX_EACH (node, &contents->items) {
        vx_id id;
        const vx_item_type *type;
        VX_TRY(vx_json_id(*node, NULL, "base", &id));
        if (!vx_item_types_look_up(types, id.text))
            VX_TRY(vx_json_context(*node, vx_item_types_find(types, id.text, &type)));
    }
    return VX_OK;
}

void vx_level_contents_free(vx_level_contents *contents) {
    VX_EACH (block, &contents->blocks)
        vx_writer_free(&block->copy);
    vx_array_free(&contents->blocks);
    vx_map_free(&contents->listed);
    vx_array_free(&contents->items);
    vx_renames_free(&contents->renames);
}
