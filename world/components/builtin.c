#include "world/components/builtin.h"

#include "world/animation/animator.h"
#include "world/components/audio_source.h"
#include "world/components/body.h"
#include "world/components/controller.h"
#include "world/components/health.h"
#include "world/components/trigger.h"

const vx_component_type *const vx_builtin_types[VX_BUILTIN_COMPONENTS] = {
    [VX_BODY] = &vx_body_type,       [VX_CONTROLLER] = &vx_controller_type,
    [VX_HEALTH] = &vx_health_type,   [VX_AUDIO_SOURCE] = &vx_audio_source_type,
    [VX_TRIGGER] = &vx_trigger_type, [VX_ANIMATOR] = &vx_animator_type,
};

vx_err vx_builtins_register(vx_factory *factory) {
    for (vx_component_kind expected = 0; expected < VX_BUILTIN_COMPONENTS; expected++) {
        vx_component_kind kind;
        VX_TRY(vx_factory_add_component(factory, vx_builtin_types[expected], &kind));
        VX_ASSERT(kind == expected);
    }
    return VX_OK;
}
