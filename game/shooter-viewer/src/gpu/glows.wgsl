// One strip of eight corners per instance: a line with a round cap at each end, which faces the eye.

// In pixels. Anything thinner would flicker.
const THINNEST = 1.3;

struct Pixel {
    @builtin(position) clip: vec4f,
    // From the line, in radii.
    @location(0) offset: vec2f,
    @location(1) colour: vec3f,
}

// Moves an end that is behind the eye along the line, until it is in front.
fn in_front(end: vec3f, other: vec3f) -> vec3f {
    if end.z >= NEAR || other.z <= NEAR {
        return end;
    }
    return mix(end, other, (NEAR - end.z) / (other.z - end.z));
}

@vertex
fn place(
    @builtin(vertex_index) index: u32,
    @location(0) first_and_radius: vec4f,
    @location(1) last: vec3f,
    @location(2) colour: vec3f,
) -> Pixel {
    let a = in_front(seen(first_and_radius.xyz), seen(last));
    let b = in_front(seen(last), a);
    let along = normalize(b.xy / b.z - a.xy / a.z + vec2f(1e-7, 0.0));
    let end = select(a, b, index >= 4u);

    let radius = max(first_and_radius.w, THINNEST * end.z * 2.0 / (view.height * view.focal_length));
    let offset = vec2f(f32(index >= 6u) - f32(index < 2u), 2.0 * f32(index & 1u) - 1.0);
    let spread = (along * offset.x + vec2f(-along.y, along.x) * offset.y) * radius;
    // What was made thicker is dimmer for it.
    return Pixel(clip(end + vec3f(spread, 0.0)), offset, colour * first_and_radius.w / radius);
}

@fragment
fn shade(in: Pixel) -> @location(0) vec4f {
    let strength = max(1.0 - dot(in.offset, in.offset), 0.0);
    return vec4f(in.colour * strength * strength * strength, 0.0);
}
