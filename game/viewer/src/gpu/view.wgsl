// What the terrain and the sprites share. Colours are mixed as they are shown, in sRGB.

struct View {
    // The top left and the extent of the view, in the world.
    corner: vec2f,
    extent: vec2f,
    tint: vec3f,
    seconds: f32,
    foot: f32,
    // Whether the target wants linear values.
    is_linear: f32,
    // Of each picture in the world, four to an element.
    sides: array<vec4f, 8>,
}

@group(1) @binding(0) var<uniform> view: View;

fn for_target(colour: vec3f) -> vec3f {
    return select(colour, pow(max(colour, vec3f(0.0)), vec3f(2.2)), view.is_linear > 0.5);
}
