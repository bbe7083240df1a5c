/* world.findBlocks. */
#include "world/blocks/search.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/world/blocks.h"

enum {
    MAX_SEARCHED_BLOCKS = 128 * 128 * 128,
    MAX_SEARCHED_CHUNKS = 1024,
    MAX_SEARCHED_IDS = 256,
    MAX_FOUND_BLOCKS = 4096,
};

/* A tag that no type has is no mistake: the mod that uses it may not be installed. */
static vx_err want(vx_js_call *call, JSValueConst value, bool *wanted) {
    char text[1 + VX_ID_SIZE];
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    VX_TRY(vx_js_string(call, value, "a block type or #tag", text, sizeof text));
    if (text[0] != '#') {
        uint16_t type;
        VX_TRY(vx_js_block_type(call, value, &type));
        wanted[type] = true;
        return VX_OK;
    }
    vx_id tag;
    VX_TRY(vx_context(vx_id_parse(text + 1, call->script->mod, &tag), "the tag"));
    for (size_t type = 0; type < call->game->types->all.count; type++)
        VX_EACH (own, &call->game->types->all.items[type]->tags)
            wanted[type] |= strcmp(own->text, tag.text) == 0;
    return VX_OK;
}

static vx_err read_ids(vx_js_call *call, JSValueConst ids, bool *wanted) {
    if (JS_IsArray(call->js, ids) <= 0)
        return want(call, ids, wanted);
    JSValueConst length;
    int64_t count;
    VX_TRY(vx_js_option(call, ids, "length", &length));
    VX_TRY(vx_js_integer(call, length, "the number of types", 0, MAX_SEARCHED_IDS, &count));
    for (uint32_t i = 0; i < count; i++) {
        JSValue entry = JS_GetPropertyUint32(call->js, ids, i);
        VX_TRY(vx_js_keep(call, entry));
        VX_TRY(vx_context(want(call, entry, wanted), "ids[%u]", i));
    }
    return VX_OK;
}

static vx_err read_box(vx_js_call *call, vx_block_search *search) {
    vx_level_box box;
    VX_TRY(vx_js_box(call, MAX_SEARCHED_BLOCKS, &box));
    const size_t chunks = vx_level_box_volume(vx_level_box_chunks(box));
    if (chunks > MAX_SEARCHED_CHUNKS)
        return vx_fail(VX_ERR_LIMIT, "the box touches %zu chunks, and the limit is %d", chunks,
                       MAX_SEARCHED_CHUNKS);
    search->low = box.low;
    search->high = vx_i3_add(box.low, vx_i3_sub(box.size, vx_i3(1, 1, 1)));
    return VX_OK;
}

static vx_err read_options(vx_js_call *call, JSValueConst options, vx_block_search *search) {
    JSValueConst limit, nearest;
    int64_t count = MAX_FOUND_BLOCKS + 1; /* which shows that there are too many */
    VX_TRY(vx_js_check_options(call, options, "limit", "nearest"));
    VX_TRY(vx_js_option(call, options, "limit", &limit));
    VX_TRY(vx_js_option(call, options, "nearest", &nearest));
    if (!vx_js_absent(limit))
        VX_TRY(vx_js_integer(call, limit, "limit", 1, MAX_FOUND_BLOCKS, &count));
    search->limit = (size_t)count;
    search->by_distance = !vx_js_absent(nearest);
    return search->by_distance ? vx_js_block_pos(call, nearest, "nearest", &search->centre) : VX_OK;
}

static vx_err return_places(vx_js_call *call, const vx_found_blocks *found) {
    if (found->count > MAX_FOUND_BLOCKS)
        return vx_fail(VX_ERR_LIMIT,
                       "the box has over %d such blocks; give a limit, or search a smaller one",
                       MAX_FOUND_BLOCKS);
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    for (uint32_t i = 0; i < found->count; i++)
        VX_TRY(vx_js_append(call->js, call->result, i,
                            vx_js_new_block_pos(call->js, found->items[i])));
    return VX_OK;
}

VX_JS_FUNCTION(find_blocks) {
    vx_block_search search = {0};
    VX_TRY(vx_js_running(call));
    VX_TRY(read_box(call, &search));
    VX_TRY(read_options(call, vx_js_arg(call, 3), &search));
    bool *wanted = vx_alloc(call->game->types->all.count, sizeof *wanted);
    vx_found_blocks found = {0};
    search.wanted = wanted;
    vx_err err = read_ids(call, vx_js_arg(call, 2), wanted);
    if (!err && vx_world_search(call->game->world, &search, &found))
        err = return_places(call, &found);
    vx_array_free(&found);
    free(wanted);
    return err;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {
        {"findBlocks", .function = find_blocks, .unloaded = VX_JS_UNDEFINED}};
    vx_js_define_in_world(script, "world", members, VX_COUNT(members));
}

const vx_script_part vx_search_part = {.install = install};
