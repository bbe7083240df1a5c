#include "world/terrain/environment.h"

vx_err vx_environment_read(const vx_json *root, vx_environment *environment) {
    *environment = (vx_environment){.max_fall = VX_DEFAULT_MAX_FALL};
    VX_TRY(vx_sky_read_json(vx_json_get(root, "sky"), &environment->sky));
    VX_TRY(vx_json_vec3(root, "field", -VX_MAX_UNIFORM_FIELD, VX_MAX_UNIFORM_FIELD,
                        &environment->field));
    return vx_json_int(root, "max_fall", 0, VX_LONGEST_MAX_FALL, &environment->max_fall);
}

vx_err vx_environment_load(const vx_vfs *vfs, const vx_id *terrain, vx_environment *environment) {
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(terrain, mod);
    char *path = vx_format("game/%s/terrains/%s.json", mod, vx_id_path(terrain));
    vx_json *root = NULL;
    vx_err err = vx_json_load(vfs, path, &root);
    free(path);
    VX_TRY(err);
    err = vx_environment_read(root, environment);
    vx_json_free(root);
    return err;
}
