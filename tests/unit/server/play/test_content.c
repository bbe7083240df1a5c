#include "stage.h"

static vx_client *visit(test_stage *stage, const char *name, const char *user_dir,
                        vx_network_conditions conditions) {
    vx_client_def def = vx_client_def_default();
    def.name = name;
    def.user_dir = user_dir;
    def.content = true;
    def.transport = vx_memory_client_create(stage->transport, conditions);
    vx_array_push(&stage->client_transports, def.transport);
    vx_client *client = NULL;
    assert_ok((vx_err)vx_client_create(&def, stage->now_ms, &client));
    vx_array_push(&stage->clients, client);
    stage_until(stage, vx_client_phase_of(client) == VX_CLIENT_PLAYING);
    return client;
}

static vx_content_progress finish(test_stage *stage, const vx_client *client) {
    stage_until(stage, vx_client_content_progress(client).complete);
    return vx_client_content_progress(client);
}

static void assert_has_everything(const test_stage *stage, const vx_client *client) {
    VX_EACH (each, &stage->server->catalogue.files) {
        const vx_content_file *listed = *each;
        vx_file file = {0};
        if (listed->path)
            assert_ok(vx_vfs_read(stage->vfs, listed->path, SIZE_MAX, &file));
        vx_bytes had;
        had.data =
            vx_client_content(client, (vx_content_kind)listed->kind, listed->id.text, &had.size);
        assert_true(vx_bytes_equal(had, vx_file_bytes(&file)));
        vx_file_free(&file);
    }
}

TEST(a_client_gets_every_file_and_keeps_it_for_the_next_visit) {
    test_stage *stage = stage_open(NULL);
    const char *home = test_scratch_dir();
    vx_client *first = visit(stage, "ann", home, (vx_network_conditions){0});
    vx_content_progress progress = finish(stage, first);
    assert_true(progress.files_had > 20 && progress.files_failed == 0);
    assert_has_everything(stage, first);

    vx_client *second = visit(stage, "ann", home, (vx_network_conditions){0});
    assert_int_equal(finish(stage, second).bytes_downloaded, 0);
    assert_has_everything(stage, second);
    assert_int_equal(vx_client_world(second)->types->all.count, stage->server->types->all.count);
    assert_int_equal(stage->server->catalogue.downloaders, 0);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_gets_every_file_and_keeps_it_for_the_next_visit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
