// What all three shaders share. Light is linear until `sky.wgsl` puts it on the screen.

struct View {
    eye: vec3f,
    focal_length: f32,
    right: vec3f,
    // Of the picture, in pixels.
    width: f32,
    up: vec3f,
    height: f32,
    ahead: vec3f,
    // Whether the target wants linear values.
    is_linear: f32,
    planet: vec3f,
    planet_radius: f32,
}

@group(0) @binding(0) var<uniform> view: View;

const NEAR = 0.5;
// The way to the sun.
const SUN = vec3f(-0.64, 0.6, -0.48);

// To the right of the eye, above it and ahead of it.
fn seen(point: vec3f) -> vec3f {
    return (point - view.eye) * mat3x3f(view.right, view.up, view.ahead);
}

// Depth falls from 1 towards 0, where floats are finest, and has no far end.
fn clip(point: vec3f) -> vec4f {
    return vec4f(point.xy * view.focal_length * vec2f(view.height / view.width, 1.0), NEAR, point.z);
}
