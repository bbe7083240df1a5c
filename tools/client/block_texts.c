#include "client/block_texts.h"

#include "client/state.h"

typedef VX_ARRAY(vx_client_block_text) text_list;

static text_list *list_of(const vx_client *client, vx_ivec3 at) {
    return vx_map_get(&client->block_texts.by_chunk, vx_key_ivec3(vx_chunk_of_block(at)));
}

static vx_client_block_text *find(const text_list *list, const int32_t at[3], unsigned side) {
    for (size_t i = 0; list && i < list->count; i++)
        if (list->items[i].side == side && memcmp(list->items[i].at, at, 3 * sizeof *at) == 0)
            return &list->items[i];
    return NULL;
}

static void free_list(text_list *list) {
    if (!list)
        return;
    VX_EACH (text, list)
        free((void *)text->text);
    vx_array_free(list);
    free(list);
}

void vx_block_texts_forget(vx_block_texts *texts, vx_ivec3 chunk) {
    free_list(vx_map_remove(&texts->by_chunk, vx_key_ivec3(chunk)));
}

void vx_block_texts_free(vx_block_texts *texts) {
    VX_MAP_EACH (entry, &texts->by_chunk)
        free_list(entry->value);
    vx_map_free(&texts->by_chunk);
}

/* The texts of an offered chunk can be here although the chunk is not. */
void vx_client_forget_distant_texts(vx_client *client) {
    VX_ARRAY(vx_ivec3) gone = {0};
    VX_MAP_EACH (entry, &client->block_texts.by_chunk)
        if (!vx_client_in_view(client, vx_ivec3_of_key(entry->key)))
            vx_array_push(&gone, vx_ivec3_of_key(entry->key));
    VX_EACH (chunk, &gone)
        vx_block_texts_forget(&client->block_texts, *chunk);
    vx_array_free(&gone);
}

vx_err vx_client_on_block_text(vx_client *client, const vx_packet *packet) {
    const vx_block_text_packet *sent = &packet->block_text;
    const vx_ivec3 at = sent->at, chunk = vx_chunk_of_block(at);
    if (!vx_client_in_view(client, chunk))
        return vx_fail(VX_ERR_INVALID, "block %d %d %d is out of view", at.x, at.y, at.z);
    text_list *list = list_of(client, at);
    vx_client_block_text *old = find(list, at.v, sent->side);
    if (old) {
        free((void *)old->text);
        vx_array_swap_remove(list, old - list->items);
    }
    if (sent->text[0]) {
        if (!list)
            vx_map_put(&client->block_texts.by_chunk, vx_key_ivec3(chunk),
                       list = VX_NEW(text_list));
        if (list->count == VX_MAX_BLOCK_TEXTS)
            return vx_fail(VX_ERR_LIMIT, "a chunk has more than %d texts", VX_MAX_BLOCK_TEXTS);
        vx_array_push(
            list, (vx_client_block_text){
                      {at.x, at.y, at.z}, sent->side, sent->colour, vx_copy_string(sent->text)});
    }
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_BLOCK_TEXT,
                                             .at = {at.x, at.y, at.z},
                                             .side = sent->side,
                                             .text = sent->text});
    return VX_OK;
}

const vx_client_block_text *vx_client_find_block_text(const vx_client *client, const int32_t at[3],
                                                      unsigned side) {
    return find(list_of(client, vx_i3(at[0], at[1], at[2])), at, side);
}

const vx_client_block_text *vx_client_next_block_text(const vx_client *client, size_t *cursor) {
    enum { STRIDE = VX_MAX_BLOCK_TEXTS + 1 }; /* of the cursor, for each place in the map */
    const vx_map *map = &client->block_texts.by_chunk;
    for (; *cursor / STRIDE < map->capacity; *cursor += STRIDE - *cursor % STRIDE) {
        const text_list *list = map->entries[*cursor / STRIDE].value;
        if (list && *cursor % STRIDE < list->count)
            return &list->items[(*cursor)++ % STRIDE];
    }
    return NULL;
}
