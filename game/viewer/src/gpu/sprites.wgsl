// One quad per instance, standing on its position.

@group(0) @binding(2) var pictures: texture_2d_array<f32>;
@group(0) @binding(3) var smoothly: sampler;

const MIRRORED = 1u;
const WALKING = 2u;
// The colour of windows and fire.
const LIGHT = vec3f(1.0, 0.847, 0.29);

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat, either) picture: u32,
}

// `look` starts with the picture and the flags.
@vertex
fn place(@builtin(vertex_index) index: u32, @location(0) position: vec2f, @location(1) look: vec4u) -> Pixel {
    let texel = vec2f(f32(index & 1u), f32(index >> 1u));
    let variety = f32(look.y >> 2u) / 64.0;
    let side = view.sides[look.x / 4u][look.x % 4u] * (0.86 + 0.28 * variety);

    var offset = texel - vec2f(0.5, view.foot);
    offset.x *= select(1.0, -1.0, (look.y & MIRRORED) != 0u);
    // A walker rocks about its feet.
    let stride = sin(view.seconds * 11.0 + variety * 40.0) * f32((look.y & WALKING) != 0u);
    offset += vec2f(0.07 * stride * offset.y, 0.04 * abs(stride) * offset.y);

    let share = (position - view.corner + offset * side) / view.extent;
    return Pixel(vec4f(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0), texel, look.x);
}

@fragment
fn shade(in: Pixel) -> @location(0) vec4f {
    let premultiplied = textureSampleBias(pictures, smoothly, in.texel, in.picture, -0.5);
    let colour = premultiplied.rgb / max(premultiplied.a, 1e-4);
    let glow = 1.0 - smoothstep(0.05, 0.2, distance(colour, LIGHT));
    return vec4f(for_target(colour * mix(view.tint, vec3f(1.0), glow)) * premultiplied.a, premultiplied.a);
}
