use crate::{design, results::Results};

/// A line per backend and size.
pub fn csv(results: &Results) -> Vec<u8> {
    let header = "workload backend version size entities checksum rank median_seconds low_seconds high_seconds \
                  tick_median_seconds tick_p99_seconds tick_worst_seconds build_seconds peak_bytes cpu cores rustc storage \
                  worst_rank ratio ratio_low ratio_high verified threads";
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header.split(' ')).expect("writing to memory");
    for row in &results.results {
        // The prefix keeps a checksum such as 12e4 from being read as a number.
        let identity = (
            text(&results.workload),
            text(&row.backend),
            text(&row.version),
            row.size,
            row.entities,
            format!("0x{}", row.checksum),
            row.rank,
        );
        let totals = [row.median_seconds, row.low_seconds, row.high_seconds];
        let details =
            [row.tick_median_seconds, row.tick_p99_seconds, row.tick_worst_seconds, row.build_seconds];
        let machine = (text(&results.machine.cpu), results.machine.cores, text(&results.machine.rustc));
        let standing = (row.worst_rank, [row.ratio, row.ratio_low, row.ratio_high], results.agree(row.size));
        writer
            .serialize((
                identity,
                totals,
                details,
                row.peak_bytes,
                machine,
                design::label(&row.backend),
                standing,
                results.threads,
            ))
            .expect("as many fields as the header");
    }
    writer.into_inner().expect("writing to memory")
}

/// Keeps a spreadsheet from running a cell as a formula.
fn text(cell: &str) -> String {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell.to_owned() }
}
