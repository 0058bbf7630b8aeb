// Puts a nebula and a planet behind the battle, and the whole on the screen.

@group(0) @binding(1) var battle: texture_2d<f32>;

struct Pixel {
    @builtin(position) clip: vec4f,
    // From -1 to 1, to the right and up.
    @location(0) place: vec2f,
}

// One triangle covers the viewport.
@vertex
fn place(@builtin(vertex_index) index: u32) -> Pixel {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Pixel(vec4f(corner, 0.0, 1.0), corner);
}

// From about -1 to 1. Each wave bends the next, finer one.
fn swirl(start: vec3f) -> f32 {
    var point = start;
    var sum = 0.0;
    var weight = 0.3;
    for (var wave = 0; wave < 4; wave++) {
        let bend = sin(point.yzx);
        sum += weight * dot(bend, bend.zxy + 0.4);
        point = (point.zxy + 0.8 * bend) * 1.9 + 1.3;
        weight *= 0.6;
    }
    return sum;
}

fn sky(way: vec3f) -> vec3f {
    let towards = dot(way, view.planet);
    let aside = (way - view.planet * towards) / view.planet_radius;
    // From the planet's middle, in its radii.
    let off = select(length(aside), 9.0, towards < 0.0);
    let normal = aside - view.planet * sqrt(max(1.0 - off * off, 0.0));
    let clouds = swirl(select(way * 3.5, normal * vec3f(3.0, 9.0, 3.0), off < 1.0));
    let day = smoothstep(-0.15, 0.9, dot(normalize(normal), SUN));
    let air = vec3f(0.12, 0.35, 0.9) * (0.03 + day);

    if off < 1.0 {
        let ground = mix(vec3f(0.01, 0.07, 0.2), vec3f(0.6, 0.75, 0.9), smoothstep(-0.1, 1.3, clouds));
        return mix(ground * (0.02 + day), air, pow(off, 14.0));
    }
    let across = dot(way, vec3f(0.4, 0.9, -0.17)) + 0.12 * clouds;
    let density = exp(-9.0 * across * across) * smoothstep(-0.9, 1.1, clouds);
    let nebula = mix(vec3f(0.004, 0.018, 0.05), vec3f(0.045, 0.014, 0.07), smoothstep(-0.5, 0.7, clouds - way.x));
    return vec3f(0.001, 0.0015, 0.005) + nebula * density + air * exp(28.0 * (1.0 - off));
}

@fragment
fn shade(in: Pixel) -> @location(0) vec4f {
    let front = textureLoad(battle, vec2i((in.place * vec2f(0.5, -0.5) + 0.5) * vec2f(view.width, view.height)), 0);
    let across = view.right * in.place.x * view.width / view.height + view.up * in.place.y;
    let light = front.rgb + sky(normalize(across + view.ahead * view.focal_length)) * (1.0 - front.a);
    // Bright light turns white, as on film.
    let colour = 1.0 - exp(-(light + 0.02 * max(dot(light, vec3f(1.0)) - 2.0, 0.0)));
    return vec4f(select(pow(colour, vec3f(1.0 / 2.2)), colour, view.is_linear > 0.5), 1.0);
}
