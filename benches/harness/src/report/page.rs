//! One HTML page that needs no other file and no script.

use super::charts::Charts;
use crate::{
    results::Results,
    table::{Table, Tables},
    verdict,
};

const STYLE: &str = include_str!("style.css");

/// Each run has a section of its own under its machine, as times compare only within a run.
pub fn html(runs: &[&Results]) -> String {
    let mut body = String::new();
    for (index, first) in runs.iter().enumerate() {
        if runs[..index].iter().all(|earlier| earlier.machine != first.machine) {
            body += &element("h2", &first.machine.to_string());
            body.extend(runs.iter().filter(|run| run.machine == first.machine).map(|run| section(run)));
        }
    }
    let verdicts: String = runs
        .iter()
        .map(|run| {
            let is_alone = runs.iter().all(|other| other.machine == run.machine);
            let machine = if is_alone { String::new() } else { format!(" ({})", run.machine.cpu) };
            element("p class=\"verdict\"", &(verdict::verdict(run) + &machine))
        })
        .collect();
    let mut workloads: Vec<_> = runs.iter().map(|run| run.workload.as_str()).collect();
    workloads.sort_unstable();
    workloads.dedup();
    let title = escape(&format!("ECS libraries on {}", workloads.join(" and ")));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n{verdicts}\
         <p class=\"note\">Each library is measured as polyecs drives it. Compare times within one section only.</p>\n\
         {body}</body>\n</html>\n"
    )
}

fn section(run: &Results) -> String {
    let (mut html, charts) =
        (format!("<section>\n{}", element("h3", &verdict::protocol(run))), Charts::of(run));
    html.extend(verdict::ordering(run).map(|ordering| element("p", &ordering)));

    for size in run.sizes() {
        let tables = Tables::of(run, size);
        html += &element("h4", &verdict::heading(run, size));
        html.extend(run.problems(size).iter().map(|problem| element("p class=\"problem\"", problem)));
        html.extend([tables.checksums(), tables.ranks()].iter().flatten().map(table_element));
        html += &side_by_side([
            charts
                .ratios(&tables)
                .map(|svg| figure("Time as a ratio to the fastest, with its interval", &svg)),
            charts.memory(&tables).map(|svg| figure("Peak memory", &svg)),
        ]);
        html.extend([tables.details(), tables.rates(), tables.ordered()].iter().flatten().map(table_element));
        html += &side_by_side([
            charts.systems(&tables).map(|svg| figure("Time per system, from one more run", &svg)),
            tables.systems().as_ref().map(table_element),
        ]);
    }
    html.extend(run.advice().iter().map(|advice| element("p class=\"problem\"", advice)));
    if let Some(scaling) = charts.scaling() {
        html += &element("h4", "All sizes");
        html += &figure("Time against the number of entities", &scaling);
    }
    html.extend(verdict::legend(run).map(|legend| element("p class=\"note\"", &legend)));
    html + "</section>\n"
}

fn side_by_side(parts: [Option<String>; 2]) -> String {
    format!("<div class=\"pair\">\n{}</div>\n", parts.into_iter().flatten().collect::<String>())
}

fn table_element(table: &Table) -> String {
    let line = |tag: &str, cells: &[String]| {
        let class = |column: usize| match table.header[column].as_str() {
            _ if column >= table.text_columns => " class=\"figure\"",
            "version" | "storage" => " class=\"minor\"",
            _ => "",
        };
        let cells =
            cells.iter().enumerate().map(|(column, cell)| element(&format!("{tag}{}", class(column)), cell));
        format!("<tr>{}</tr>\n", cells.collect::<String>().replace('\n', ""))
    };
    let rows: String = table.rows.iter().map(|cells| line("td", cells)).collect();
    let caption = table.caption.map(|caption| element("caption", caption)).unwrap_or_default();
    format!("<div class=\"table\"><table>\n{caption}{}{rows}</table></div>\n", line("th", &table.header))
}

fn figure(caption: &str, svg: &str) -> String {
    format!("<figure>{}{svg}</figure>\n", element("figcaption", caption))
}

/// `start` is the tag's name and any attributes.
fn element(start: &str, text: &str) -> String {
    let name = start.split(' ').next().unwrap_or(start);
    format!("<{start}>{}</{name}>\n", escape(text))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
