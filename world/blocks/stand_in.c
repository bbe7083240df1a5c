#include "world/blocks/stand_in.h"

static vx_err check_alike(const vx_block_type *type, const vx_block_type *stand_in) {
    if (stand_in->concealed_as.text[0])
        return vx_fail(VX_ERR_INVALID, "that is concealed itself");
    if (!vx_block_type_covers(type) || !vx_block_type_covers(stand_in))
        return vx_fail(VX_ERR_INVALID, "both must be solid, opaque cubes");
    if (type->light_emitted != stand_in->light_emitted)
        return vx_fail(VX_ERR_INVALID, "their light differs (%d and %d)", type->light_emitted,
                       stand_in->light_emitted);
    if (type->light_blocked != stand_in->light_blocked)
        return vx_fail(VX_ERR_INVALID, "their blocks_light differs (%d and %d)",
                       type->light_blocked, stand_in->light_blocked);
    if (!vx_emission_equal(&type->emission, &stand_in->emission))
        return vx_fail(VX_ERR_INVALID, "their field differs");
    return VX_OK;
}

vx_err vx_stand_in_check(const vx_block_type *type, const vx_block_type *stand_in) {
    return vx_context(check_alike(type, stand_in), "%s cannot be concealed as %s", type->id.text,
                      stand_in->id.text);
}
