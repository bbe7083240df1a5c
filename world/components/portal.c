#include "world/components/portal.h"

#include <strings.h>

#include "core/text.h"

static void set_defaults(void *data) {
    *(vx_portal *)data = (vx_portal){.size = vx_v3(2, 2, 2)};
}

static bool parse_position(const vx_portal *portal, vx_pos *position) {
    char text[sizeof portal->place], *rest = NULL;
    double metres[3];
    vx_text_copy(text, sizeof text, portal->place);
    const char *word = strtok_r(text, ", ", &rest);
    for (int axis = 0; axis < 3; axis++, word = strtok_r(NULL, ", ", &rest))
        if (!word || vx_parse_float(word, -VX_WORLD_LIMIT, VX_WORLD_LIMIT, &metres[axis]))
            return false;
    return !word && vx_pos_of_metres(metres, position);
}

static vx_err configure(vx_level *level, void *data) {
    (void)level;
    vx_portal *portal = data;
    portal->leads = !portal->place[0]                         ? VX_PORTAL_TO_LAST_PLACE
                    : strcasecmp(portal->place, "spawn") == 0 ? VX_PORTAL_TO_SPAWN
                                                              : VX_PORTAL_TO_POSITION;
    if (portal->leads == VX_PORTAL_TO_POSITION && !parse_position(portal, &portal->position))
        return vx_fail(VX_ERR_INVALID, "place is \"%s\"; use spawn, or X,Y,Z inside the world",
                       portal->place);
    return VX_OK;
}

bool vx_portal_holds(const vx_portal *portal, vx_pos centre, vx_pos point) {
    const vx_vec3 offset = vx_pos_delta(centre, point);
    for (int axis = 0; axis < 3; axis++)
        if (fabsf(offset.v[axis]) * 2 > portal->size.v[axis])
            return false;
    return true;
}

static const vx_property properties[] = {
    VX_PROPERTY(vx_portal, size, "size", VEC3, VX_SAVED | VX_REPLICATED, .max = VX_MAX_PORTAL_SIZE,
                .help = "Metres along x, y and z, centred on the actor"),
    VX_PROPERTY(
        vx_portal, world, "world", TEXT, VX_SAVED | VX_REPLICATED,
        .help =
            "The name of the world that it leads to. Empty leads nowhere, unless `server` is set"),
    VX_PROPERTY(vx_portal, place, "place", TEXT, VX_SAVED,
                .help = "Where players arrive: `spawn` or `X,Y,Z`. Empty is where they last stood"),
    VX_PROPERTY(vx_portal, server, "server", TEXT, VX_SAVED | VX_REPLICATED,
                .help = "Another server of the cluster, or a group. `world` is then one of its"),
};

const vx_component_type vx_portal_type = {
    .id = {"base:portal"},
    .size = sizeof(vx_portal),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .configure = configure,
};
