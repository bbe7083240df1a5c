#include "world/animation/pose.h"

typedef struct quaternion {
    vx_vec3 axis;
    float w;
} quaternion;

/* One part's movement, as a weighted sum over clips. */
typedef struct mix {
    quaternion rotation;
    vx_vec3 translation, scale;
} mix;

static vx_vec3 add_scaled(vx_vec3 sum, vx_vec3 term, float factor) {
    return vx_v3_add(sum, vx_v3_scale(term, factor));
}

/* A series, since the C library's sine differs between machines. */
static float sine_of_turns(float turns) {
    turns -= floorf(turns + 0.5f);
    if (fabsf(turns) > 0.25f)
        turns = (turns > 0 ? 0.5f : -0.5f) - turns;
    float x = turns * 6.2831853f, square = x * x;
    return x * (1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72))));
}

static quaternion multiply(quaternion a, quaternion b) {
    return (quaternion){
        add_scaled(add_scaled(vx_v3_cross(a.axis, b.axis), b.axis, a.w), a.axis, b.w),
        a.w * b.w - vx_v3_dot(a.axis, b.axis)};
}

static float dot(quaternion a, quaternion b) {
    return vx_v3_dot(a.axis, b.axis) + a.w * b.w;
}

static quaternion about_axis(vx_vec3 degrees, int axis) {
    float half_turns = degrees.v[axis] / 720;
    quaternion rotation = {.w = sine_of_turns(half_turns + 0.25f)};
    rotation.axis.v[axis] = sine_of_turns(half_turns);
    return rotation;
}

static vx_vec3 sample_track(const vx_model *model, const vx_clip *clip, size_t part,
                            vx_track_kind kind, float phase) {
    vx_track track = clip->tracks[part][kind];
    if (track.count == 0)
        return kind == VX_TRACK_SCALE ? vx_v3(1, 1, 1) : vx_v3(0, 0, 0);
    const vx_keyframe *keys = &model->keys.items[track.first];
    size_t next = 0;
    while (next < track.count && keys[next].phase <= phase)
        next++;
    bool outside = next == 0 || next == track.count;
    if (outside && !clip->loops)
        return keys[next ? next - 1 : 0].value;
    /* Outside its keys, a loop goes from the last round to the first. */
    const vx_keyframe *from = &keys[(outside ? track.count : next) - 1];
    const vx_keyframe *to = &keys[outside ? 0 : next];
    float span = to->phase - from->phase + (outside ? 1.0f : 0.0f);
    float share = span > 0 ? (phase - from->phase + (next == 0 ? 1.0f : 0.0f)) / span : 0;
    if (clip->smooth)
        share = share * share * (3 - 2 * share);
    return add_scaled(from->value, vx_v3_sub(to->value, from->value), share);
}

static void add_clip(const vx_model *model, const vx_clip *clip, float phase, float weight,
                     mix *parts) {
    for (size_t part = 0; part < model->part_names.count; part++) {
        mix *sum = &parts[part];
        vx_vec3 degrees = sample_track(model, clip, part, VX_TRACK_ROTATION, phase);
        quaternion turn = multiply(about_axis(degrees, 1),
                                   multiply(about_axis(degrees, 0), about_axis(degrees, 2)));
        float shorter_way = dot(sum->rotation, turn) < 0 ? -weight : weight;
        sum->rotation.axis = add_scaled(sum->rotation.axis, turn.axis, shorter_way);
        sum->rotation.w += turn.w * shorter_way;
        sum->translation = add_scaled(
            sum->translation, sample_track(model, clip, part, VX_TRACK_TRANSLATION, phase), weight);
        sum->scale =
            add_scaled(sum->scale, sample_track(model, clip, part, VX_TRACK_SCALE, phase), weight);
    }
}

/* `advance` is in cycles. */
static void add_frame(const vx_model *model, const vx_frame *frame, double advance, float weight,
                      mix *parts) {
    static const vx_clip rest;
    const vx_machine *machine = model->machine;
    if (frame->state >= machine->state_names.count || !machine->states[frame->state].sample_count) {
        add_clip(model, &rest, 0, weight, parts);
        return;
    }
    const vx_state *state = &machine->states[frame->state];
    double phase = (double)frame->phase / VX_PHASE_CYCLE + advance;
    phase = vx_model_loops(model, state) ? phase - floor(phase) : VX_CLAMP(phase, 0, 1);
    float weights[VX_MAX_BLEND_SAMPLES];
    vx_state_weights(state, frame->blend, weights);
    for (size_t i = 0; i < state->sample_count; i++)
        if (weights[i] > 0)
            add_clip(model, vx_model_clip(model, state, i), (float)phase, weight * weights[i],
                     parts);
}

static vx_vec3 transform_vector(const vx_transform *transform, vx_vec3 vector) {
    vx_vec3 sum = vx_v3(0, 0, 0);
    for (int axis = 0; axis < 3; axis++)
        sum = add_scaled(sum, transform->axes[axis], vector.v[axis]);
    return sum;
}

vx_vec3 vx_transform_point(const vx_transform *transform, vx_vec3 point) {
    return vx_v3_add(transform->origin, transform_vector(transform, point));
}

static vx_transform local_transform(const mix *part, vx_vec3 pivot) {
    quaternion turn = part->rotation, back = {vx_v3_scale(turn.axis, -1), turn.w};
    vx_transform transform = {0};
    for (int axis = 0; axis < 3; axis++) {
        quaternion edge = {0};
        edge.axis.v[axis] = part->scale.v[axis] / dot(turn, turn);
        transform.axes[axis] = multiply(multiply(turn, edge), back).axis;
    }
    transform.origin =
        vx_v3_sub(vx_v3_add(pivot, part->translation), transform_vector(&transform, pivot));
    return transform;
}

void vx_model_pose(const vx_model *model, const vx_playback *playback, double tick,
                   vx_transform parts[VX_MAX_PARTS]) {
    /* `since` wraps. A loop's phase wraps along with it, and all else is renewed before then. */
    const double wrap = UINT16_MAX + 1.0;
    double steps = tick - playback->since;
    steps -= wrap * floor(steps / wrap + 0.5);
    float share =
        playback->fade ? (float)VX_CLAMP((playback->faded + steps) / playback->fade, 0, 1) : 1;
    mix mixes[VX_MAX_PARTS] = {0};
    add_frame(model, &playback->now, steps * playback->rate / VX_PHASE_CYCLE, share, mixes);
    if (share < 1)
        add_frame(model, &playback->from, 0, 1 - share, mixes);
    for (size_t i = 0; i < model->part_names.count; i++) {
        const vx_part *part = &model->parts[i];
        parts[i] = local_transform(&mixes[i], part->pivot);
        if (part->parent == VX_NO_PARENT)
            continue;
        parts[i].origin = vx_transform_point(&parts[part->parent], parts[i].origin);
        for (int axis = 0; axis < 3; axis++)
            parts[i].axes[axis] = transform_vector(&parts[part->parent], parts[i].axes[axis]);
    }
}
