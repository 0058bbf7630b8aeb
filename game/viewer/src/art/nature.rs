use super::pen::{INK, Pen};

const BARK: u32 = 0x7A4E2D;

/// Tiers from the lowest up, each `[top, bottom, half its width]`.
fn conifer(pen: &mut Pen, [lit, shaded]: [u32; 2], tiers: &[[f32; 3]]) {
    pen.outline = 1.1;
    pen.shadow(24.0);
    pen.block(BARK, [46.5, 66.0], [53.5, 88.0]);
    for &[top, bottom, half] in tiers {
        let hem = |share: f32, sag: f32| [50.0 + share * half, bottom + sag];
        pen.polygon(
            lit,
            &[
                [50.0, top],
                hem(1.0, 0.0),
                hem(0.6, 0.5),
                hem(0.4, 3.5),
                hem(0.0, 1.5),
                hem(-0.4, 3.5),
                hem(-0.6, 0.5),
                hem(-1.0, 0.0),
            ],
        );
        pen.plain(|pen| {
            pen.polygon(shaded, &[[50.0, top], hem(1.0, 0.0), hem(0.6, 0.5), hem(0.4, 3.5), hem(0.15, 2.0)])
        });
    }
}

pub fn pine(pen: &mut Pen) {
    conifer(pen, [0x2F7D4A, 0x22613D], &[[38.0, 73.0, 27.0], [22.0, 55.0, 21.0], [7.0, 36.0, 14.0]]);
}

pub fn fir(pen: &mut Pen) {
    conifer(
        pen,
        [0x2A6E55, 0x1D5445],
        &[[48.0, 76.0, 22.0], [33.0, 61.0, 18.0], [19.0, 45.0, 14.0], [5.0, 28.0, 9.0]],
    );
}

pub fn oak(pen: &mut Pen) {
    pen.outline = 1.1;
    pen.shadow(28.0);
    pen.polygon(BARK, &[[42.0, 88.0], [46.0, 78.0], [45.0, 56.0], [55.0, 56.0], [54.0, 78.0], [59.0, 88.0]]);
    pen.cloud(
        0x3B8436,
        &[
            [32.0, 52.0, 14.0],
            [68.0, 52.0, 14.0],
            [50.0, 52.0, 17.0],
            [38.0, 34.0, 15.0],
            [61.0, 33.0, 15.0],
            [50.0, 27.0, 14.0],
        ],
    );
    pen.plain(|pen| {
        pen.cloud(
            0x54A442,
            &[
                [31.0, 48.0, 10.0],
                [39.0, 33.0, 13.0],
                [50.0, 26.0, 12.0],
                [60.0, 31.0, 11.0],
                [49.0, 42.0, 12.0],
            ],
        );
        pen.cloud(0x79BE55, &[[37.0, 30.0, 6.0], [47.0, 22.0, 6.0], [28.0, 46.0, 4.0]]);
    });
}

pub fn birch(pen: &mut Pen) {
    pen.outline = 1.1;
    pen.shadow(20.0);
    pen.polygon(0xEEEADC, &[[46.5, 88.0], [48.0, 50.0], [52.0, 50.0], [53.5, 88.0]]);
    for (y, from) in [(70.0, 47.5), (76.0, 50.0), (82.0, 47.0)] {
        pen.line(INK, 1.1, &[[from, y], [from + 3.0, y]]);
    }
    pen.cloud(
        0x7FA838,
        &[
            [39.0, 51.0, 11.0],
            [61.0, 50.0, 11.0],
            [50.0, 52.0, 12.0],
            [43.0, 34.0, 12.0],
            [57.0, 33.0, 12.0],
            [50.0, 21.0, 11.0],
        ],
    );
    pen.plain(|pen| {
        pen.cloud(0xA3C64B, &[[38.0, 48.0, 8.0], [43.0, 33.0, 10.0], [49.0, 20.0, 9.0], [53.0, 35.0, 9.0]]);
        pen.cloud(0xC6DC72, &[[46.0, 17.0, 4.0], [40.0, 30.0, 4.5]]);
    });
}

fn crag(pen: &mut Pen, [lit, middle, shaded]: [u32; 3]) {
    pen.outline = 2.4;
    pen.shadow(42.0);
    pen.polygon(
        middle,
        &[[12.0, 84.0], [18.0, 54.0], [38.0, 32.0], [64.0, 35.0], [84.0, 58.0], [88.0, 84.0], [56.0, 90.0]],
    );
    pen.plain(|pen| {
        pen.polygon(lit, &[[18.0, 54.0], [38.0, 32.0], [64.0, 35.0], [56.0, 55.0], [34.0, 60.0]]);
        pen.polygon(shaded, &[[64.0, 35.0], [84.0, 58.0], [88.0, 84.0], [56.0, 90.0], [56.0, 55.0]]);
    });
}

pub fn boulder(pen: &mut Pen) {
    crag(pen, [0xCFCFD2, 0xA2A3AB, 0x7A7C88]);
}

pub fn stones(pen: &mut Pen) {
    pen.outline = 2.4;
    pen.shadow(42.0);
    pen.polygon(
        0x9A989E,
        &[[30.0, 82.0], [34.0, 44.0], [54.0, 26.0], [74.0, 42.0], [86.0, 82.0], [60.0, 87.0]],
    );
    pen.plain(|pen| {
        pen.polygon(0x767580, &[[54.0, 26.0], [74.0, 42.0], [86.0, 82.0], [60.0, 87.0], [60.0, 50.0]])
    });
    pen.polygon(
        0xBEBCBF,
        &[[10.0, 87.0], [15.0, 68.0], [32.0, 61.0], [46.0, 72.0], [47.0, 89.0], [28.0, 92.0]],
    );
}

pub fn deposit(pen: &mut Pen) {
    crag(pen, [0x7C7078, 0x5B525D, 0x433C48]);
    pen.outline = 1.4;
    for [x, y, size] in [[34.0, 70.0, 10.0], [50.0, 44.0, 9.0], [70.0, 68.0, 11.0]] {
        pen.polygon(0xD96F32, &[[x - size, y], [x, y - size], [x + size, y], [x, y + size]]);
        pen.plain(|pen| pen.polygon(0xF2A978, &[[x - size, y], [x, y - size], [x, y]]));
    }
}

pub fn deer(pen: &mut Pen, is_stag: bool) {
    let [coat, dark] = if is_stag { [0xA06236, 0x7A4828] } else { [0xC4884E, 0x996639] };
    pen.outline = 1.8;
    pen.shadow(32.0);
    pen.limb(dark, 3.5, &[[34.0, 62.0], [36.0, 75.0], [33.0, 86.0]]);
    pen.limb(dark, 3.5, &[[55.0, 62.0], [54.0, 86.0]]);
    pen.limb(coat, 4.0, &[[27.0, 62.0], [22.0, 75.0], [23.0, 88.0]]);
    pen.limb(coat, 4.0, &[[61.0, 62.0], [65.0, 75.0], [64.0, 88.0]]);
    if is_stag {
        pen.limb(0xEADDBC, 2.0, &[[70.0, 28.0], [63.0, 17.0], [56.0, 14.0], [63.0, 17.0], [64.0, 7.0]]);
        pen.limb(0xEADDBC, 2.0, &[[74.0, 27.0], [77.0, 16.0], [84.0, 12.0], [77.0, 16.0], [75.0, 7.0]]);
    }
    pen.oval(0xFAF3E4, [19.0, 50.0], [4.0, 5.5]);
    pen.polygon(coat, &[[66.0, 33.0], [58.0, 23.0], [70.0, 27.0]]);
    pen.limb(coat, 10.0, &[[61.0, 54.0], [71.0, 35.0]]);
    pen.oval(coat, [43.0, 57.0], [24.0, 12.0]);
    pen.polygon(coat, &[[66.0, 30.0], [75.0, 26.0], [88.0, 36.0], [86.0, 41.0], [70.0, 40.0]]);
    pen.plain(|pen| {
        pen.line(coat, 10.0, &[[58.0, 56.0], [71.0, 35.0]]);
        pen.cloud(0xF1DFBE, &[[32.0, 53.0, 1.8], [41.0, 51.0, 1.8], [49.0, 54.0, 1.8], [38.0, 58.0, 1.8]]);
        pen.cloud(INK, &[[76.0, 32.5, 1.7], [87.0, 38.0, 2.2]]);
    });
}
