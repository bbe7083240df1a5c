#include "world/blocks/layers.h"

#include <ctype.h>

static bool take_number(const char **text, unsigned long *number) {
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    *number = strtoul(*text, &end, 10);
    *text = end;
    return true;
}

/* A row is words such as "3" and "12*0": a place in the palette, after a count if that is not 1. */
static vx_err parse_row(const vx_json *row, size_t palette_size, size_t width, uint16_t *cells) {
    const char *text = "";
    VX_TRY(vx_json_string(row, NULL, VX_JSON_MAX_SIZE, &text));
    size_t filled = 0;
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        const char *word = text;
        unsigned long run = 1, entry = 0;
        bool valid = take_number(&text, &entry);
        if (valid && *text == '*') {
            text++;
            run = entry;
            valid = take_number(&text, &entry);
        }
        if (!valid || (*text && *text != ' '))
            return vx_json_fail(row, "\"%.*s\" is neither ENTRY nor COUNT*ENTRY",
                                (int)VX_MIN(strcspn(word, " "), 32), word);
        if (entry >= palette_size)
            return vx_json_fail(row, "the palette has no entry %lu; it has %zu, counted from 0",
                                entry, palette_size);
        if (run > width - filled)
            return vx_json_fail(row, "the row has more than the box's %zu blocks", width);
        while (run--)
            cells[filled++] = (uint16_t)entry;
    }
    return filled == width
               ? VX_OK
               : vx_json_fail(row, "the row has %zu of the box's %zu blocks", filled, width);
}

vx_err vx_layers_read(const vx_json *blocks, vx_ivec3 size, size_t max_palette, uint16_t **cells) {
    const size_t width = (size_t)size.x, height = (size_t)size.y, depth = (size_t)size.z;
    const vx_json *palette, *layers, *rows;
    VX_TRY(vx_json_array(blocks, "palette", 1, max_palette, &palette));
    VX_TRY(vx_json_array(blocks, "layers", height, height, &layers));
    uint16_t *next = *cells = vx_alloc(width * height * depth, sizeof *next);
    VX_EACH (layer, layers) {
        if (!vx_json_get(layer, NULL))
            return vx_json_fail(layer, "a layer is a list of rows");
        VX_TRY(vx_json_array(layer, NULL, depth, depth, &rows));
        VX_EACH (row, rows) {
            VX_TRY(parse_row(row, palette->count, width, next));
            next += width;
        }
    }
    return VX_OK;
}

vx_err vx_palette_read(const vx_json *blocks, const vx_block_types *types, vx_palette *entries) {
    const vx_json *palette = vx_json_get(blocks, "palette");
    for (size_t i = 0; palette && i < palette->count; i++) {
        const vx_json *entry = &palette->items[i];
        vx_id id;
        uint16_t type;
        int orientation = 0;
        VX_TRY(vx_json_check_keys(entry, VX_JSON_KEYS("id", "orientation")));
        VX_TRY(vx_json_require(entry, "id"));
        VX_TRY(vx_json_id(entry, "id", "base", &id));
        VX_TRY(vx_json_int(entry, "orientation", 0, VX_ORIENTATIONS - 1, &orientation));
        VX_TRY(vx_json_context(entry, vx_block_types_find(types, id.text, &type)));
        vx_array_push(entries, vx_block_make(type, (unsigned)orientation));
    }
    return VX_OK;
}
