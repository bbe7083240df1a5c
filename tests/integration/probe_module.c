/* For test_modules.py: logs its life cycle, and tries each of the host's functions on request.
 * The macros below are set on the command line to make other builds, good and bad. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <voxeld/module.h>

#ifdef API_VERSION
#undef VX_MODULE_API_VERSION
#define VX_MODULE_API_VERSION API_VERSION
#define API_REVISION 0
#endif
#ifdef API_REVISION
#undef VX_MODULE_API_REVISION
#define VX_MODULE_API_REVISION API_REVISION
#endif
#ifndef BUILD
#define BUILD 1
#endif
#ifndef NAME
#define NAME "probe"
#endif
#ifndef COMPONENTS
#define COMPONENTS "{\"probe:gauge\": {\"label\": \"new\"}, \"health\": {}}"
#endif
#ifndef EXTRA_PROPERTY
#define EXTRA_PROPERTY \
    { 0 }
#endif
#ifndef ON_ATTACH
#define ON_ATTACH (void)0
#endif
#ifndef ON_BEGIN
#define ON_BEGIN (void)0
#endif

typedef struct gauge {
#if BUILD == 2
    double moves_the_rest;
#endif
    void *memory;
    int32_t build;
    float level;
    char label[16];
    vx_module_vector mark;
    vx_module_actor user;
    bool exercise, spoil;
} gauge;

#define SAY(...) self->host->log(self, __VA_ARGS__)
#define SHOW(call) SAY("%s: %s", #call, self->host->call ? "ok" : self->host->error())
#define AT(x, y, z) ((vx_module_vector){x, y, z})

static void exercise(const vx_module_self *self) {
    const vx_module_host *host = self->host;
    const vx_module_actor me = self->actor, child = host->spawn(self, "thing", AT(3, 9, 3));
    vx_module_vector pull = {0};
    char text[32] = "";
    SHOW(teleport(self, child, AT(4, 9, 4)));
    SHOW(hurt(self, me, 5));
    SHOW(set(self, child, "gauge", "label", "child"));
    SHOW(attach(self, child, "trigger"));
    SHOW(detach(self, me, "health"));
    SHOW(steer(self, host->spawn(self, "base:critter", AT(2, 9, 2)), AT(1, 0, 0), false));
    SHOW(destroy(self, host->spawn(self, "thing", AT(5, 9, 5))));
    SHOW(set_block(self, AT(1, 5, 1), "base:stone", 0));
    SHOW(play_sound(self, "base:death", AT(1, 5, 1)));
    host->get(self, me, "health", "health", text, sizeof text);
    host->field(self, AT(1, 7, 1), &pull);
    const double random = host->random(self);
    SAY("read %s %s %d %d", text, host->get_block(self, AT(1, 5, 1)), pull.y < 0,
        random >= 0 && random < 1 && random != host->random(self));

    SHOW(teleport(self, me, AT(NAN, 0, 0)));
    SHOW(set_velocity(self, me, AT(0, INFINITY, 0)));
    SHOW(hurt(self, me, NAN));
    SHOW(hurt(self, child, 1));
    SHOW(destroy(self, 987654));
    SHOW(spawn(self, "base:player", AT(0, 9, 0)));
    SHOW(steer(self, me, AT(1, 0, 0), true));
    SHOW(within(self, AT(0, 0, 0), 1e9, NULL, 0));
    SHOW(get(self, child, "gauge", "label", text, 2));
    SHOW(set(self, child, "gauge", "level", "11"));
    SHOW(get_block(self, AT(1e6, 0, 0)));
    SHOW(set_block(self, AT(1, 5, 1), "base:stone", 24));
    SAY("exercised");
}

static void tick(const vx_module_self *self) {
    gauge *data = self->data;
    data->build = BUILD;
    if (data->spoil)
        data->level = NAN;
    if (data->exercise)
        exercise(self);
    data->exercise = false;
}

static void on_attach(const vx_module_self *self) {
    ((gauge *)self->data)->memory = malloc(100);
    SAY("attach %d", BUILD);
    ON_ATTACH;
}

static void begin_play(const vx_module_self *self) {
    ON_BEGIN;
    SAY("begin %d", BUILD);
}

static void end_play(const vx_module_self *self) {
    SAY("end %d", BUILD);
}

static void destroy(const vx_module_self *self) {
    free(((gauge *)self->data)->memory);
    SAY("destroy %d", BUILD);
}

static void use(const vx_module_self *self, vx_module_actor player) {
    ((gauge *)self->data)->user = player;
}

#ifdef HIT_DAMAGE
static const char *on_event(const vx_module_self *self, vx_module_event *event) {
    if (strcmp(event->name, "step") == 0)
        return "ignored, as a step cannot be refused";
    vx_module_actor_info who = {.name = "nobody"};
    self->host->describe(self, event->actor, &who);
    SAY("%s by %s: %s at %g %g %g", event->name, who.name, event->text, event->at.x, event->at.y,
        event->at.z);
    if (strcmp(event->name, "hit") == 0)
        event->number = HIT_DAMAGE;
    if (strcmp(event->name, "placed") == 0)
        SHOW(set_block(self, AT(1, 9, 1), event->text, 0));
    if (strcmp(event->name, "travelled") == 0)
        SAY("now in %s, from %s to %s", self->host->world(self), event->text, event->key);
    if (strcmp(event->name, "chat") == 0 && strncmp(event->text, "go ", 3) == 0)
        SHOW(travel(self, event->actor, event->text + 3, NULL));
    if (strcmp(event->text, "eve") == 0 || strcmp(event->text, "rude") == 0)
        return "not\x1b here";
    return !event->vetoable || strcmp(event->name, "remove") == 0 ? "" : NULL;
}
#define EVENTS .on_event = on_event
#else
#define EVENTS
#endif

static const vx_module_property properties[] = {
    VX_MODULE_PROPERTY(gauge, build, INT, .flags = VX_MODULE_READ_ONLY),
    VX_MODULE_PROPERTY(gauge, level, FLOAT, .flags = VX_MODULE_SAVED, .max = 10),
    VX_MODULE_PROPERTY(gauge, label, TEXT, .flags = VX_MODULE_SAVED | VX_MODULE_REPLICATED),
    VX_MODULE_PROPERTY(gauge, mark, VECTOR, .flags = VX_MODULE_SAVED),
    VX_MODULE_PROPERTY(gauge, user, ACTOR, .flags = VX_MODULE_SAVED),
    VX_MODULE_PROPERTY(gauge, exercise, BOOL, .help = "Tries the host's functions once"),
    VX_MODULE_PROPERTY(gauge, spoil, BOOL, .help = "Writes NaN on every tick"),
    EXTRA_PROPERTY,
    {0},
};

static const vx_module_component components[] = {
    {"gauge", sizeof(gauge), .properties = properties, .on_attach = on_attach,
     .begin_play = begin_play, .tick = tick, .end_play = end_play, .destroy = destroy, .use = use},
    {0},
};

static const vx_module_class classes[] = {
    {"thing", .components = COMPONENTS},
#if BUILD == 1
    {"spark", .transient = true},
#endif
    {0},
};

VX_MODULE(.name = NAME, .version = BUILD == 1 ? "1" : "2", .components = components,
          .classes = classes, EVENTS);
