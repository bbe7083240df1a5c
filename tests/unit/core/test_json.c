#include "core/buffer.h"
#include "core/json.h"
#include "core/random.h"
#include "fixture.h"

typedef struct thing {
    int light;
    float drag;
    bool solid;
    int kind;
    vx_id shape;
    vx_vec3 pull;
} thing;

static vx_err read_thing(const vx_json *root, thing *out) {
    const vx_json *field;
    const vx_json *tags;
    VX_TRY(vx_json_check_format(root, 1));
    VX_TRY(vx_json_check_keys(
        root, VX_JSON_KEYS("format", "light", "drag", "solid", "shape", "field", "tags")));
    VX_TRY(vx_json_require(root, "light"));
    VX_TRY(vx_json_int(root, "light", 0, 15, &out->light));
    VX_TRY(vx_json_float(root, "drag", 0.1f, 1, &out->drag));
    VX_TRY(vx_json_bool(root, "solid", &out->solid));
    VX_TRY(vx_json_id(root, "shape", "base", &out->shape));
    VX_TRY(vx_json_object(root, "field", &field));
    VX_TRY(vx_json_word(field, "kind", VX_JSON_KEYS("radial", "box"), &out->kind));
    VX_TRY(vx_json_vec3(field, "pull", -50, 50, &out->pull));
    VX_TRY(vx_json_array(root, "tags", 1, 2, &tags));
    const char *text;
    VX_EACH (tag, tags)
        VX_TRY(vx_json_string(tag, NULL, 8, &text));
    return VX_OK;
}

static vx_err parse_thing(vx_bytes text, thing *out) {
    vx_json *root;
    VX_TRY(vx_json_parse("t.json", text, &root));
    vx_err err = read_thing(root, out);
    vx_json_free(root);
    return err;
}

static const char untidy[] =
    "\xef\xbb\xbf// it's \"odd\r\n{ /* a\r\n b */ \"Light\": 15.0, # more\r\n\"DRAG\":0.1,"
    "\"solid\":true,\"shape\":\" Cube\",\"tags\":[\"//\\\",]\",\"\\\\\",],\r\n"
    "\"field\":{\"kind\":\"Box\",\"pull\":[0,-2e1,0.5],/**/},}";

TEST(an_untidy_file_reads_like_a_clean_one) {
    thing read = {0};
    assert_ok(parse_thing(BYTES(untidy), &read));
    assert_int_equal(read.light, 15);
    assert_true(read.drag == 0.1f && read.solid && read.kind == 1);
    assert_true(read.pull.y == -20 && read.pull.z == 0.5f);
    assert_string_equal(read.shape.text, "base:cube");
}

TEST(absent_and_null_leave_the_default) {
    thing read = {.drag = 0.5f, .solid = true, .kind = 7};
    assert_ok(parse_thing(BYTES("{\"light\":1,\"solid\":null}"), &read));
    assert_true(read.drag == 0.5f && read.solid && read.kind == 7);
}

TEST(errors_name_file_line_path_and_cause) {
    static const char *const cases[][2] = {
        {" ", "t.json:1: the file is empty"},
        {"[]", "t.json:1: expected an object, found an array"},
        {"\n{}", "t.json:2: \"light\" is missing"},
        {"{\n\"ligth\":1}", "t.json:2: ligth: unknown key; did you mean \"light\"?"},
        {"{/*\n*/\r\"light\":16}", "t.json:3: light: 16 is out of range; use 0 to 15"},
        {"{\"light\":1.5}", "light: 1.5 is not a whole number"},
        {"{\"light\":1e300}", "is not a whole number"},
        {"{\"light\":\"1\"}", "expected a whole number, found text in quotes"},
        {"{\"light\":1,\n\"light\":2}", "t.json:2: duplicate"},
        {"{\"light\":1,\n\"LIGHT\":2}", "t.json:2: LIGHT: duplicate key; it is on line 1 too"},
        {"{\"light\":1\n\"drag\":1}", "t.json:2: ',' or '}' expected"},
        {"{,}", "t.json:1: "},
        {"{\"light\":1,,}", "t.json:1: "},
        {"{}\n/* x", "t.json:2: this comment is not closed"},
        {"{\"light\":1,\"drag\":NaN}", "t.json:1: invalid token"},
        {"{\"light\":1,\"drag\":1e99}", "drag: 1e+99 is out of range; use 0.1 to 1"},
        {"{\"light\":1,\"shape\":\"a b\"}", "shape: \"a b\" is not an identifier"},
        {"{\"light\":1,\"field\":{\"kind\":\"x\"}}",
         "field.kind: \"x\" is not a choice; use radial or box"},
        {"{\"light\":1,\"field\":{\"pull\":[1,\n2,\ntrue]}}",
         "t.json:3: field.pull[2]: expected a number"},
        {"{\"light\":1,\"field\":{\"pull\":[1,null,1]}}", "field.pull[1]: expected a number"},
        {"{\"light\":1,\"field\":{\"pull\":[1,2]}}", "found 2 items"},
        {"{\"light\":1,\"tags\":[]}", "tags: has 0 items; use 1 to 2"},
        {"{\"light\":1,\"tags\":[\"123456789\"]}", "tags[0]: the text is longer than 8"},
    };
    thing read;
    for (size_t i = 0; i < VX_COUNT(cases); i++)
        assert_fails(parse_thing(vx_text_bytes(cases[i][0]), &read), VX_ERR_INVALID, cases[i][1]);
    assert_fails(parse_thing(BYTES("{\"format\":2}"), &read), VX_ERR_VERSION, "newer version");
}

TEST(depth_count_and_size_have_limits) {
    vx_writer text = {0};
    vx_json *root;
    memset(vx_write_space(&text, VX_JSON_MAX_DEPTH), '[', VX_JSON_MAX_DEPTH);
    vx_write_u8(&text, '1');
    memset(vx_write_space(&text, VX_JSON_MAX_DEPTH), ']', VX_JSON_MAX_DEPTH);
    assert_ok(vx_json_parse("t", vx_writer_bytes(&text), &root));
    const vx_json *deepest = root;
    while (deepest->count)
        deepest = deepest->items;
    assert_fails(vx_json_fail(deepest, "here"), VX_ERR_INVALID, "[0][0]: here");
    vx_json_free(root);
    text.data[VX_JSON_MAX_DEPTH] = '[';
    assert_fails(vx_json_parse("t", vx_writer_bytes(&text), &root), VX_ERR_LIMIT, "deeper");
    text.size = 1;
    for (int i = 0; i < VX_JSON_MAX_VALUES; i++)
        vx_write_raw(&text, "1,", 2);
    assert_fails(vx_json_parse("t", vx_writer_bytes(&text), &root), VX_ERR_LIMIT, "values");
    memset(vx_write_space(&text, VX_JSON_MAX_SIZE), ' ', VX_JSON_MAX_SIZE);
    assert_fails(vx_json_parse("t", vx_writer_bytes(&text), &root), VX_ERR_LIMIT, "larger");
    vx_writer_free(&text);
}

TEST(a_damaged_file_is_read_or_refused_with_its_place) {
    static const char marks[] = "{}[],:\"\\/*#\n 1a";
    vx_random random = {5};
    for (int i = 0; i < 4000; i++) {
        uint32_t size = i % 4 ? sizeof untidy - 1 : 1 + vx_random_below(&random, sizeof untidy - 1);
        char *text = vx_copy(untidy, size);
        text[vx_random_below(&random, size)] = marks[vx_random_below(&random, sizeof marks)];
        thing read;
        vx_err err = parse_thing((vx_bytes){(uint8_t *)text, size}, &read);
        if (err)
            assert_fails(err, VX_ERR_INVALID, "t.json:");
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_untidy_file_reads_like_a_clean_one),
        cmocka_unit_test(absent_and_null_leave_the_default),
        cmocka_unit_test(errors_name_file_line_path_and_cause),
        cmocka_unit_test(depth_count_and_size_have_limits),
        cmocka_unit_test(a_damaged_file_is_read_or_refused_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
