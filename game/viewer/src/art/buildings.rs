use super::pen::{LIGHT, Pen};

const TIMBER: u32 = 0x6A4328;
const LOG: u32 = 0xA97242;
const CUT_WOOD: u32 = 0xE6C288;

/// A colour, and a darker one for its joints.
type Material = [u32; 2];

const PLASTER: Material = [0xF3E6C8, 0xF3E6C8];
const LOGS: Material = [LOG, 0x7E522F];
const STONE: Material = [0xB4B2AE, 0x8C8A8A];

fn wall(pen: &mut Pen, [face, joint]: Material, [left, top]: [f32; 2], right: f32) {
    pen.block(face, [left, top], [right, 88.0]);
    for y in (1..).map(|course| 88.0 - 5.0 * course as f32).take_while(|y| *y > top + 1.0) {
        pen.line(joint, 0.9, &[[left + 0.5, y], [right - 0.5, y]]);
    }
}

/// It narrows from the eaves to the ridge.
fn roof(pen: &mut Pen, [face, joint]: Material, [left, right]: [f32; 2], [ridge, eaves]: [f32; 2]) {
    let inset = 0.4 * (eaves - ridge);
    pen.polygon(face, &[[left, eaves], [left + inset, ridge], [right - inset, ridge], [right, eaves]]);
    for share in [0.25, 0.5, 0.75] {
        let (y, inset) = (eaves + share * (ridge - eaves), share * inset + 0.8);
        pen.line(joint, 0.9, &[[left + inset, y], [right - inset, y]]);
    }
    pen.line(joint, 1.8, &[[left + 1.3, eaves - 0.9], [right - 1.3, eaves - 0.9]]);
}

fn door(pen: &mut Pen, x: f32, half: f32, top: f32) {
    let arch = [
        [x - half, 88.0],
        [x - half, top + 3.0],
        [x - half / 2.0, top],
        [x + half / 2.0, top],
        [x + half, top + 3.0],
        [x + half, 88.0],
    ];
    pen.polygon(0x5A3822, &arch);
    pen.line(0x422818, 0.7, &[[x, top + 0.5], [x, 87.5]]);
}

fn window(pen: &mut Pen, [x, y]: [f32; 2], half: f32) {
    pen.block(LIGHT, [x - half, y - half], [x + half, y + half]);
    pen.line(TIMBER, 0.7, &[[x, y - half], [x, y + half]]);
    pen.line(TIMBER, 0.7, &[[x - half, y], [x + half, y]]);
}

fn log_ends(pen: &mut Pen, radius: f32, centres: &[[f32; 2]]) {
    for &centre in centres {
        pen.oval(LOG, centre, [radius; 2]);
        pen.plain(|pen| pen.oval(CUT_WOOD, centre, [0.7 * radius; 2]));
    }
}

pub fn hall(pen: &mut Pen) {
    let tiles = [0xC94A38, 0xA1372C];
    pen.outline = 0.7;
    pen.shadow(44.0);
    wall(pen, PLASTER, [16.0, 62.0], 84.0);
    pen.block(STONE[0], [16.0, 83.0], [84.0, 88.0]);
    for x in [17.0, 28.0, 72.0, 83.0] {
        pen.line(TIMBER, 1.3, &[[x, 63.0], [x, 82.0]]);
    }
    roof(pen, tiles, [11.0, 89.0], [42.0, 64.0]);

    pen.line(TIMBER, 0.9, &[[50.0, 20.0], [50.0, 6.0]]);
    pen.polygon(0x3C78D0, &[[50.5, 6.5], [62.0, 9.5], [50.5, 12.5]]);
    wall(pen, PLASTER, [40.0, 38.0], 60.0);
    for beam in [
        [[40.8, 39.0], [40.8, 87.3]],
        [[59.2, 39.0], [59.2, 87.3]],
        [[41.0, 54.0], [59.0, 54.0]],
        [[41.0, 67.0], [59.0, 67.0]],
        [[41.0, 54.0], [59.0, 67.0]],
        [[59.0, 54.0], [41.0, 67.0]],
    ] {
        pen.line(TIMBER, 1.3, &beam);
    }
    pen.polygon(tiles[0], &[[36.0, 39.0], [50.0, 17.0], [64.0, 39.0]]);
    pen.plain(|pen| pen.polygon(tiles[1], &[[54.0, 39.0], [50.0, 17.0], [64.0, 39.0]]));
    door(pen, 50.0, 5.5, 72.0);
    for centre in [[50.0, 46.5], [22.5, 73.0], [34.0, 73.0], [66.0, 73.0], [77.5, 73.0]] {
        window(pen, centre, 2.8);
    }
}

pub fn stockpile(pen: &mut Pen) {
    pen.outline = 1.3;
    pen.shadow(46.0);
    pen.block(LOG, [9.0, 83.0], [91.0, 89.0]);
    for x in [15.0, 85.0] {
        pen.limb(TIMBER, 2.5, &[[x, 40.0], [x, 82.0]]);
    }
    for (corner, side) in [([20.0, 63.0], 19.0), ([23.0, 48.0], 14.0)] {
        let far = [corner[0] + side, corner[1] + side];
        pen.block(0xD09E5C, corner, far);
        pen.line(LOG, 1.6, &[corner, far]);
        pen.line(LOG, 1.6, &[[corner[0], far[1]], [far[0], corner[1]]]);
    }
    pen.oval(0xE4D2A6, [50.0, 73.0], [8.0, 9.5]);
    pen.polygon(0xE4D2A6, &[[48.0, 64.0], [46.0, 59.0], [54.0, 59.0], [52.0, 64.0]]);
    log_ends(pen, 4.6, &[[65.0, 77.5], [75.0, 77.5], [70.0, 69.0]]);
    pen.polygon(0xF5EEDD, &[[7.0, 43.0], [18.0, 22.0], [82.0, 22.0], [93.0, 43.0]]);
    pen.plain(|pen| {
        for stripe in [0.0, 2.0, 4.0, 6.0] {
            let (top, bottom) =
                (|n: f32| [18.0 + n * 64.0 / 7.0, 22.0], |n: f32| [7.0 + n * 86.0 / 7.0, 43.0]);
            pen.polygon(0xD64F3E, &[top(stripe), top(stripe + 1.0), bottom(stripe + 1.0), bottom(stripe)]);
        }
    });
}

fn hut(pen: &mut Pen, walls: Material, top: Material) {
    pen.outline = 0.95;
    pen.shadow(42.0);
    wall(pen, walls, [20.0, 60.0], 70.0);
    roof(pen, top, [13.0, 77.0], [35.0, 62.0]);
    window(pen, [30.5, 73.0], 4.0);
}

pub fn woodcutter_hut(pen: &mut Pen) {
    hut(pen, LOGS, [0xB85A38, 0x93432B]);
    door(pen, 50.0, 6.0, 68.0);
    log_ends(pen, 3.6, &[[72.0, 85.0], [80.0, 85.0], [88.0, 85.0], [76.0, 78.0], [84.0, 78.0], [80.0, 71.0]]);
    pen.block(LOG, [7.0, 82.0], [16.0, 89.0]);
    pen.limb(CUT_WOOD, 1.2, &[[12.0, 80.0], [6.0, 71.0]]);
    pen.polygon(0xD2D8DE, &[[10.0, 78.0], [13.0, 76.5], [16.0, 81.5], [10.5, 82.0]]);
}

pub fn hunter_hut(pen: &mut Pen) {
    hut(pen, [0x8E623C, 0x6C482B], [0xD8B35E, 0xB28C42]);
    door(pen, 50.0, 6.0, 68.0);
    for side in [-1.0, 1.0] {
        let at = |x: f32, y: f32| [45.0 + side * x, y];
        pen.limb(
            0xF4EEDC,
            1.2,
            &[at(0.0, 34.0), at(6.0, 28.0), at(11.0, 27.0), at(6.0, 28.0), at(7.0, 21.0)],
        );
    }
    pen.limb(TIMBER, 1.4, &[[76.0, 88.0], [76.0, 67.0], [93.0, 67.0], [93.0, 88.0]]);
    pen.polygon(
        0xC4884E,
        &[
            [79.0, 70.0],
            [84.5, 71.5],
            [90.0, 70.0],
            [88.5, 77.0],
            [90.0, 84.0],
            [84.5, 82.5],
            [79.0, 84.0],
            [80.5, 77.0],
        ],
    );
}

pub fn miner_hut(pen: &mut Pen) {
    hut(pen, STONE, [0x4F7CB8, 0x3B6094]);
    door(pen, 50.0, 6.0, 68.0);
    pen.cloud(0xC5C4C6, &[[78.0, 74.0, 3.6], [84.0, 72.5, 4.2], [89.5, 74.5, 3.0]]);
    pen.polygon(TIMBER, &[[73.0, 75.0], [94.0, 75.0], [91.0, 85.0], [76.0, 85.0]]);
    for x in [78.5, 88.5] {
        pen.oval(0x555862, [x, 86.0], [2.8; 2]);
    }
}

pub fn smithy(pen: &mut Pen) {
    pen.plain(|pen| pen.cloud(0xD9D9DE, &[[63.0, 18.0, 3.5], [67.0, 13.0, 4.5], [74.0, 9.0, 5.5]]));
    hut(pen, [0x8E898C, 0x6B676D], [0x5C4A70, 0x453757]);
    pen.block(0xA85540, [57.0, 25.0], [66.0, 46.0]);
    pen.block(0x844032, [55.5, 23.0], [67.5, 26.5]);
    pen.polygon(
        0x38221C,
        &[[42.0, 88.0], [42.0, 73.0], [47.0, 68.0], [59.0, 68.0], [64.0, 73.0], [64.0, 88.0]],
    );
    pen.plain(|pen| {
        pen.polygon(
            0xF06A26,
            &[
                [45.0, 87.5],
                [46.0, 78.0],
                [50.0, 81.0],
                [53.0, 72.0],
                [57.0, 80.0],
                [60.0, 77.0],
                [61.0, 87.5],
            ],
        );
        pen.polygon(LIGHT, &[[48.5, 87.5], [53.0, 78.0], [57.5, 87.5]]);
    });
    pen.block(LOG, [78.0, 83.0], [88.0, 89.0]);
    pen.polygon(
        0x555862,
        &[[75.0, 75.0], [95.0, 75.0], [86.0, 79.0], [87.0, 82.5], [79.0, 82.5], [80.0, 79.0], [75.0, 78.0]],
    );
}
