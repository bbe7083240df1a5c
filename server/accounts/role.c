#include "server/accounts/role.h"

void vx_role_free(vx_role *role) {
    vx_array_free(&role->overrides);
    free(role);
}

void vx_roles_free(vx_roles *roles) {
    VX_EACH (role, &roles->all)
        vx_role_free(*role);
    VX_MAP_EACH (member, &roles->members)
        free(member->value);
    vx_array_free(&roles->all);
    vx_array_free(&roles->permissions);
    vx_map_free(&roles->permissions_by_name);
    vx_map_free(&roles->members);
}
