#include "view/head.h"

#include "core/memory.h"

#define MAX_PITCH 1.55f
#define WEAK_FIELD 3.0f   /* m/s²; below it the physics lets a body fly */
#define FAINT_FIELD 0.3f  /* m/s²; below it the view keeps its up */
#define UP_SECONDS 0.2f   /* in which two thirds of a change of field is followed */
#define MAX_UP_SPEED 4.0f /* radians a second */
#define LAG_SECONDS 0.08f
#define MAX_LAG 3.0f /* m; a longer jolt is a teleport */

static vx_vec3 mix(vx_vec3 a, float of_a, vx_vec3 b, float of_b) {
    return vx_v3_add(vx_v3_scale(a, of_a), vx_v3_scale(b, of_b));
}

static vx_vec3 rotate(vx_vec3 vector, vx_vec3 axis, float angle) {
    vx_vec3 turned = mix(vector, cosf(angle), vx_v3_cross(axis, vector), sinf(angle));
    return vx_v3_unit(mix(turned, 1, axis, vx_v3_dot(axis, vector) * (1 - cosf(angle))));
}

/* Takes the part of `direction` that is square to up, unless there is none. */
static void set_heading(vx_head *head, vx_vec3 direction) {
    vx_vec3 level = mix(direction, 1, head->up, -vx_v3_dot(direction, head->up));
    if (vx_v3_length(level) > 1e-3f)
        head->heading = vx_v3_unit(level);
}

/* The heading turns with up by the shortest way, so the picture never spins. */
static void tilt(vx_head *head, vx_vec3 axis, float angle) {
    head->up = rotate(head->up, axis, angle);
    set_heading(head, rotate(head->heading, axis, angle));
}

static void follow_field(vx_head *head, vx_vec3 field, float seconds) {
    float strength = vx_v3_length(field);
    if (strength < FAINT_FIELD)
        return;
    vx_vec3 wanted = vx_v3_scale(field, -1 / strength);
    vx_vec3 axis = vx_v3_cross(head->up, wanted);
    float angle = atan2f(vx_v3_length(axis), vx_v3_dot(head->up, wanted));
    if (angle < 1e-4f)
        return;
    axis = vx_v3_length(axis) > 1e-5f ? vx_v3_unit(axis) : head->heading;
    float pull = VX_MIN(strength / WEAK_FIELD, 1);
    angle *= 1 - expf(-seconds * pull / UP_SECONDS);
    tilt(head, axis, VX_MIN(angle, MAX_UP_SPEED * seconds));
}

static void place(vx_head *head, const vx_client_player *body, vx_vec3 field) {
    vx_vec3 side = vx_i3_to_v3(vx_i3(body->up[0], body->up[1], body->up[2]));
    head->up = vx_v3_length(field) < FAINT_FIELD ? side : vx_v3_unit(vx_v3_scale(field, -1));
    set_heading(head, vx_v3(1, 0, 0));
    set_heading(head, vx_v3(0, 0, 1));
    vx_vec3 look = vx_v3(body->first_look[0], body->first_look[1], body->first_look[2]);
    vx_head_look(head, look); /* zero leaves it level */
    head->placed = true;
}

void vx_head_follow(vx_head *head, const vx_client_player *body, float ahead, float seconds) {
    vx_pos eye;
    if (!vx_pos_of_metres(body->eye, &eye))
        return;
    vx_vec3 field = vx_v3(body->field[0], body->field[1], body->field[2]);
    vx_vec3 velocity = vx_v3(body->velocity[0], body->velocity[1], body->velocity[2]);
    if (head->placed) {
        float stepped = (float)(body->step - head->step) * VX_STEP_SECONDS;
        vx_vec3 jolt = mix(vx_pos_delta(head->body_eye, eye), 1, velocity, -stepped);
        float kept = expf(-seconds / LAG_SECONDS);
        head->lag = mix(head->lag, kept, jolt, -kept);
        if (vx_v3_length(jolt) > MAX_LAG || vx_v3_length(head->lag) > MAX_LAG)
            head->lag = vx_v3(0, 0, 0);
        follow_field(head, field, seconds);
    } else {
        place(head, body, field);
    }
    head->body_eye = eye;
    head->step = body->step;
    head->eye = vx_pos_move(eye, mix(head->lag, 1, velocity, -ahead));
    head->adrift = !body->grounded && vx_v3_length(field) < WEAK_FIELD;
    head->flying = body->flying;
}

void vx_head_turn(vx_head *head, float right, float upward) {
    set_heading(head, rotate(head->heading, head->up, -right));
    float pitch = head->pitch + upward;
    head->pitch = VX_CLAMP(pitch, -MAX_PITCH, MAX_PITCH);
    if (head->adrift)
        tilt(head, vx_head_right(head), pitch - head->pitch);
}

void vx_head_look(vx_head *head, vx_vec3 direction) {
    direction = vx_v3_unit(direction);
    set_heading(head, direction);
    head->pitch = asinf(VX_CLAMP(vx_v3_dot(direction, head->up), -1, 1));
}

vx_vec3 vx_head_forward(const vx_head *head) {
    return mix(head->heading, cosf(head->pitch), head->up, sinf(head->pitch));
}

vx_vec3 vx_head_right(const vx_head *head) {
    return vx_v3_cross(head->heading, head->up);
}

vx_vec3 vx_head_crown(const vx_head *head) {
    return vx_v3_cross(vx_head_right(head), vx_head_forward(head));
}

vx_vec3 vx_head_move(const vx_head *head, float forward, float right, float upward) {
    vx_vec3 ahead = head->adrift ? vx_head_forward(head) : head->heading;
    vx_vec3 move = mix(ahead, forward, vx_head_right(head), right);
    vx_vec3 rise = head->adrift ? vx_head_crown(head) : head->up;
    return vx_v3_unit(mix(move, 1, rise, head->adrift || head->flying ? upward : 0));
}
