#include "support/test.h"

#include "world/components/body.h"
#include "world/components/health.h"
#include "world/engine.h"
#include "world/level/class_file.h"

static vx_block_types *types;
static vx_world *world;
static vx_resources *resources;
static vx_engine *engine;

/* Loads a mod with a good class and one that has `text`. */
static vx_err load_mod(const char *text) {
    const char *folder = test_scratch_dir();
    test_write_file(folder, "game/mod/classes/good.json", "{}");
    test_write_file(folder, "game/mod/classes/odd/thing.json", text);
    vx_vfs *vfs;
    assert_ok(vx_vfs_create(&(vx_dirs){.data = (char *)folder}, &vfs));
    resources = vx_resources_create(vfs);
    vx_vfs_release(vfs);
    types = vx_block_types_create();
    world = vx_world_create(types);
    engine =
        vx_engine_create(&(vx_engine_def){.world = world, .resources = resources, .max_actors = 4});
    return vx_classes_load(engine->level, "mod");
}

static void unload(void) {
    vx_engine_destroy(engine);
    vx_resources_destroy(resources);
    vx_world_destroy(world);
    vx_block_types_destroy(types);
}

static vx_actor *spawn_thing(void) {
    vx_spawn_def def = vx_spawn_def_at((vx_pos){0});
    vx_actor_ref thing = {0};
    assert_ok(vx_level_spawn(engine->level, "mod:odd/thing", &def, &thing));
    return thing.actor;
}

TEST(a_class_gives_its_actors_their_components) {
    assert_ok(
        load_mod("\xef\xbb\xbf{\"Components\": {\r\n\"BODY\": {\"Width\": 2, \"floats\": true},\r\n"
                 "\"base:health\": {\"max_health\": 50},}}"));
    const vx_actor *thing = spawn_thing();
    const vx_body *body = vx_body_of(engine->level, thing);
    assert_true(body->physique.width == 2 && body->physique.floats && thing->persistent);
    assert_true(vx_health_of(engine->level, thing)->health == 50);
    assert_null(vx_component_get(engine->level, thing, VX_CONTROLLER));
    unload();
}

TEST(a_bad_class_file_refuses_all_of_its_mods_classes) {
    static const char *const cases[][2] = {
        {"{\"components\": {\n\"bdy\": {}}}",
         "thing.json:2: components.bdy: there is no component base:bdy; the nearest is base:body"},
        {"{\"components\": {\"body\": {\n\n\"wdth\": 1}}}",
         "thing.json:3: components.body.wdth: base:body has no property \"wdth\"; the nearest is "
         "width"},
        {"{\"components\": {\"body\": {\"width\": 9}}}", "width is 9; use 0 to 8"},
        {"{\"components\": {\"body\": {\"width\": 0}}}", "components.body: width is 0"},
        {"{\"components\": {\"body\": {\"floats\": 3}}}", "components.body.floats"},
        {"{\"components\": {\"body\": 1}}", "components.body"},
        {"{\"components\": {\"health\": {\"last_attacker\": 3}}}", "read-only"},
        {"{\"components\": {\"health\": {\"hurt_sound\": \"ow\"}}}", "mod:ow"},
        {"{\"format\": 2}", "format"},
        {"{\"components\": ", "thing.json:1"},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        vx_err err = load_mod(cases[i][0]);
        assert_int_not_equal(err, VX_OK);
        assert_fails(err, err, cases[i][1]);
        assert_int_equal(engine->factory->classes.count, 0);
        unload();
    }
}

static vx_err set_from_text(vx_actor *actor, const char *name, const char *text) {
    const vx_property *property;
    vx_value value;
    VX_TRY(vx_component_find_property(&vx_body_type, name, &property));
    VX_TRY(vx_property_parse(property, text, &value));
    return vx_component_set(engine->level, actor, VX_BODY, property, &value);
}

TEST(a_property_is_set_whole_or_not_at_all) {
    assert_ok(load_mod("{\"components\": {\"body\": {}}}"));
    vx_actor *thing = spawn_thing();
    assert_ok(set_from_text(thing, "height", "2.5"));
    uint32_t revision = thing->revision;
    const char *bad[] = {"0", "nan", "inf", "-1", "1e40", "two", ""};
    for (size_t i = 0; i < VX_COUNT(bad); i++)
        assert_int_not_equal(set_from_text(thing, "height", bad[i]), VX_OK);
    assert_true(vx_body_of(engine->level, thing)->physique.height == 2.5f);
    assert_int_equal(thing->revision, revision);
    unload();
}

TEST(every_type_of_value_survives_its_encoding) {
    const char *texts[VX_VALUE_TYPES] = {NULL,       "yes",           "-7",     "0.6",
                                         "1,-2.5,3", "Thing",         "héllo",  "99",
                                         "16777217", "1,2,-16777217", "[1, {}]"};
    const char *jsons[VX_VALUE_TYPES] = {NULL,
                                         "true",
                                         "-7",
                                         "0.6",
                                         "[1.0,-2.5,3.0]",
                                         "\"base:thing\"",
                                         "\"héllo\"",
                                         "99",
                                         "16777217.0",
                                         "[1.0,2.0,-16777217.0]",
                                         "[1,{}]"};
    for (vx_value_type type = VX_VALUE_BOOL; type < VX_VALUE_TYPES; type++) {
        vx_value value, read;
        assert_ok(vx_property_parse(&(vx_property){.type = type, .min = -9, .max = 9}, texts[type],
                                    &value));
        vx_writer writer = {0};
        vx_write_value(&writer, &value);
        vx_reader reader = vx_reader_of(vx_writer_bytes(&writer));
        vx_read_value(&reader, &read);
        assert_ok(vx_reader_check(&reader));
        assert_true(vx_value_equal(&value, &read));
        json_t *json = vx_value_json(&read);
        char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
        assert_string_equal(text, jsons[type]);
        free(text);
        json_decref(json);
        vx_writer_free(&writer);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_class_gives_its_actors_their_components),
        cmocka_unit_test(a_bad_class_file_refuses_all_of_its_mods_classes),
        cmocka_unit_test(a_property_is_set_whole_or_not_at_all),
        cmocka_unit_test(every_type_of_value_survives_its_encoding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
