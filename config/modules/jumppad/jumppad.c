/* A native module: a pad that throws whoever stands near it upwards. See docs/modding/modules.md.
 */
#include <voxeld/module.h>

typedef struct launcher {
    float speed, radius;
    int32_t launches;
} launcher;

static void launch_those_near(const vx_module_self *self) {
    enum { MOST = 64 };
    launcher *pad = self->data;
    vx_module_actor_info info;
    vx_module_actor near[MOST];
    if (!self->host->describe(self, self->actor, &info))
        return;
    size_t count = self->host->within(self, info.position, pad->radius, near, MOST);
    for (size_t i = 0; i < count && i < MOST; i++) {
        if (near[i] == self->actor || !self->host->describe(self, near[i], &info) || !info.grounded)
            continue;
        /* No axis is down: each body has its own up. */
        const vx_module_vector velocity = {info.up.x * pad->speed, info.up.y * pad->speed,
                                           info.up.z * pad->speed};
        if (self->host->set_velocity(self, near[i], velocity) && pad->launches < INT32_MAX)
            pad->launches++;
    }
}

static const vx_module_property properties[] = {
    VX_MODULE_PROPERTY(launcher, speed, FLOAT, .flags = VX_MODULE_SAVED, .max = 60, .help = "m/s"),
    VX_MODULE_PROPERTY(launcher, radius, FLOAT, .flags = VX_MODULE_SAVED, .max = 16, .help = "m"),
    VX_MODULE_PROPERTY(launcher, launches, INT, .flags = VX_MODULE_SAVED | VX_MODULE_REPLICATED,
                       .help = "How often it has thrown somebody"),
    {0},
};

static const vx_module_component components[] = {
    {.name = "launcher",
     .size = sizeof(launcher),
     .defaults = &(const launcher){.speed = 12, .radius = 1},
     .properties = properties,
     .tick = launch_those_near},
    {0},
};

static const vx_module_class classes[] = {
    {.name = "pad", .components = "{\"jumppad:launcher\": {\"radius\": 1.5}}"},
    {0},
};

VX_MODULE(.name = "jumppad", .version = "1.0", .components = components, .classes = classes);
