#include "world/ai/spawn_rules.h"

#include "core/json.h"
#include "core/text.h"
#include "world/components/body.h"
#include "world/level/prototype.h"

enum { FORMAT = 1, DEFAULT_WEIGHT = 10 };

typedef struct reading {
    vx_spawn_rules *rules;
    const vx_vfs *vfs;
    const char *mod;
    const vx_factory *factory;
    const vx_generator *generator;
    const char *const *trusted;
} reading;

vx_err vx_spawn_rule_physique(const vx_spawn_rule *rule, const vx_factory *factory,
                              vx_physique *physique) {
    vx_class *type = NULL;
    VX_TRY(vx_factory_find_class(factory, rule->class_id.text, &type));
    const vx_body *body = vx_prototypes_find(&type->components, VX_BODY);
    if (!body)
        return vx_fail(VX_ERR_INVALID, "%s has no body", type->id.text);
    *physique = body->physique;
    return VX_OK;
}

bool vx_spawn_rule_allows_biome(const vx_spawn_rule *rule, const vx_id *biome) {
    VX_EACH (allowed, &rule->biomes)
        if (biome && strcmp(allowed->text, biome->text) == 0)
            return true;
    return rule->biomes.count == 0;
}

/* One number, or [least, most]. */
static vx_err read_range(const vx_json *node, int min, int max, vx_spawn_range *range) {
    if (!node)
        return VX_OK;
    const vx_json *least = node, *most = node;
    if (json_is_array(node->value)) {
        VX_TRY(vx_json_array(node, NULL, 2, 2, &node));
        least = &node->items[0];
        most = &node->items[1];
    }
    VX_TRY(vx_json_int(least, NULL, min, max, &range->min));
    range->max = max;
    VX_TRY(vx_json_int(most, NULL, min, max, &range->max));
    if (range->min > range->max)
        return vx_json_fail(node, "%d is more than %d; put the least first", range->min,
                            range->max);
    return VX_OK;
}

static vx_err read_class(const reading *file, const vx_json *node, vx_spawn_rule *rule) {
    VX_TRY(vx_json_id(node, NULL, file->mod, &rule->class_id));
    if (strcmp(rule->class_id.text, "base:player") == 0)
        return vx_json_fail(node, "base:player is only for people who log in");
    for (const char *const *mod = file->trusted; mod && *mod; mod++)
        if (vx_id_belongs_to(&rule->class_id, *mod))
            return VX_OK;
    vx_physique physique;
    return vx_json_context(node, vx_spawn_rule_physique(rule, file->factory, &physique));
}

static vx_err read_biomes(const reading *file, const vx_json *node, vx_spawn_rule *rule) {
    const vx_json *biomes = NULL;
    VX_TRY(vx_json_array(node, "biomes", 0, VX_MAX_SPAWN_BIOMES, &biomes));
    VX_EACH (item, biomes) {
        vx_id biome = {0};
        VX_TRY(vx_json_id(item, NULL, file->mod, &biome));
        VX_TRY(vx_json_context(item, vx_generator_check_biome(file->generator, &biome)));
        vx_array_push(&rule->biomes, biome);
    }
    return VX_OK;
}

static vx_err read_rule(const reading *file, const vx_json *node, vx_spawn_rule *rule) {
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("class", "biomes", "light", "place", "weight",
                                                 "group", "most", "terrains")));
    vx_text_copy(rule->mod, sizeof rule->mod, file->mod);
    VX_TRY(vx_json_require(node, "class"));
    VX_TRY(read_class(file, vx_json_get(node, "class"), rule));
    VX_TRY(read_biomes(file, node, rule));
    VX_TRY(vx_terrain_list_read(&rule->terrains, file->vfs, file->mod, node));
    VX_TRY(read_range(vx_json_get(node, "light"), 0, VX_MAX_LIGHT, &rule->light));
    VX_TRY(read_range(vx_json_get(node, "group"), 1, VX_MAX_SPAWN_GROUP, &rule->group));
    int place = VX_SPAWN_ON_GROUND;
    VX_TRY(vx_json_word(node, "place", VX_JSON_KEYS("ground", "air"), &place));
    rule->place = (vx_spawn_place)place;
    VX_TRY(vx_json_int(node, "most", 1, VX_MAX_SPAWN_MOST, &rule->most));
    return vx_json_int(node, "weight", 1, VX_MAX_SPAWN_WEIGHT, &rule->weight);
}

static void cut_back(vx_spawn_rules *rules, size_t count) {
    for (; rules->count > count; rules->count--)
        vx_array_free(&rules->items[rules->count - 1].biomes);
}

static vx_err read_file(const reading *file, const vx_json *root) {
    const vx_json *spawns = NULL;
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "spawns")));
    VX_TRY(vx_json_array(root, "spawns", 0, VX_MAX_SPAWN_RULES, &spawns));
    VX_EACH (node, spawns) {
        if (file->rules->count == VX_MAX_SPAWN_RULES)
            return vx_json_fail(node, "a game has at most %d spawn rules", VX_MAX_SPAWN_RULES);
        vx_array_push(
            file->rules,
            (vx_spawn_rule){.light = {0, VX_MAX_LIGHT}, .group = {1, 1}, .weight = DEFAULT_WEIGHT});
        VX_TRY(read_rule(file, node, &file->rules->items[file->rules->count - 1]));
    }
    return VX_OK;
}

vx_err vx_spawn_rules_load(vx_spawn_rules *rules, const vx_vfs *vfs, const char *mod,
                           const vx_factory *factory, const vx_generator *generator,
                           const char *const *trusted) {
    char *path = vx_format("game/%s/spawns.json", mod);
    vx_json *root = NULL;
    vx_err err = vx_json_load(vfs, path, &root);
    free(path);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    const size_t before = rules->count;
    err = read_file(&(reading){rules, vfs, mod, factory, generator, trusted}, root);
    if (err)
        cut_back(rules, before);
    vx_json_free(root);
    return err;
}

void vx_spawn_rules_replace(vx_spawn_rules *rules, const char *mod, vx_spawn_rules *fresh) {
    size_t kept = 0;
    VX_EACH (rule, rules) {
        if (strcmp(rule->mod, mod) == 0)
            vx_array_free(&rule->biomes);
        else
            rules->items[kept++] = *rule;
    }
    rules->count = kept;
    VX_EACH (rule, fresh)
        vx_array_push(rules, *rule);
    vx_array_free(fresh);
}

void vx_spawn_rules_free(vx_spawn_rules *rules) {
    cut_back(rules, 0);
    vx_array_free(rules);
}
