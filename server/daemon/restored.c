#include "server/daemon/restored.h"

#include "core/log.h"
#include "server/daemon/last_start.h"
#include "server/settings/settings.h"

static int64_t days_kept(const vx_config *config, const char *key) {
    const int64_t days = *vx_config_int(config, key);
    return days ? days : INT64_MAX;
}

bool vx_setting_is_looser(const vx_config *config, const vx_config *other, const char *key) {
    if (strcmp(key, "server.allow_list") == 0)
        return *vx_config_bool(other, key) && !*vx_config_bool(config, key);
    return days_kept(config, key) < days_kept(other, key);
}

static vx_err compare(const vx_setup *setup, const vx_config *restored, const char *path) {
    static const char *const guarded[] = {VX_GUARDED_SETTINGS};
    for (size_t i = 0; i < VX_COUNT(guarded); i++) {
        const char *key = guarded[i];
        if (vx_setting_is_looser(setup->config, restored, key) &&
            !vx_config_is_set(setup->overrides, key))
            return vx_fail(VX_ERR_USAGE,
                           "this world was restored with %s = %s, but %s has %s; copy the restored "
                           "settings, %s, over that file, or give both the value that you want",
                           key, vx_config_string(restored, key), setup->config_path,
                           vx_config_string(setup->config, key), path);
    }
    for (size_t i = 0; i < vx_server_setting_count; i++) {
        const char *key = vx_server_settings[i].key;
        if (!vx_config_agree(setup->config, restored, key) &&
            !vx_config_is_set(setup->overrides, key))
            vx_log_warning("%s is not as in the restored settings, %s", key, path);
    }
    VX_EACH (extra, vx_config_extras_of(restored)) {
        const vx_config_extra *present = vx_config_find_extra(setup->config, extra->key);
        if ((!present || strcmp(present->text, extra->text) != 0) &&
            !vx_config_find_extra(setup->overrides, extra->key))
            vx_log_warning("%s is not as in the restored settings, %s", extra->key, path);
    }
    return VX_OK;
}

vx_err vx_setup_check_restored(const vx_setup *setup) {
    vx_last_start last;
    vx_config *restored = vx_server_config_create();
    vx_err err = VX_OK;
    /* With the restored file gone, the operator has decided against it. */
    if (!vx_last_start_read(setup->dirs.user, &last) && last.restored_path &&
        vx_file_exists(last.restored_path)) {
        err = vx_config_load_host(restored, last.restored_path);
        if (!err)
            err = compare(setup, restored, last.restored_path);
    }
    vx_config_destroy(restored);
    vx_last_start_free(&last);
    return err;
}
