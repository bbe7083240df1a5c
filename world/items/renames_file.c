#include "world/items/renames_file.h"

#include "core/log.h"
#include "core/text.h"
#include "world/blocks/voxels_file.h"

enum { FORMAT = 1 };

typedef struct declaration {
    vx_id from, to;
    bool is_block;
    const vx_json *node;
} declaration;

typedef struct loading {
    vx_block_types *types;
    const vx_vfs *vfs;
    const char *const *mods;
    size_t mod_count;
    VX_ARRAY(vx_json *) roots;
    VX_ARRAY(declaration) declared;
    vx_map claims;    /* the node that declares each old name */
    vx_map own_items; /* the mod whose items.json defines each identifier */
} loading;

static bool is_of_loaded_mod(const loading *load, const vx_id *id) {
    for (size_t i = 0; i < load->mod_count; i++)
        if (vx_id_belongs_to(id, load->mods[i]))
            return true;
    return false;
}

/* `root` is NULL if the mod has no such file. */
static vx_err read_mod_file(const loading *load, const char *mod, const char *name,
                            vx_json **root) {
    char *path = vx_format("game/%s/%s", mod, name);
    *root = NULL;
    const vx_err err = vx_json_load(load->vfs, path, root);
    free(path);
    return err == VX_ERR_NOT_FOUND ? VX_OK : err;
}

/* ---- Declarations ---- */

static vx_err read_target(const loading *load, const char *mod, const vx_json *node, bool is_block,
                          vx_rename *rename) {
    /* Kept from the first start, or a mod that is away for once would lose its data. */
    const vx_rename *earlier = vx_rename_of(&load->types->renames.blocks, rename->from.text);
    rename->takes_data =
        is_block && (earlier ? earlier->takes_data : !is_of_loaded_mod(load, &rename->from));
    if (json_is_string(node->value))
        return vx_json_id(node, NULL, mod, &rename->to);
    if (!is_block || !json_is_object(node->value))
        return vx_json_fail(node, "give the new identifier%s",
                            is_block ? ", or an object with \"to\"" : "");
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("to", "take_data")));
    VX_TRY(vx_json_require(node, "to"));
    VX_TRY(vx_json_id(node, "to", mod, &rename->to));
    return vx_json_bool(node, "take_data", &rename->takes_data);
}

static vx_err declare(loading *load, const char *mod, vx_json *node, bool is_block) {
    vx_renames *renames = &load->types->renames;
    vx_rename rename = {0};
    VX_TRY(vx_json_context(node, vx_id_parse(node->key, mod, &rename.from)));
    VX_TRY(read_target(load, mod, node, is_block, &rename));
    if (strcmp(rename.from.text, VX_DAMAGED_BLOCK_ID) == 0)
        return vx_json_fail(node, "%s is the server's own", rename.from.text);
    const vx_json *rival = vx_map_put(&load->claims, vx_key_string(rename.from.text), node);
    if (rival)
        return vx_json_fail(node, "%s is renamed at %s:%d already", rename.from.text, rival->file,
                            rival->line);
    if (is_block)
        vx_rename_table_put(&renames->blocks, &rename);
    rename.takes_data = false;
    vx_rename_table_put(&renames->items, &rename);
    if (VX_MAX(renames->blocks.all.count, renames->items.all.count) > VX_MAX_RENAMES)
        return vx_json_fail(node, "a server has at most %d renames", VX_MAX_RENAMES);
    vx_array_push(&load->declared, (declaration){rename.from, rename.to, is_block, node});
    return VX_OK;
}

static vx_err read_declarations(loading *load, const char *mod) {
    vx_json *root;
    VX_TRY(read_mod_file(load, mod, "renames.json", &root));
    if (!root)
        return VX_OK;
    vx_array_push(&load->roots, root);
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "blocks", "items")));
    const vx_json *blocks = NULL, *items = NULL;
    VX_TRY(vx_json_object(root, "blocks", &blocks));
    VX_TRY(vx_json_object(root, "items", &items));
    VX_EACH (node, blocks)
        VX_TRY(declare(load, mod, node, true));
    VX_EACH (node, items)
        VX_TRY(declare(load, mod, node, false));
    return VX_OK;
}

/* ---- What is defined ---- */

/* Renames are settled before the world is read, and so before items_file.c reads these in full. */
static vx_err list_own_items(loading *load, const char *mod) {
    vx_json *root;
    const vx_json *items = NULL;
    VX_TRY(read_mod_file(load, mod, "items.json", &root));
    if (!root)
        return VX_OK;
    const vx_err err = vx_json_object(root, "items", &items);
    for (size_t i = 0; !err && i < items->count; i++) {
        vx_id id;
        if (!vx_id_parse(items->items[i].key, mod, &id) && vx_id_belongs_to(&id, mod))
            vx_map_put(&load->own_items, vx_key_string(id.text), (void *)mod);
    }
    vx_json_free(root);
    return err;
}

static bool is_defined(const loading *load, const vx_id *id, bool as_block) {
    const vx_key key = vx_key_string(id->text);
    const vx_block_type *block = vx_map_get(&load->types->by_id, key);
    return (block && !(block->flags & VX_BLOCK_MISSING)) ||
           (!as_block && vx_map_get(&load->own_items, key));
}

/* ---- Checks ---- */

static vx_err check_old_names(const loading *load) {
    VX_EACH (each, &load->declared)
        if (is_defined(load, &each->from, false))
            return vx_json_fail(each->node, "%s is still defined in its mod's %s", each->from.text,
                                is_defined(load, &each->from, true) ? "voxels.json" : "items.json");
    return VX_OK;
}

/* A remembered rename ends when its old name is defined again. */
static void drop_ended(const loading *load, vx_rename_table *table, bool of_blocks) {
    vx_rename_table kept = {0};
    VX_EACH (rename, &table->all) {
        if (!is_defined(load, &(*rename)->from, of_blocks))
            vx_rename_table_put(&kept, *rename);
        else if (!of_blocks)
            vx_log_warning("%s is defined again, so it no longer stands for %s",
                           (*rename)->from.text, (*rename)->to.text);
    }
    vx_rename_table_free(table);
    *table = kept;
}

/* `end` gets the name that the chain leads to. */
static vx_err follow_chain(const vx_rename_table *table, const vx_id *from, const vx_id **end) {
    *end = from;
    for (int length = 0; length < VX_MAX_RENAME_CHAIN; length++) {
        const vx_id *previous = *end;
        *end = vx_renamed(table, previous);
        if (strcmp((*end)->text, from->text) == 0)
            return vx_fail(VX_ERR_INVALID, "the renames form a cycle: %s leads back to %s",
                           previous->text, from->text);
        if (!vx_rename_of(table, (*end)->text))
            return VX_OK;
    }
    return vx_fail(VX_ERR_LIMIT, "%s leads into a cycle, or a chain of over %d renames", from->text,
                   VX_MAX_RENAME_CHAIN);
}

static vx_err check_target(const loading *load, const declaration *each) {
    const vx_renames *renames = &load->types->renames;
    const vx_id *end;
    VX_TRY(follow_chain(&renames->items, &each->from, &end));
    if (each->is_block)
        VX_TRY(follow_chain(&renames->blocks, &each->from, &end));
    if (strcmp(end->text, vx_block_type_of(load->types, VX_AIR)->id.text) == 0)
        return vx_fail(VX_ERR_INVALID, "nothing can be renamed to air");
    if (is_defined(load, end, each->is_block))
        return VX_OK;
    if (is_defined(load, end, false))
        return vx_fail(VX_ERR_INVALID, "%s is an item, and a block can only become a block",
                       end->text);
    return vx_fail(VX_ERR_NOT_FOUND, "no loaded mod defines the %s %s",
                   each->is_block ? "block" : "item", end->text);
}

/* Every chain that is left has an end: a cycle would include a declaration, and has been refused.
 */
static void shorten_chains(vx_rename_table *table) {
    VX_EACH (rename, &table->all)
        while (vx_rename_of(table, (*rename)->to.text))
            (*rename)->to = *vx_renamed(table, &(*rename)->to);
}

static vx_err settle(loading *load) {
    vx_renames *renames = &load->types->renames;
    for (size_t i = 0; renames->items.all.count && i < load->mod_count; i++)
        VX_TRY(vx_context(list_own_items(load, load->mods[i]), "mod %s", load->mods[i]));
    VX_TRY(check_old_names(load));
    drop_ended(load, &renames->blocks, true);
    drop_ended(load, &renames->items, false);
    VX_EACH (each, &load->declared)
        VX_TRY(vx_json_context(each->node, check_target(load, each)));
    shorten_chains(&renames->blocks);
    shorten_chains(&renames->items);
    vx_renames_index(renames);
    return vx_block_types_link_renamed(load->types);
}

/* Declarations come first, since a voxels.json may use an old name. */
static vx_err load_all(loading *load, vx_resources *resources, const char *only) {
    for (size_t i = 0; i < load->mod_count; i++)
        VX_TRY(vx_context(read_declarations(load, load->mods[i]), "mod %s", load->mods[i]));
    for (size_t i = 0; i < load->mod_count; i++)
        if (!only || strcmp(only, load->mods[i]) == 0)
            VX_TRY(vx_context(vx_block_types_load(load->types, resources, load->mods[i]), "mod %s",
                              load->mods[i]));
    return settle(load);
}

vx_err vx_block_types_load_mods(vx_block_types *types, vx_resources *resources,
                                const char *const *mods, size_t mod_count, const char *only) {
    loading load = {types, vx_resources_vfs(resources), mods, .mod_count = mod_count};
    const vx_err err = load_all(&load, resources, only);
    VX_EACH (root, &load.roots)
        vx_json_free(*root);
    vx_array_free(&load.roots);
    vx_array_free(&load.declared);
    vx_map_free(&load.claims);
    vx_map_free(&load.own_items);
    return err;
}

/* ---- On a running server ---- */

static vx_err check_meaning(const vx_map *met, const vx_rename_table *now,
                            const vx_rename_table *next, const vx_id *name) {
    const vx_id *before = vx_renamed(now, name), *after = vx_renamed(next, name);
    if (strcmp(before->text, after->text) == 0 || !(vx_map_get(met, vx_key_string(name->text)) ||
                                                    vx_map_get(met, vx_key_string(before->text))))
        return VX_OK;
    return after == name ? vx_fail(VX_ERR_REFUSED,
                                   "%s was renamed to %s, so defining it again needs a restart",
                                   name->text, before->text)
                         : vx_fail(VX_ERR_REFUSED, "renaming %s to %s needs a restart", name->text,
                                   after->text);
}

static vx_err check_table(const vx_map *met, const vx_rename_table *now,
                          const vx_rename_table *next) {
    VX_EACH (rename, &next->all)
        VX_TRY(check_meaning(met, now, next, &(*rename)->from));
    VX_EACH (rename, &now->all)
        VX_TRY(check_meaning(met, now, next, &(*rename)->from));
    return VX_OK;
}

vx_err vx_renames_check_reload(const vx_block_types *blocks, const vx_item_types *items,
                               const vx_renames *next) {
    VX_TRY(check_table(&blocks->by_id, &blocks->renames.blocks, &next->blocks));
    return check_table(&items->by_id, &blocks->renames.items, &next->items);
}
