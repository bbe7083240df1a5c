#include "world/items/recipes.h"

const vx_item_recipe *vx_item_recipe_named(const vx_item_recipes *recipes, const char *id) {
    VX_EACH (recipe, recipes)
        if (strcmp(recipe->id.text, id) == 0)
            return recipe;
    return NULL;
}

static bool is_gap(const vx_item_filter *need) {
    return !need->id.text[0];
}

static bool satisfies(const vx_stack *stack, const vx_item_filter *need) {
    return stack->count && vx_item_filter_matches(need, stack->type);
}

/* ---- Shapes ---- */

static bool matches_at(const vx_item_recipe *recipe, const vx_stack *slots, size_t count, int left,
                       int top, bool mirrored) {
    for (size_t slot = 0; slot < VX_GRID_SLOTS; slot++) {
        const int x = (int)slot % VX_GRID_SIDE - left, y = (int)slot / VX_GRID_SIDE - top;
        const bool inside = x >= 0 && x < recipe->width && y >= 0 && y < recipe->height;
        const vx_item_filter *need =
            inside ? &recipe->needs[y * recipe->width + (mirrored ? recipe->width - 1 - x : x)]
                   : NULL;
        const bool filled = slot < count && slots[slot].count;
        if (need && !is_gap(need) ? !filled || !satisfies(&slots[slot], need) : filled)
            return false;
    }
    return true;
}

static bool matches_shape(const vx_item_recipe *recipe, const vx_stack *slots, size_t count) {
    for (int top = 0; top + recipe->height <= VX_GRID_SIDE; top++)
        for (int left = 0; left + recipe->width <= VX_GRID_SIDE; left++)
            if (matches_at(recipe, slots, count, left, top, false) ||
                matches_at(recipe, slots, count, left, top, true))
                return true;
    return false;
}

/* ---- Finding a slot for each need ---- */

/* An item can satisfy several tags, so a need may have to give up its slot to another. This is
 * bipartite matching by augmenting paths. */
typedef struct assignment {
    const vx_item_recipe *recipe;
    const vx_stack *slots;
    size_t count;
    bool from_grid;             /* a slot gives one item, whatever it is */
    int slot_of[VX_GRID_SLOTS]; /* by need; -1 for none */
    bool tried[VX_GRID_SLOTS];
} assignment;

static bool is_free(const assignment *work, size_t slot) {
    uint32_t used = 0;
    for (int need = 0; need < work->recipe->need_count; need++)
        used += work->slot_of[need] == (int)slot;
    return used < (work->from_grid ? 1 : work->slots[slot].count);
}

static bool can_serve(const assignment *work, size_t slot, int need) {
    return (work->from_grid || !work->slots[slot].data) && work->slot_of[need] != (int)slot &&
           satisfies(&work->slots[slot], &work->recipe->needs[need]);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most once for each need */
static bool assign(assignment *work, int need) {
    work->tried[need] = true;
    for (size_t slot = work->count; slot-- > 0;)
        if (can_serve(work, slot, need) && is_free(work, slot)) {
            work->slot_of[need] = (int)slot;
            return true;
        }
    for (int other = 0; other < work->recipe->need_count; other++) {
        const int slot = work->slot_of[other];
        if (slot >= 0 && !work->tried[other] && can_serve(work, (size_t)slot, need) &&
            assign(work, other)) {
            work->slot_of[need] = slot;
            return true;
        }
    }
    return false;
}

static bool assign_all(assignment *work) {
    memset(work->slot_of, -1, sizeof work->slot_of);
    for (int need = 0; need < work->recipe->need_count; need++) {
        memset(work->tried, 0, sizeof work->tried);
        if (!is_gap(&work->recipe->needs[need]) && !assign(work, need))
            return false;
    }
    return true;
}

bool vx_item_recipe_matches(const vx_item_recipe *recipe, const vx_stack *slots, size_t count) {
    size_t filled = 0;
    for (size_t slot = 0; slot < count; slot++) {
        filled += slots[slot].count > 0;
        if (recipe->width && slot >= VX_GRID_SLOTS && slots[slot].count)
            return false;
    }
    if (recipe->width)
        return matches_shape(recipe, slots, count);
    return filled == recipe->need_count &&
           assign_all(&(assignment){recipe, slots, count, .from_grid = true});
}

const vx_item_recipe *vx_item_recipes_match(const vx_item_recipes *recipes, const char *kind,
                                            const vx_stack *slots, size_t count) {
    for (size_t i = recipes->count; i-- > 0;)
        if (strcmp(recipes->items[i].kind.text, kind) == 0 &&
            vx_item_recipe_matches(&recipes->items[i], slots, count))
            return &recipes->items[i];
    return NULL;
}

bool vx_item_recipe_take(const vx_item_recipe *recipe, vx_inventory *inventory) {
    assignment work = {recipe, inventory->slots, inventory->size, .from_grid = false};
    if (!assign_all(&work))
        return false;
    for (int need = 0; need < recipe->need_count; need++)
        if (work.slot_of[need] >= 0)
            vx_inventory_remove(inventory, (uint32_t)work.slot_of[need], 1);
    return true;
}

/* ---- Crafting ---- */

/* The ingredients may be gone after a failure. */
static bool craft_once(const vx_crafting *work) {
    vx_inventory *grid = work->grid;
    if (grid ? !vx_item_recipe_matches(work->recipe, grid->slots, grid->size)
             : !vx_item_recipe_take(work->recipe, work->main))
        return false;
    for (uint32_t slot = 0; grid && slot < grid->size; slot++)
        vx_inventory_remove(grid, slot, grid->slots[slot].count > 0);
    return vx_inventory_add(work->main,
                            &(vx_stack){.type = work->makes, .count = work->recipe->count});
}

uint32_t vx_crafting_possible(const vx_crafting *work, uint32_t most) {
    const vx_crafting trial = {work->recipe, work->makes, vx_inventory_draft(work->main),
                               work->grid ? vx_inventory_draft(work->grid) : NULL};
    uint32_t times = 0;
    while (times < most && craft_once(&trial))
        times++;
    vx_inventory_destroy(trial.main);
    vx_inventory_destroy(trial.grid);
    return times;
}

void vx_crafting_do(const vx_crafting *work, uint32_t times) {
    while (times--)
        VX_ASSERT(craft_once(work));
}

/* ---- As bytes ---- */

void vx_write_item_recipe(vx_writer *writer, const vx_item_recipe *recipe) {
    vx_write_string(writer, recipe->id.text);
    vx_write_string(writer, recipe->kind.text);
    vx_write_string(writer, recipe->makes.text);
    vx_write_varint(writer, recipe->count);
    vx_write_f32(writer, recipe->seconds);
    vx_write_varint(writer, recipe->width);
    vx_write_varint(writer, recipe->need_count);
    for (int need = 0; need < recipe->need_count; need++) {
        vx_write_string(writer, recipe->needs[need].id.text);
        vx_write_bool(writer, recipe->needs[need].is_tag);
    }
}

static void read_id(vx_reader *reader, bool optional, vx_id *id) {
    char text[VX_ID_SIZE];
    vx_read_string(reader, text, sizeof text);
    if (!reader->failure && (text[0] || !optional) && vx_id_parse(text, NULL, id))
        vx_reader_reject(reader, "an identifier is not valid");
}

vx_err vx_read_item_recipe(vx_bytes bytes, vx_item_recipe *recipe) {
    vx_reader reader = vx_reader_of(bytes);
    *recipe = (vx_item_recipe){0};
    read_id(&reader, false, &recipe->id);
    read_id(&reader, true, &recipe->kind);
    read_id(&reader, false, &recipe->makes);
    recipe->count = (uint32_t)vx_read_varint(&reader, VX_MAX_STACK);
    recipe->seconds = vx_read_f32(&reader);
    recipe->width = (uint8_t)vx_read_varint(&reader, VX_GRID_SIDE);
    recipe->need_count = (uint8_t)vx_read_varint(&reader, VX_GRID_SLOTS);
    for (int need = 0; need < recipe->need_count && !reader.failure; need++) {
        read_id(&reader, recipe->width > 0, &recipe->needs[need].id);
        recipe->needs[need].is_tag = vx_read_bool(&reader);
    }
    VX_TRY(vx_reader_check(&reader));
    recipe->height = recipe->width ? recipe->need_count / recipe->width : 0;
    if (!recipe->count || !recipe->need_count || recipe->height > VX_GRID_SIDE ||
        (recipe->width && recipe->need_count % recipe->width))
        return vx_fail(VX_ERR_INVALID, "the recipe %s is not well formed", recipe->id.text);
    return VX_OK;
}
