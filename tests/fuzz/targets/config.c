/* Files that people write: server.conf, mod.conf, settings.json, keys, known servers, bot scripts,
 * preferences. */
#include "bot/script.h"
#include "fuzz/fuzz.h"
#include "fuzz/scratch.h"
#include "proto/keys.h"
#include "server/assets/manifest.h"
#include "server/assets/mod_settings.h"
#include "server/settings/settings.h"

#ifdef FUZZ_VIEW
#include "view/prefs.h"
#endif

static void check_setting(const vx_config *config, const vx_setting *setting) {
    if (setting->min == 0 && setting->max == 0)
        return;
    double value = (double)strlen(vx_config_string(config, setting->key));
    if (setting->type == VX_SETTING_INT)
        value = (double)*vx_config_int(config, setting->key);
    else if (setting->type == VX_SETTING_FLOAT)
        value = *vx_config_float(config, setting->key);
    VX_ASSERT(value >= setting->min && value <= setting->max);
}

static const char SETTINGS_JSON[] =
    "{\"format\": 1, \"settings\": {\"b\": {\"type\": \"boolean\", \"default\": true, \"help\": "
    "\"h\"},"
    "\"i\": {\"type\": \"integer\", \"default\": 1, \"min\": -5, \"max\": 5},"
    "\"n\": {\"type\": \"number\", \"default\": 0.5, \"min\": 0},"
    "\"t\": {\"type\": \"text\", \"default\": \"x\", \"max\": 9},"
    "\"c\": {\"type\": \"choice\", \"default\": \"a\", \"choices\": [\"a\", \"b\"]}}}";
static const char MOD_SECTION[] = "[mod.m]\nb = off\ni = 5 #x\nn = 2e3\nt = 'a ; b'\nc = B\n";

/* Free `mod->settings` after a failure too. */
static vx_err declare(vx_bytes settings_json, vx_mod *mod) {
    fuzz_write_file("declared/game/m/settings.json", settings_json);
    vx_vfs *vfs;
    FUZZ_OK(vx_vfs_create(&(vx_dirs){.data = (char *)fuzz_path("declared")}, &vfs));
    *mod = (vx_mod){.name = (char *)"m"};
    const vx_err err = vx_mod_settings_load(vfs, mod);
    vx_vfs_release(vfs);
    return err;
}

/* Whatever the admin has written, each setting has a value of its type and in its range. */
static void check_mod_values(const vx_mod *mod, const vx_config *config) {
    FUZZ_ACCEPTS(vx_mod_settings_check(mod, config));
    json_t *values = vx_mod_settings_values(mod, config), *declared;
    const char *key;
    json_object_foreach (mod->settings, key, declared) {
        const json_t *value = json_object_get(values, key);
        const json_t *min = json_object_get(declared, "min"),
                     *max = json_object_get(declared, "max");
        const json_t *initial = json_object_get(declared, "default");
        const double size =
            json_is_string(value) ? (double)json_string_length(value) : json_number_value(value);
        VX_ASSERT(json_is_boolean(initial) ? json_is_boolean(value)
                                           : json_typeof(value) == json_typeof(initial));
        VX_ASSERT((!min || size >= json_number_value(min)) &&
                  (!max || size <= json_number_value(max)));
        free(vx_mod_setting_terms(declared));
    }
    json_decref(values);
}

static void run_settings_json(vx_bytes input) {
    vx_mod mod;
    vx_config *config = vx_server_config_create();
    FUZZ_OK(vx_config_parse(config, "server.conf", vx_text_bytes(MOD_SECTION)));
    if (FUZZ_ACCEPTS(declare(input, &mod)))
        check_mod_values(&mod, config);
    json_decref(mod.settings);
    vx_config_destroy(config);
}

static void sow_settings_json(void) {
    fuzz_seed_text(SETTINGS_JSON);
}

static void run_server_conf(vx_bytes input) {
    vx_config *config = vx_server_config_create();
    const bool accepted = FUZZ_ACCEPTS(vx_config_parse(config, "server.conf", input));
    for (size_t i = 0; i < vx_server_setting_count; i++) {
        const vx_setting *setting = &vx_server_settings[i];
        if (vx_config_is_set(config, setting->key)) {
            VX_ASSERT(accepted);
            check_setting(config, setting);
        }
    }
    char *assignment = fuzz_text_of(input);
    FUZZ_ACCEPTS(vx_config_assign(config, assignment));
    free(assignment);
    static vx_mod mod;
    if (!mod.settings)
        FUZZ_OK(declare(vx_text_bytes(SETTINGS_JSON), &mod));
    check_mod_values(&mod, config);
    vx_config_destroy(config);
}

static void sow_server_conf(void) {
    fuzz_seed_text("server.motd=Hello");
    fuzz_seed_text(MOD_SECTION);
    fuzz_seed_text(
        "\xef\xbb\xbf; why\r\n[Server]\nmotd = \"a ; b\" # c\n  name: x\n[world]\nseed=1\n");
    for (size_t i = 0; i < vx_server_setting_count; i++) {
        const vx_setting *setting = &vx_server_settings[i];
        const char *dot = strchr(setting->key, '.');
        char *file = vx_format("[%.*s]\n%s = %s\n", (int)(dot - setting->key), setting->key,
                               dot + 1, setting->initial);
        fuzz_seed_text(file);
        free(file);
    }
}

static void run_mod_conf(vx_bytes input) {
    fuzz_write_file("mod/" VX_MANIFEST, input);
    vx_mod mod;
    if (!FUZZ_ACCEPTS(vx_manifest_read(fuzz_path("mod"), false, &mod)))
        return;
    FUZZ_OK(vx_id_check_namespace(mod.name));
    for (size_t i = 0; i < mod.depends.count; i++)
        FUZZ_OK(vx_id_check_namespace(mod.depends.items[i]));
    VX_ASSERT(mod.guards >> VX_GUARD_COUNT == 0);
    vx_mod_free(&mod);
}

static void sow_mod_conf(void) {
    fuzz_seed_files("config/mods/*/mod.conf");
    fuzz_seed_text("name = A\ndepends = [\"b\", 'c']\noptional_depends = d, e\n"
                   "conflicts = g\nguards = place chat\n");
}

#define PUBLIC_KEY "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"
#define SECRET_KEY "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"

/* A damaged one must be left as it is. */
static void run_key_file(vx_bytes input) {
    const char *path = fuzz_write_file("player.key", input);
    vx_keypair keys;
    vx_file after;
    FUZZ_ACCEPTS(vx_keypair_load_or_create(path, &keys));
    FUZZ_OK(vx_file_read(path, input.size, &after));
    VX_ASSERT(vx_bytes_equal(input, vx_file_bytes(&after)));
    vx_file_free(&after);
}

static void sow_key_file(void) {
    fuzz_seed_text("voxeld-key 1\n# why\npublic " PUBLIC_KEY "\nsecret " SECRET_KEY "\n");
}

/* Once a key is accepted, no other is. */
static void run_known_servers(vx_bytes input) {
    const char *path = fuzz_write_file("known_servers", input);
    vx_public_key key, other = {{1}};
    FUZZ_OK(vx_public_key_parse(PUBLIC_KEY, &key));
    if (!FUZZ_ACCEPTS(vx_known_servers_check(path, "home:1", &key)))
        return;
    FUZZ_OK(vx_known_servers_check(path, "home:1", &key));
    VX_ASSERT(vx_known_servers_check(path, "home:1", &other) == VX_ERR_REFUSED);
}

static void sow_known_servers(void) {
    fuzz_seed_text("voxeld-known-servers 1\naway:2 " SECRET_KEY " note\nHome:1 " PUBLIC_KEY);
    fuzz_seed_text("voxeld-known-servers 1");
}

static void run_bot_script(vx_bytes input) {
    vx_bot_script script;
    if (FUZZ_ACCEPTS(vx_bot_script_open(fuzz_write_file("script", input), &script))) {
        const vx_step *step;
        size_t steps = 0;
        do
            FUZZ_OK(vx_bot_script_next(&script, &step));
        while (step && ++steps);
        VX_ASSERT(steps <= script.lines);
    }
    vx_bot_script_close(&script);
}

static void sow_bot_script(void) {
    fuzz_seed_text("# why\nwalk-to 1.5 2 3\nplace 1 2 3 stone 4\nremove 1 2 3\r\nsay hello there\n"
                   "wait 100\nwait-saved\nexpect-block 1 2 3 base:air\n");
    fuzz_seed_text("try walk 1 0 0 3\nexpect-light 1 2 3 15\nsend a:b text\nexpect-refusal\njump");
}

#ifdef FUZZ_VIEW
static void run_preferences(vx_bytes input) {
    vx_config *config = vx_prefs_config_create();
    vx_prefs prefs;
    if (FUZZ_ACCEPTS(vx_config_parse(config, "prefs.conf", input)) &&
        FUZZ_ACCEPTS(vx_prefs_resolve(config, &prefs)))
        VX_ASSERT(prefs.width > 0 && prefs.height > 0 && prefs.fov >= 30 && prefs.fov <= 120);
    vx_config_destroy(config);
}

static void sow_preferences(void) {
    fuzz_seed_text("[player]\nname = ann\n[video]\nsize = 640x480\nfov = 90\n[mouse]\n"
                   "sensitivity = 2\ninvert = yes\n[keys]\njump = Left Ctrl\nchat =\n");
}
#endif

const fuzz_target fuzz_config_target = {
    "config",
    .max_size = 5000, /* over the longest line */
    .quick_mutations = 2000,
    .decoders = {{run_server_conf, sow_server_conf},
                 {run_mod_conf, sow_mod_conf},
                 {run_key_file, sow_key_file},
                 {run_known_servers, sow_known_servers},
                 {run_bot_script, sow_bot_script},
                 {run_settings_json, sow_settings_json},
#ifdef FUZZ_VIEW
                 {run_preferences, sow_preferences}
#endif
    },
};
