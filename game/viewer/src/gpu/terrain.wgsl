// The ground, computed for each pixel.

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) position: vec2f,
}

// One triangle that covers the view.
@vertex
fn place(@builtin(vertex_index) index: u32) -> Pixel {
    let share = 2.0 * vec2f(f32(index & 1u), f32(index >> 1u));
    return Pixel(vec4f(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0), view.corner + share * view.extent);
}

fn rgb(code: u32) -> vec3f {
    return unpack4x8unorm(code).zyx;
}

fn ramp(low: u32, high: u32, start: f32, end: f32, height: f32) -> vec3f {
    return mix(rgb(low), rgb(high), saturate((height - start) / (end - start)));
}

fn above(ceiling: f32, height: f32, blur: f32) -> f32 {
    return smoothstep(ceiling - blur, ceiling + blur, height);
}

// Noise of a wavelength, which fades out before it gets finer than the pixels.
fn grain(position: vec2f, wavelength: f32, pixel: f32, octave: i32) -> f32 {
    let turned = mat2x2f(0.8, 0.6, -0.6, 0.8) * position;
    return perlin(turned / wavelength, octave).x * (1.0 - smoothstep(0.15, 0.5, pixel / wavelength));
}

@fragment
fn shade(in: Pixel) -> @location(0) vec4f {
    let pixel = abs(dpdx(in.position.x));
    let ground = height_at(in.position);
    let height = ground.x;
    let steepness = length(ground.yz);
    // One pixel wide, so that borders are sharp and smooth at any zoom.
    let edge = 0.7 * pixel * steepness + 1e-5;
    let patches = grain(in.position, 46.0, pixel, 1);
    let fine = grain(in.position, 9.0, pixel, 2);
    let shore = relief.ceilings.x;

    var water = ramp(0x2468A8u, 0x52BCE0u, shore - 0.42, shore, height + 0.012 * patches);
    let depth = shore - height;
    let near = 1.0 - smoothstep(2.0, 8.0, pixel);
    let wave = smoothstep(0.8, 1.0, sin(depth * 130.0 + view.seconds * 1.5 + 2.0 * patches));
    let foam = 1.0 - above(0.012 + 0.005 * patches, depth, edge);
    water = mix(water, rgb(0xE4F7FAu), near * (0.6 * foam + 0.22 * wave * (1.0 - smoothstep(0.0, 0.14, depth))));

    // Inland borders are frayed a little. The shore is exact, as nobody may seem to walk on water.
    let frayed = height + 0.010 * patches + 0.005 * fine;
    var land = ramp(0xD9C48Cu, 0xF2E4ACu, shore, shore + 0.05, height);
    land = mix(land, ramp(0x9FD06Au, 0x7DBE58u, relief.ceilings.y, relief.ceilings.z, height), above(relief.ceilings.y, frayed, edge + 0.003));
    land = mix(land, ramp(0x5CA74Cu, 0x3F8647u, relief.ceilings.z, relief.ceilings.w, height), above(relief.ceilings.z, frayed, edge + 0.018));
    land = mix(land, ramp(0x8E8E80u, 0xAAA6A4u, relief.ceilings.w, relief.last_ceiling, height), above(relief.ceilings.w, frayed, edge + 0.004));
    land = mix(land, rgb(0xF0F4F8u), above(relief.last_ceiling, frayed, edge + 0.002));

    // The sun stands at the top left, and slopes count for more higher up.
    let slope = dot(ground.yz, vec2f(0.6, 0.8)) * mix(14.0, 48.0, smoothstep(0.15, 0.6, height));
    land *= 1.0 + clamp(slope, -0.3, 0.2) + 0.025 * patches + 0.018 * fine;

    var colour = mix(water, land, above(shore, height, edge)) * view.tint;
    let outside = max(-min(in.position.x, in.position.y), max(in.position.x, in.position.y) - relief.side);
    colour = mix(colour, rgb(0x14181Eu), saturate(outside / pixel + 0.5));
    return vec4f(for_target(colour), 1.0);
}
