// The simulation's landscape, for the picture and for the grid alike.

struct Relief {
    // Of the three octaves.
    frequencies: vec4f,
    weights: vec4f,
    // Each biome lies below its height, and high mountain above them all.
    ceilings: vec4f,
    last_ceiling: f32,
    side: f32,
    cell: f32,
}

@group(0) @binding(0) var<uniform> relief: Relief;
// A layer per octave. A texel has the gradients at the four corners of a lattice cell, two bits each.
@group(0) @binding(1) var gradients: texture_2d_array<u32>;

fn gradient(bits: u32) -> vec2f {
    return 1.0 - 2.0 * vec2f(f32(bits & 1u), f32((bits >> 1u) & 1u));
}

// The value of Perlin noise, and its slope along x and y.
fn perlin(point: vec2f, octave: i32) -> vec3f {
    let corner = floor(point);
    let offset = point - corner;
    let bits = textureLoad(gradients, vec2i(corner) & vec2i(255), octave, 0).r;

    let g00 = gradient(bits);
    let g10 = gradient(bits >> 2u);
    let g01 = gradient(bits >> 4u);
    let g11 = gradient(bits >> 6u);
    let c00 = vec3f(dot(g00, offset), g00);
    let c10 = vec3f(dot(g10, offset - vec2f(1.0, 0.0)), g10);
    let c01 = vec3f(dot(g01, offset - vec2f(0.0, 1.0)), g01);
    let c11 = vec3f(dot(g11, offset - 1.0), g11);

    let fade = offset * offset * offset * (offset * (offset * 6.0 - 15.0) + 10.0);
    let fade_slope = 30.0 * offset * offset * (offset - 1.0) * (offset - 1.0);
    let left = mix(c00, c01, fade.y);
    let right = mix(c10, c11, fade.y);
    let across = vec2f(right.x - left.x, mix(c01.x - c00.x, c11.x - c10.x, fade.x));
    let noise = sqrt(2.0) * (mix(left, right, fade.x) + vec3f(0.0, across * fade_slope));
    return vec3f(clamp(noise.x, -1.0, 1.0), noise.yz);
}

// The height, and its slope per unit along x and y.
fn height_at(position: vec2f) -> vec3f {
    var sum = vec3f(0.0);
    for (var octave = 0; octave < 3; octave++) {
        let frequency = relief.frequencies[octave];
        sum += relief.weights[octave] * perlin(position * frequency, octave) * vec3f(1.0, frequency, frequency);
    }
    return sum;
}
