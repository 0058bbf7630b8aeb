use village::model::items::Trade;

use super::pen::{INK, Pen};

const HAFT: u32 = 0xB07C48;
const GOLD: u32 = 0xE8C15A;
const STEEL: u32 = 0xD2D8DE;

/// Skin, hair, and whether that is long.
const LOOKS: [(u32, u32, bool); 4] = [
    (0xF2C6A0, 0x6B3E1E, false),
    (0xC98F62, 0x2E2424, true),
    (0x8D5B3C, 0x241E1E, false),
    (0xF6D2B4, 0xC8622A, true),
];

pub fn villager(pen: &mut Pen, trade: Trade, look: usize) {
    let tunic = match trade {
        Trade::Woodcutter => 0xD63F36,
        Trade::Hunter => 0xE08E2B,
        Trade::StoneMiner => 0x3C78D0,
        Trade::IronMiner => 0x8A4FBE,
    };
    person(pen, tunic, look, |_| {}, |pen| tool(pen, trade));
}

/// In white, under a pack as large as itself.
pub fn carrier(pen: &mut Pen) {
    let pack = |pen: &mut Pen| {
        pen.block(HAFT, [12.0, 40.0], [40.0, 68.0]);
        pen.line(INK, 1.4, &[[12.0, 40.0], [40.0, 68.0]]);
        pen.line(INK, 1.4, &[[40.0, 40.0], [12.0, 68.0]]);
        pen.oval(GOLD, [25.0, 30.0], [14.0, 11.0]);
    };
    person(pen, 0xF4EEDC, 1, pack, |pen| {
        pen.polygon(GOLD, &[[31.0, 22.0], [49.0, 7.0], [68.0, 22.0]]);
        pen.limb(HAFT, 2.4, &[[70.0, 40.0], [68.0, 86.0]]);
    });
}

/// In black, with horns and a torch.
pub fn raider(pen: &mut Pen) {
    let cloak = |pen: &mut Pen| pen.polygon(0xB3202A, &[[44.0, 40.0], [18.0, 72.0], [40.0, 74.0]]);
    person(pen, 0x33303A, 3, cloak, |pen| {
        pen.polygon(0xF4EEDC, &[[39.0, 22.0], [29.0, 16.0], [28.0, 5.0], [41.0, 15.0]]);
        pen.polygon(0xF4EEDC, &[[59.0, 22.0], [68.0, 16.0], [69.0, 5.0], [57.0, 15.0]]);
        helmet(pen, 0x55525E);
        pen.limb(HAFT, 3.0, &[[66.0, 62.0], [79.0, 38.0]]);
        pen.polygon(0xF0672A, &[[73.0, 36.0], [76.0, 26.0], [84.0, 15.0], [90.0, 30.0], [85.0, 42.0]]);
        pen.plain(|pen| pen.oval(0xFFD84A, [81.5, 33.0], [4.0, 6.0]));
    });
}

/// In steel, with a spear and a shield.
pub fn guard(pen: &mut Pen) {
    person(
        pen,
        0x9AA6B4,
        0,
        |_| {},
        |pen| {
            helmet(pen, STEEL);
            pen.limb(HAFT, 2.4, &[[65.0, 86.0], [73.0, 20.0]]);
            pen.polygon(STEEL, &[[68.0, 21.0], [75.0, 4.0], [78.0, 22.0]]);
            pen.polygon(0x2FB5C9, &[[22.0, 44.0], [46.0, 44.0], [46.0, 62.0], [34.0, 76.0], [22.0, 62.0]]);
            pen.oval(GOLD, [34.0, 56.0], [4.0, 4.0]);
        },
    );
}

fn helmet(pen: &mut Pen, colour: u32) {
    pen.polygon(colour, &[[34.5, 25.0], [37.0, 15.0], [49.0, 9.0], [61.0, 15.0], [63.5, 25.0]]);
}

fn person(pen: &mut Pen, tunic: u32, look: usize, behind: impl Fn(&mut Pen), gear: impl Fn(&mut Pen)) {
    let (skin, hair, is_long) = LOOKS[look];
    pen.outline = 2.0;
    pen.shadow(22.0);
    behind(pen);
    pen.limb(0x4E3B30, 7.0, &[[43.0, 68.0], [41.0, 86.0], [44.0, 86.0]]);
    pen.limb(0x4E3B30, 7.0, &[[53.0, 68.0], [55.0, 86.0], [58.0, 86.0]]);
    if is_long {
        pen.oval(hair, [40.0, 35.0], [9.0, 16.0]);
    }
    pen.polygon(tunic, &[[39.0, 42.0], [57.0, 42.0], [62.0, 72.0], [34.0, 72.0]]);
    pen.line(INK, 3.0, &[[36.5, 62.0], [59.5, 62.0]]);

    pen.oval(skin, [49.0, 28.0], [13.0, 13.0]);
    pen.polygon(
        hair,
        &[[36.0, 32.0], [35.0, 21.0], [42.0, 13.0], [55.0, 13.0], [62.0, 21.0], [46.0, 22.0], [42.0, 31.0]],
    );
    pen.plain(|pen| pen.cloud(INK, &[[50.5, 29.0, 1.7], [58.0, 29.0, 1.7]]));

    gear(pen);
    pen.limb(tunic, 6.0, &[[49.0, 48.0], [57.0, 57.0], [64.0, 57.0]]);
    pen.oval(skin, [68.0, 56.0], [3.6, 3.6]);
}

fn tool(pen: &mut Pen, trade: Trade) {
    if trade == Trade::Hunter {
        pen.line(0xF4EEDC, 1.4, &[[66.0, 30.0], [63.0, 80.0]]);
        return pen.limb(HAFT, 2.8, &[[66.0, 30.0], [74.0, 41.0], [75.0, 56.0], [72.0, 70.0], [63.0, 80.0]]);
    }
    pen.limb(HAFT, 3.0, &[[65.0, 66.0], [78.0, 28.0]]);
    match trade {
        Trade::Woodcutter => pen.polygon(STEEL, &[[74.0, 29.0], [91.0, 28.0], [87.0, 45.0], [73.0, 35.0]]),
        Trade::StoneMiner => pen.polygon(STEEL, &[[64.0, 28.0], [79.0, 25.0], [93.0, 40.0], [77.0, 32.0]]),
        _ => pen.polygon(0x8D939E, &[[70.0, 22.0], [90.0, 28.0], [86.0, 40.0], [67.0, 33.0]]),
    }
}
