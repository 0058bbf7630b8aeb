// One model per instance, lit face by face.

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) light: vec3f,
}

@vertex
fn place(
    @location(0) corner: vec3f,
    @location(1) face: vec3f,
    @location(2) paint: vec4f,
    @location(3) position_and_scale: vec4f,
    @location(4) heading_and_bank: vec4f,
) -> Pixel {
    // The small addition gives a heading to what stands still, and a left to what flies straight up.
    let ahead = normalize(heading_and_bank.xyz + vec3f(0.0, 0.0, -1e-4));
    let level = normalize(cross(vec3f(0.0, 1.0, 0.0), ahead));
    let left = level * cos(heading_and_bank.w) - cross(ahead, level) * sin(heading_and_bank.w);
    let turn = mat3x3f(left, cross(ahead, left), ahead);

    let point = position_and_scale.xyz + turn * corner * position_and_scale.w;
    let to_eye = normalize(view.eye - point);
    let normal = faceForward(turn * face, -to_eye, turn * face);

    let sunlight = vec3f(1.9, 1.7, 1.45) * max(dot(normal, SUN), 0.0);
    let planetlight = vec3f(0.1, 0.25, 0.5) * max(dot(normal, view.planet), 0.0);
    let gleam = 0.6 * pow(max(dot(normal, normalize(SUN + to_eye)), 0.0), 24.0);
    let light = paint.rgb * (sunlight + planetlight + vec3f(0.07, 0.08, 0.13) + paint.a) + gleam * (paint.rgb + 0.1);
    // Far ranks are dimmer, or the formation would look flat.
    let haze = smoothstep(90.0, 420.0, distance(view.eye, point));
    return Pixel(clip(seen(point)), mix(light, vec3f(0.02, 0.008, 0.035), 0.88 * haze));
}

@fragment
fn shade(in: Pixel) -> @location(0) vec4f {
    return vec4f(in.light, 1.0);
}
