// The biome at each node of the navigation grid, a byte each, with every row padded to whole words.

@group(1) @binding(0) var<storage, read_write> biomes: array<u32>;

fn biome_at(position: vec2f) -> u32 {
    let height = height_at(position).x;
    return u32(dot(step(relief.ceilings, vec4f(height)), vec4f(1.0)) + step(relief.last_ceiling, height));
}

@compute @workgroup_size(8, 8)
fn sample_grid(@builtin(global_invocation_id) id: vec3u) {
    let nodes = u32(relief.side / relief.cell) + 1u;
    let words = (nodes + 3u) / 4u;
    if id.x < words && id.y < nodes {
        var word = 0u;
        for (var byte = 0u; byte < 4u; byte++) {
            word |= biome_at(vec2f(vec2u(4u * id.x + byte, id.y)) * relief.cell) << (8u * byte);
        }
        biomes[id.y * words + id.x] = word;
    }
}
