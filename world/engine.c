#include "world/engine.h"

#include "world/ai/creature.h"
#include "world/animation/animator.h"
#include "world/components/audio_source.h"
#include "world/components/body.h"
#include "world/components/controller.h"
#include "world/components/health.h"
#include "world/components/portal.h"
#include "world/components/projectile.h"
#include "world/components/riding.h"
#include "world/components/trigger.h"
#include "world/field/emitters.h"
#include "world/items/actor_inventory.h"
#include "world/items/dropped.h"
#include "world/light/light.h"
#include "world/sound/sound.h"

const vx_component_type *const vx_builtin_types[VX_BUILTIN_COMPONENTS] = {
    [VX_BODY] = &vx_body_type,           [VX_CONTROLLER] = &vx_controller_type,
    [VX_HEALTH] = &vx_health_type,       [VX_AUDIO_SOURCE] = &vx_audio_source_type,
    [VX_TRIGGER] = &vx_trigger_type,     [VX_ANIMATOR] = &vx_animator_type,
    [VX_INVENTORY] = &vx_inventory_type, [VX_DROPPED] = &vx_dropped_type,
    [VX_RIDER] = &vx_rider_type,         [VX_PROJECTILE] = &vx_projectile_type,
    [VX_PORTAL] = &vx_portal_type,
};

void vx_definitions_init(vx_definitions *definitions) {
    definitions->sounds = vx_sounds_create();
    for (vx_component_kind expected = 0; expected < VX_BUILTIN_COMPONENTS; expected++) {
        vx_component_kind kind;
        const vx_err err =
            vx_factory_add_component(&definitions->factory, vx_builtin_types[expected], &kind);
        VX_ASSERT(!err && kind == expected);
    }
}

void vx_definitions_free(vx_definitions *definitions) {
    if (definitions->sounds)
        vx_sounds_destroy(definitions->sounds);
    vx_items_free(&definitions->items);
    vx_factory_free(&definitions->factory);
}

vx_engine *vx_engine_create(const vx_engine_def *def) {
    vx_engine *engine = VX_NEW(vx_engine);
    engine->def = *def;
    vx_definitions *definitions = def->definitions;
    if (!definitions) {
        definitions = &engine->own_definitions;
        vx_definitions_init(definitions);
    }
    engine->factory = &definitions->factory;
    engine->items = &definitions->items;
    engine->level = vx_level_create(def->world, engine->factory, def->max_actors);
    engine->level->sounds = definitions->sounds;
    engine->level->items = engine->items;
    engine->level->resources = def->resources;
    engine->level->random.state = def->seed;
    def->world->lists_touched = true;
    return engine;
}

void vx_engine_destroy(vx_engine *engine) {
    if (!engine)
        return;
    vx_engine_stop(engine);
    vx_level_destroy(engine->level);
    vx_definitions_free(&engine->own_definitions);
    engine->def.world->lists_touched = false;
    vx_stepper_free(&engine->stepper);
    vx_array_free(&engine->blows);
    vx_routes_free(&engine->routes);
    vx_player_grid_free(&engine->player_grid);
    free(engine);
}

void vx_engine_start(vx_engine *engine) {
    if (engine->state != VX_GAME_STOPPED)
        return;
    engine->state = VX_GAME_PLAYING;
    vx_components_begin_play(engine->level);
}

void vx_engine_stop(vx_engine *engine) {
    if (engine->state == VX_GAME_STOPPED)
        return;
    engine->state = VX_GAME_STOPPED;
    vx_components_end_play(engine->level);
}

vx_err vx_engine_pause(vx_engine *engine, bool paused) {
    if (engine->state == VX_GAME_STOPPED)
        return vx_fail(VX_ERR_REFUSED, "the game is stopped");
    engine->state = paused ? VX_GAME_PAUSED : VX_GAME_PLAYING;
    return VX_OK;
}

void vx_engine_follow_changes(vx_engine *engine) {
    const vx_world *world = engine->def.world;
    const size_t first = engine->changes_followed;
    if (world->fields && world->changes.count > first)
        vx_fields_apply(world->fields, world->changes.items + first, world->changes.count - first);
    engine->changes_followed = world->changes.count;
}

static void end_stage(const vx_engine *engine, vx_stage stage) {
    vx_level_work_for(engine->level, NULL);
    if (engine->def.after_stage)
        engine->def.after_stage(engine->def.host, stage);
}

void vx_engine_begin_frame(vx_engine *engine) {
    engine->level->tick++;
}

void vx_engine_simulate(vx_engine *engine) {
    vx_level *level = engine->level;
    bool playing = engine->state == VX_GAME_PLAYING;
    vx_level_lock(level);
    engine->changes_followed = 0;
    vx_engine_follow_changes(engine);
    engine->changes_before_physics = engine->changes_followed;
    vx_controllers_drive(level, &engine->stepper, playing, &engine->player_grid.players);
    vx_projectiles_claim_bodies(level);
    vx_stepper_run(&engine->stepper, level, engine->def.team, playing);
    vx_riders_follow(level);
    end_stage(engine, VX_STAGE_PHYSICS);
    if (playing) {
        vx_creatures_think(level, &(vx_ai){&engine->player_grid, &engine->routes, &engine->blows});
        end_stage(engine, VX_STAGE_CREATURES);
        vx_components_begin_play(level);
        vx_damage_list_falls(level, &engine->stepper, &engine->blows);
        vx_damage_deal_all(level, &engine->blows);
        end_stage(engine, VX_STAGE_COMPONENTS);
    }
    vx_animators_step(level, playing);
    end_stage(engine, VX_STAGE_ANIMATION);
    vx_components_update(level);
    if (playing)
        vx_components_tick(level);
    end_stage(engine, VX_STAGE_COMPONENTS);
    if (engine->def.run_scripts)
        engine->def.run_scripts(engine->def.host);
    end_stage(engine, VX_STAGE_SCRIPTS);
    vx_level_rebase(level);
    if (playing)
        vx_health_reap(level);
    vx_riders_finish(level);
    vx_level_unlock(level);
    vx_engine_follow_changes(engine);
    end_stage(engine, VX_STAGE_UPKEEP);
}

/* Bodies and clients go on using a cell through their copies, without asking for it. */
static void keep_fields(const vx_level *level) {
    enum { STEPS = VX_SWEEP_STEPS / 2 };
    for (size_t i = level->tick % STEPS; level->world->fields && i < level->actors.count;
         i += STEPS)
        vx_fields_keep_around(level->world->fields, level->actors.items[i]->chunk);
}

void vx_engine_end_frame(vx_engine *engine) {
    keep_fields(engine->level);
    engine->def.world->changes.count = engine->def.world->change_notes.size = 0;
    vx_light_step(engine->def.world);
    engine->level->started_sounds.count = 0;
}
