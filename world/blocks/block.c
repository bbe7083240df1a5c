/* The table of block types. */
#include "world/blocks/block.h"

#include "core/text.h"

typedef struct numbered_type {
    vx_block_type type; /* first, so that freeing the type frees the whole */
    uint16_t number;
} numbered_type;

static const vx_id air_id = {"base:air"};

vx_block_type vx_block_type_default(const vx_id *id) {
    return (vx_block_type){
        .id = *id,
        .flags = VX_BLOCK_SOLID | VX_BLOCK_OPAQUE | VX_BLOCK_PLACEABLE | VX_BLOCK_REMOVABLE,
        .shapes = {{.count = 1, .boxes = {{.max = {VX_SHAPE_GRID, VX_SHAPE_GRID, VX_SHAPE_GRID}}}}},
        .light_blocked = VX_MAX_LIGHT,
    };
}

bool vx_emission_equal(const vx_emission *a, const vx_emission *b) {
    for (int axis = 0; axis < 3; axis++)
        if (a->acceleration.v[axis] != b->acceleration.v[axis])
            return false;
    return a->kind == b->kind && a->strength == b->strength && a->full_reach == b->full_reach &&
           a->reach == b->reach && vx_i3_equal(a->min, b->min) && vx_i3_equal(a->max, b->max);
}

static bool strength_allowed(float strength) {
    return fabsf(strength) <= VX_MAX_FIELD_STRENGTH; /* false for NaN */
}

static vx_err check_radial_field(const vx_emission *field) {
    if (!strength_allowed(field->strength))
        return vx_fail(VX_ERR_INVALID, "a field's strength is at most %d", VX_MAX_FIELD_STRENGTH);
    if (field->full_reach < 0 || field->full_reach > field->reach || field->reach < 1 ||
        field->reach > VX_MAX_FIELD_REACH)
        return vx_fail(VX_ERR_INVALID,
                       "full_reach is %d and reach is %d; use a reach of 1 to %d and a full_reach "
                       "of 0 to reach",
                       field->full_reach, field->reach, VX_MAX_FIELD_REACH);
    return VX_OK;
}

static vx_err check_box_field(const vx_emission *field) {
    for (int axis = 0; axis < 3; axis++) {
        if (!strength_allowed(field->acceleration.v[axis]))
            return vx_fail(VX_ERR_INVALID, "a field's acceleration is at most %d along each axis",
                           VX_MAX_FIELD_STRENGTH);
        const int32_t min = field->min.v[axis], max = field->max.v[axis];
        if (min < -VX_MAX_FIELD_REACH || min > max || max > VX_MAX_FIELD_REACH)
            return vx_fail(
                VX_ERR_INVALID,
                "the field's box runs from %d to %d along %c; use -%d <= min <= max <= %d", min,
                max, 'x' + axis, VX_MAX_FIELD_REACH, VX_MAX_FIELD_REACH);
    }
    return VX_OK;
}

/* Generation, loading and light all skip air without looking at its type. */
static bool behaves_as_air(const vx_block_type *type) {
    return type->flags == VX_BLOCK_REPLACEABLE && type->shapes[0].count == 0 &&
           type->light_emitted == 0 && type->light_blocked == 0 && type->inventory_count == 0 &&
           type->emission.kind == VX_EMITS_NOTHING;
}

bool vx_block_type_has_sides(const vx_block_type *type) {
    bool differ = !(type->flags & VX_BLOCK_FULL_CUBE) || type->flags & VX_BLOCK_USABLE ||
                  type->emission.kind == VX_EMITS_BOX;
    for (int side = 1; side < VX_SIDE_COUNT; side++)
        differ |= strcmp(type->textures[side].text, type->textures[0].text) != 0;
    return differ && strcmp(type->id.text, "base:air") != 0;
}

vx_err vx_block_type_check(const vx_block_type *type) {
    VX_TRY(vx_shape_check(&type->shapes[0]));
    if (type->light_emitted > VX_MAX_LIGHT || type->light_blocked > VX_MAX_LIGHT)
        return vx_fail(VX_ERR_INVALID, "light levels run from 0 to %d", VX_MAX_LIGHT);
    if (type->tags.count > VX_MAX_BLOCK_TAGS)
        return vx_fail(VX_ERR_LIMIT, "a type has at most %d tags", VX_MAX_BLOCK_TAGS);
    if (type->occurrence_count > VX_MAX_OCCURRENCES)
        return vx_fail(VX_ERR_LIMIT, "a type occurs in at most %d places", VX_MAX_OCCURRENCES);
    if (strcmp(type->id.text, air_id.text) == 0 && !behaves_as_air(type))
        return vx_fail(VX_ERR_INVALID,
                       "%s must be empty and replaceable, with no other flag, no "
                       "light and no field",
                       air_id.text);
    if (type->emission.kind == VX_EMITS_RADIAL)
        return check_radial_field(&type->emission);
    return type->emission.kind == VX_EMITS_BOX ? check_box_field(&type->emission) : VX_OK;
}

/* `source` may be the slot itself, or share its tags. */
static void fill_slot(vx_block_types *types, uint16_t number, const vx_block_type *source) {
    types->revision++;
    vx_block_type type = *source;
    memset(&type.tags, 0, sizeof type.tags);
    VX_EACH (tag, &source->tags)
        vx_array_push(&type.tags, *tag);
    for (unsigned orientation = 1; orientation < VX_ORIENTATIONS; orientation++)
        type.shapes[orientation] = vx_shape_turn(&type.shapes[0], orientation);
    type.flags &= ~(uint32_t)VX_BLOCK_FULL_CUBE;
    if (vx_shape_is_full(&type.shapes[0]))
        type.flags |= VX_BLOCK_FULL_CUBE;

    vx_block_type *slot = types->all.items[number];
    vx_array_free(&slot->tags);
    *slot = type;
    types->flags[number] = (uint8_t)type.flags;
}

static uint16_t append(vx_block_types *types, const vx_block_type *type) {
    numbered_type *entry = VX_NEW(numbered_type);
    entry->number = (uint16_t)types->all.count;
    vx_array_push(&types->all, &entry->type);
    vx_map_put(&types->by_id, vx_key_string(type->id.text), entry);
    fill_slot(types, entry->number, type);
    return entry->number;
}

static bool look_up(const vx_block_types *types, const vx_id *id, uint16_t *number) {
    const numbered_type *entry = vx_map_get(&types->by_id, vx_key_string(id->text));
    if (entry && number)
        *number = entry->number;
    return entry;
}

/* While mods load, renames still form chains, and a remembered one may be about to end. */
const vx_id *vx_block_types_present_id(const vx_block_types *types, const vx_id *id) {
    for (int step = 0; step < VX_MAX_RENAME_CHAIN; step++) {
        const vx_rename *rename = vx_rename_of(&types->renames.blocks, id->text);
        uint16_t number;
        if (!rename || (look_up(types, id, &number) && !(types->flags[number] & VX_BLOCK_MISSING)))
            break;
        id = &rename->to;
    }
    return id;
}

bool vx_block_types_look_up(const vx_block_types *types, const vx_id *id, uint16_t *number) {
    return look_up(types, vx_block_types_present_id(types, id), number);
}

vx_successors vx_successors_copy(const vx_successors *successors) {
    vx_successors copy = {0};
    VX_EACH (number, successors)
        vx_array_push(&copy, *number);
    return copy;
}

vx_block_types *vx_block_types_create(void) {
    vx_block_types *types = VX_NEW(vx_block_types);
    types->flags = vx_alloc(VX_MAX_BLOCK_TYPES, 1);
    append(types, &(vx_block_type){.id = air_id, .flags = VX_BLOCK_REPLACEABLE});
    return types;
}

void vx_block_types_destroy(vx_block_types *types) {
    if (!types)
        return;
    VX_EACH (type, &types->all) {
        vx_array_free(&(*type)->tags);
        free(*type);
    }
    vx_array_free(&types->all);
    vx_map_free(&types->by_id);
    vx_renames_free(&types->renames);
    vx_array_free(&types->successors);
    free(types->flags);
    free(types);
}

vx_block_types *vx_block_types_copy(const vx_block_types *types) {
    vx_block_types *copy = vx_block_types_create();
    fill_slot(copy, VX_AIR, types->all.items[VX_AIR]);
    for (size_t i = 1; i < types->all.count; i++)
        append(copy, types->all.items[i]);
    vx_renames_copy(&copy->renames, &types->renames);
    copy->successors = vx_successors_copy(&types->successors);
    return copy;
}

static vx_block_type missing_type(const vx_id *id) {
    vx_block_type missing = vx_block_type_default(id);
    missing.flags = VX_BLOCK_SOLID | VX_BLOCK_OPAQUE | VX_BLOCK_MISSING;
    return missing;
}

void vx_block_types_forget(vx_block_types *types, const char *mod) {
    for (size_t i = 1; i < types->all.count; i++) {
        if (!vx_id_belongs_to(&types->all.items[i]->id, mod))
            continue;
        vx_block_type missing = missing_type(&types->all.items[i]->id);
        missing.concealed_as = types->all.items[i]->concealed_as;
        fill_slot(types, (uint16_t)i, &missing);
    }
}

static vx_err reserve(vx_block_types *types, const vx_id *id, uint16_t *number) {
    if (look_up(types, id, number))
        return VX_OK;
    if (types->all.count == VX_MAX_BLOCK_TYPES)
        return vx_fail(VX_ERR_LIMIT, "no room for %s: a world has at most %d block types", id->text,
                       VX_MAX_BLOCK_TYPES);
    const vx_block_type missing = missing_type(id);
    uint16_t appended = append(types, &missing);
    if (number)
        *number = appended;
    return VX_OK;
}

vx_err vx_block_types_reserve(vx_block_types *types, const vx_id *id, uint16_t *number) {
    return reserve(types, vx_block_types_present_id(types, id), number);
}

vx_err vx_block_types_link_renamed(vx_block_types *types) {
    vx_successors *successors = &types->successors;
    successors->count = 0;
    types->renames_revision++;
    VX_EACH (rename, &types->renames.blocks.all) {
        uint16_t from, to = VX_AIR;
        if (!look_up(types, &(*rename)->from, &from))
            continue;
        VX_TRY(reserve(types, &(*rename)->to, &to));
        for (size_t number = successors->count; number <= from; number++)
            vx_array_push(successors, (uint16_t)number);
        successors->items[from] = to;
        types->all.items[from]->concealed_as = (vx_id){0}; /* the new type has its own */
    }
    return VX_OK;
}

void vx_block_types_set_renames(vx_block_types *types, const vx_renames *renames) {
    vx_renames_copy(&types->renames, renames);
    types->renames_revision++;
    types->revision++; /* scripts' handlers may name an old type */
}

vx_err vx_block_types_define(vx_block_types *types, const vx_block_type *type, uint16_t *number) {
    VX_TRY(vx_context(vx_block_type_check(type), "%s", type->id.text));
    uint16_t reserved = 0;
    VX_TRY(reserve(types, &type->id, &reserved));
    fill_slot(types, reserved, type);
    if (number)
        *number = reserved;
    return VX_OK;
}

vx_err vx_block_types_find(const vx_block_types *types, const char *id, uint16_t *number) {
    vx_id parsed;
    VX_TRY(vx_id_parse(id, "base", &parsed));
    if (vx_block_types_look_up(types, &parsed, number))
        return VX_OK;
    vx_nearest nearest = {.word = parsed.text};
    VX_EACH (type, &types->all)
        if (!vx_rename_of(&types->renames.blocks, (*type)->id.text))
            vx_nearest_offer(&nearest, (*type)->id.text);
    return vx_fail(VX_ERR_NOT_FOUND, "there is no block type %s; the nearest is %s", parsed.text,
                   nearest.best ? nearest.best : air_id.text);
}
